// The inside of `CodeBuilder`, for the two files that implement it.
#pragma once

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/ImplicitLocOpBuilder.h>

#include "compiler/codegen/code_builder.h"

namespace jit::codegen {

namespace arith = mlir::arith;
namespace LLVM = mlir::LLVM;

inline mlir::Value unwrap(Code code) { return mlir::Value::getFromOpaquePointer(code.handle); }

inline llvm::SmallVector<mlir::Value> unwrap(const Codes& codes) {
  return llvm::map_to_vector(codes, [](Code code) { return unwrap(code); });
}

struct CodeBuilder::State {
  CodeBuilder& owner;
  mlir::ImplicitLocOpBuilder at;
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(at.getUnknownLoc());
  mlir::SymbolTable symbols{*module};

  [[nodiscard]] Code wrap(mlir::Value value, CodeType type) const {
    return {&owner, value.getAsOpaquePointer(), type};
  }

  [[nodiscard]] Codes wrap_like(mlir::ValueRange values, const Codes& like) const {
    Codes codes;
    for (const auto& [value, model] : llvm::zip_equal(values, like))
      codes.push_back(wrap(value, model.type));
    return codes;
  }

  mlir::Type type_of(CodeType type) {
    mlir::Type scalar = at.getIntegerType(type.element == bool_ ? 1 : 8 * itemsize(type.element));
    if (type.element == float32) scalar = at.getF32Type();
    if (type.element == float64) scalar = at.getF64Type();
    if (type.is_pointer) scalar = LLVM::LLVMPointerType::get(at.getContext());
    return type.lanes == 1 ? scalar : mlir::VectorType::get({type.lanes}, scalar);
  }

  LLVM::LLVMFunctionType signature(llvm::ArrayRef<mlir::Type> parameters,
                                   const std::optional<CodeType>& result) {
    return LLVM::LLVMFunctionType::get(
        result ? type_of(*result) : LLVM::LLVMVoidType::get(at.getContext()), parameters);
  }

  LLVM::LLVMFunctionType signature(const Codes& arguments, const std::optional<CodeType>& result) {
    return signature(llvm::map_to_vector(arguments, [&](Code code) { return type_of(code.type); }),
                     result);
  }

  LLVM::LLVMFuncOp declare(std::string_view name, LLVM::LLVMFunctionType type,
                           LLVM::Linkage linkage) {
    mlir::OpBuilder detached(at.getContext());
    auto function = LLVM::LLVMFuncOp::create(detached, at.getUnknownLoc(), name, type, linkage);
    function.setNoUnwind(true);
    symbols.insert(function);
    return function;
  }

  mlir::Block* new_block() {
    const mlir::OpBuilder::InsertionGuard outer(at);
    return at.createBlock(at.getInsertionBlock()->getParent());
  }

  void fill(mlir::Block* block, const std::function<void()>& body, mlir::Block* next) {
    at.setInsertionPointToEnd(block);
    body();
    LLVM::BrOp::create(at, next);
  }

  mlir::TypedAttr attribute(Scalar value) {
    const mlir::Type type = type_of({value.type()});
    if (type.isInteger()) {
      return at.getIntegerAttr(type, llvm::APInt(type.getIntOrFloatBitWidth(), value.bits()));
    }
    return at.getFloatAttr(type,
                           llvm::APFloat(llvm::cast<mlir::FloatType>(type).getFloatSemantics(),
                                         llvm::APInt(type.getIntOrFloatBitWidth(), value.bits())));
  }

  Code vector_constant(llvm::ArrayRef<mlir::Attribute> elements, CodeType type) {
    const auto vector = llvm::cast<mlir::ShapedType>(type_of(type));
    return wrap(arith::ConstantOp::create(at, mlir::DenseElementsAttr::get(vector, elements)),
                type);
  }
};

}  // namespace jit::codegen
