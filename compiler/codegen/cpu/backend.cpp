// From a program to LLVM IR: emit MLIR, lower it in one conversion, and translate.
#include "compiler/codegen/cpu/backend.h"

#include <mutex>

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <mlir/Conversion/ArithToLLVM/ArithToLLVM.h>
#include <mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h>
#include <mlir/Conversion/LLVMCommon/ConversionTarget.h>
#include <mlir/Conversion/LLVMCommon/TypeConverter.h>
#include <mlir/Conversion/MathToLLVM/MathToLLVM.h>
#include <mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h>
#include <mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlow.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Export.h>

#include "compiler/codegen/cpu/machine_code.h"
#include "compiler/codegen/cpu/program_emitter.h"

namespace jit::codegen::cpu {
namespace {

/// An MLIR context with its conversion patterns, which take milliseconds to set up.
class Lowering {
 public:
  Lowering() {
    context_.loadDialect<mlir::arith::ArithDialect, mlir::cf::ControlFlowDialect,
                         mlir::LLVM::LLVMDialect, mlir::math::MathDialect, mlir::scf::SCFDialect,
                         mlir::vector::VectorDialect>();
    mlir::registerBuiltinDialectTranslation(context_);
    mlir::registerLLVMDialectTranslation(context_);
    context_.getDiagEngine().registerHandler(
        [this](mlir::Diagnostic& diagnostic) { problem_ = diagnostic.str(); });

    mlir::RewritePatternSet patterns(&context_);
    mlir::populateSCFToControlFlowConversionPatterns(patterns);
    mlir::cf::populateControlFlowToLLVMConversionPatterns(types_, patterns);
    mlir::arith::populateArithToLLVMConversionPatterns(types_, patterns);
    mlir::populateMathToLLVMConversionPatterns(types_, patterns);
    mlir::populateVectorToLLVMConversionPatterns(types_, patterns);
    patterns_ = std::move(patterns);
    legal_.addLegalOp<mlir::ModuleOp>();
  }

  /// A context keeps every constant and location that it has seen, so it is replaced now and then.
  [[nodiscard]] bool is_worn() const { return programs_ >= 256; }

  std::string generate(const ir::Program& program, const compiler::Target& target, Form form) {
    ++programs_;
    CodeBuilder builder(context_, target);
    emit_program(builder, program);
    mlir::Operation* module = builder.module();
    require(mlir::succeeded(mlir::verify(module)), "verified");
    if (form == Form::mlir) {
      std::string text;
      llvm::raw_string_ostream out(text);
      module->print(out, mlir::OpPrintingFlags().assumeVerified());
      return text + "\n";
    }

    mlir::ConversionConfig config;
    config.foldingMode = mlir::DialectConversionFoldingMode::Never;  // LLVM folds, and faster
    require(mlir::succeeded(mlir::applyFullConversion(module, legal_, patterns_, config)),
            "lowered");
    llvm::LLVMContext llvm_context;
    const std::unique_ptr<llvm::Module> translated =
        mlir::translateModuleToLLVMIR(module, llvm_context, "arrayjit");
    require(translated != nullptr, "translated");
    return generate_from_llvm(*translated, target, form);
  }

 private:
  void require(bool succeeded, std::string_view done) const {
    if (!succeeded) runtime::unreachable(fmt::format("MLIR could not be {}: {}", done, problem_));
  }

  mlir::MLIRContext context_{mlir::MLIRContext::Threading::DISABLED};
  mlir::LLVMTypeConverter types_{&context_};
  mlir::LLVMConversionTarget legal_{context_};
  mlir::FrozenRewritePatternSet patterns_;
  std::string problem_;
  int programs_ = 0;
};

}  // namespace

std::string generate(const ir::Program& program, const compiler::Target& target, Form form) {
  // Never destroyed: a function with static storage may compile while the process exits.
  static auto& lowering = *new std::unique_ptr<Lowering>;
  static constinit std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!lowering || lowering->is_worn()) lowering = std::make_unique<Lowering>();
  return lowering->generate(program, target, form);
}

}  // namespace jit::codegen::cpu
