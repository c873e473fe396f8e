#include "compiler/codegen/code_builder.h"

#include <numeric>

#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

#include "compiler/codegen/code_builder_state.h"
#include "runtime/allocator.h"

namespace jit::codegen {
namespace {

/// Memory that a CPU borrows may start anywhere.
int alignment_of(CodeType value, Code pointer) {
  if (!pointer.builder->target().is_gpu()) return 1;
  const int lanes = pointer.lanes() > 1 ? 1 : value.lanes;
  return std::gcd(lanes * itemsize(value.element), pointer.builder->target().vector_bytes);
}

}  // namespace

CodeBuilder::CodeBuilder(mlir::MLIRContext& context, const compiler::Target& target)
    : state_(new State{*this, {mlir::UnknownLoc::get(&context), &context}}), target_(target) {}

CodeBuilder::~CodeBuilder() = default;

mlir::Operation* CodeBuilder::module() const { return state_->module.get(); }

void CodeBuilder::set_location(const ir::Location& location) {
  auto& at = state_->at;
  at.setLoc(location ? mlir::Location(mlir::FileLineColLoc::get(at.getContext(), location.file,
                                                                location.line, location.column))
                     : at.getUnknownLoc());
}

void CodeBuilder::define(std::string_view name, Linkage linkage,
                         std::span<const CodeType> parameters,
                         const std::optional<CodeType>& result,
                         const std::function<Code(const Codes&)>& body) {
  auto& at = state_->at;
  llvm::SmallVector<mlir::Type> types;
  for (const CodeType& type : parameters) types.push_back(state_->type_of(type));
  LLVM::LLVMFuncOp function = state_->declare(
      name, state_->signature(types, result),
      linkage == Linkage::exported ? LLVM::Linkage::External : LLVM::Linkage::Internal);

  const mlir::OpBuilder::InsertionGuard outer(at);
  at.setInsertionPointToStart(function.addEntryBlock(at));
  Codes arguments;
  for (unsigned i = 0; i < parameters.size(); ++i) {
    arguments.push_back(state_->wrap(function.getArgument(i), parameters[i]));
    if (linkage == Linkage::kernel && parameters[i].is_pointer) {
      function.setArgAttr(i, LLVM::LLVMDialect::getNoAliasAttrName(), at.getUnitAttr());
    }
  }
  const Code value = body(arguments);
  LLVM::ReturnOp::create(at, unwrap(value ? Codes{value} : Codes{}));
  set_location({});
}

void CodeBuilder::return_if(Code condition, const std::function<Code()>& result) {
  auto& at = state_->at;
  mlir::Block* current = at.getInsertionBlock();
  mlir::Block* leave = at.createBlock(current->getParent());
  LLVM::ReturnOp::create(at, unwrap(result()));
  mlir::Block* go_on = at.createBlock(current->getParent());
  at.setInsertionPointToEnd(current);
  LLVM::CondBrOp::create(at, unwrap(condition), leave, go_on);
  at.setInsertionPointToEnd(go_on);
}

void CodeBuilder::branch(Code condition, const std::function<void()>& if_true,
                         const std::function<void()>& if_false) {
  auto& at = state_->at;
  const std::array sides{state_->new_block(), state_->new_block()};
  mlir::Block* after = state_->new_block();
  LLVM::CondBrOp::create(at, unwrap(condition), sides[0], sides[1]);
  state_->fill(sides[0], if_true, after);
  state_->fill(sides[1], if_false, after);
  at.setInsertionPointToEnd(after);
}

void CodeBuilder::repeat_while(const std::function<Code()>& condition,
                               const std::function<void()>& body) {
  auto& at = state_->at;
  mlir::Block* test = state_->new_block();
  mlir::Block* step = state_->new_block();
  mlir::Block* after = state_->new_block();
  LLVM::BrOp::create(at, test);
  at.setInsertionPointToEnd(test);
  LLVM::CondBrOp::create(at, unwrap(condition()), step, after);
  state_->fill(step, body, test);
  at.setInsertionPointToEnd(after);
}

Code CodeBuilder::address_of(std::string_view function) {
  return state_->wrap(
      LLVM::AddressOfOp::create(state_->at, state_->symbols.lookup<LLVM::LLVMFuncOp>(function)),
      pointer_type);
}

void CodeBuilder::call(std::string_view function, const Codes& arguments) {
  LLVM::CallOp::create(state_->at, state_->symbols.lookup<LLVM::LLVMFuncOp>(function),
                       unwrap(arguments));
}

Code CodeBuilder::call(Code function, const Codes& arguments,
                       const std::optional<CodeType>& result) {
  auto call = LLVM::CallOp::create(state_->at, state_->signature(arguments, result),
                                   unwrap(ir::join({function}, arguments)));
  return result ? state_->wrap(call.getResult(), *result) : Code();
}

Code CodeBuilder::call_library(std::string_view function, const Codes& arguments) {
  const CodeType type = arguments.front().type;
  auto callee = state_->symbols.lookup<LLVM::LLVMFuncOp>(function);
  if (!callee) {
    callee = state_->declare(function, state_->signature(arguments, type), LLVM::Linkage::External);
    // Pure, but opaque: LLVM must not fold or rewrite a call into something that rounds otherwise.
    callee.setWillReturn(true);
    callee.setPassthroughAttr(state_->at.getStrArrayAttr({"nobuiltin"}));
    constexpr auto none = LLVM::ModRefInfo::NoModRef;
    callee.setMemoryEffectsAttr(
        LLVM::MemoryEffectsAttr::get(state_->at.getContext(), none, none, none, none, none, none));
  }
  return state_->wrap(LLVM::CallOp::create(state_->at, callee, unwrap(arguments)).getResult(),
                      type);
}

Codes CodeBuilder::loop(Code begin, Code end, std::int64_t step, const Codes& state,
                        const std::function<Codes(Code, const Codes&)>& body) {
  auto& at = state_->at;
  // The body is filled in afterwards, so that no exception passes through MLIR's frames.
  auto loop = mlir::scf::ForOp::create(
      at, unwrap(begin), unwrap(end), unwrap(constant(step)), unwrap(state),
      [](mlir::OpBuilder&, mlir::Location, mlir::Value, mlir::ValueRange) {});
  const mlir::OpBuilder::InsertionGuard outer(at);
  at.setInsertionPointToStart(loop.getBody());
  const Codes next = body(state_->wrap(loop.getInductionVar(), begin.type),
                          state_->wrap_like(loop.getRegionIterArgs(), state));
  mlir::scf::YieldOp::create(at, unwrap(next));
  return state_->wrap_like(loop.getResults(), state);
}

Codes CodeBuilder::when(Code condition, const Codes& otherwise,
                        const std::function<Codes()>& body) {
  auto& at = state_->at;
  const llvm::SmallVector<mlir::Value> unchanged = unwrap(otherwise);
  auto choice = mlir::scf::IfOp::create(at, mlir::ValueRange(unchanged).getTypes(),
                                        unwrap(condition), true, true);
  const mlir::OpBuilder::InsertionGuard outer(at);
  at.setInsertionPointToStart(choice.elseBlock());
  mlir::scf::YieldOp::create(at, unchanged);
  at.setInsertionPointToStart(choice.thenBlock());
  mlir::scf::YieldOp::create(at, unwrap(body()));
  return state_->wrap_like(choice.getResults(), otherwise);
}

void CodeBuilder::when(Code condition, const std::function<void()>& body) {
  when(condition, {}, [&] {
    body();
    return Codes();
  });
}

void CodeBuilder::interleave(std::size_t count, const std::function<void(std::size_t)>& emit) {
  mlir::Block& block = *state_->at.getInsertionBlock();
  const mlir::Block::iterator end = state_->at.getInsertionPoint();
  std::vector<std::pair<std::size_t, mlir::Operation*>> turns;
  for (std::size_t i = 0; i < count; ++i) {
    mlir::Operation* before = end == block.begin() ? nullptr : &*std::prev(end);
    emit(i);
    std::size_t turn = i;
    for (auto op = before != nullptr ? std::next(before->getIterator()) : block.begin(); op != end;
         ++op, turn += count)
      turns.emplace_back(turn, &*op);
  }
  std::ranges::sort(turns);
  for (const auto& [turn, op] : turns) op->moveBefore(&block, end);
}

Code CodeBuilder::constant(Scalar value, int lanes) {
  const mlir::TypedAttr attribute = state_->attribute(value);
  if (lanes > 1) return state_->vector_constant({attribute}, {value.type(), lanes});
  return state_->wrap(arith::ConstantOp::create(state_->at, attribute), {value.type()});
}

Code CodeBuilder::lane_numbers(dtype type, int lanes) {
  llvm::SmallVector<mlir::Attribute> numbers;
  for (int lane = 0; lane < lanes; ++lane)
    numbers.push_back(state_->attribute(Scalar(lane).to(type)));
  return state_->vector_constant(numbers, {type, lanes});
}

Code CodeBuilder::op(std::string_view name, CodeType result, const Codes& operands) {
  mlir::OperationState state(state_->at.getLoc(), name);
  runtime::ensure(state.name.isRegistered(), "an op's dialect is loaded");
  state.addOperands(unwrap(operands));
  state.addTypes(state_->type_of(result));
  return state_->wrap(static_cast<mlir::OpBuilder&>(state_->at).create(state)->getResult(0),
                      result);
}

Code CodeBuilder::compare(Comparison comparison, Code a, Code b) {
  using F = arith::CmpFPredicate;
  using I = arith::CmpIPredicate;
  static constexpr std::array of_floats = {F::OEQ, F::UNE, F::OLT, F::OLE};
  static constexpr std::array of_signed = {I::eq, I::ne, I::slt, I::sle};
  static constexpr std::array of_unsigned = {I::eq, I::ne, I::ult, I::ule};
  const auto i = static_cast<std::size_t>(comparison);
  const CodeType result{bool_, a.lanes()};
  if (is_floating(a.element())) {
    return state_->wrap(arith::CmpFOp::create(state_->at, of_floats[i], unwrap(a), unwrap(b)),
                        result);
  }
  const I predicate = is_signed_integer(a.element()) ? of_signed[i] : of_unsigned[i];
  return state_->wrap(arith::CmpIOp::create(state_->at, predicate, unwrap(a), unwrap(b)), result);
}

Code CodeBuilder::convert_float16(Code x) {
  auto& at = state_->at;
  const CodeType result{x.element() == float16 ? float32 : float16, x.lanes()};
  mlir::Type half = at.getF16Type();
  if (x.lanes() > 1) half = mlir::VectorType::get({x.lanes()}, half);
  if (x.element() == float16) {
    return op("arith.extf", result,
              {state_->wrap(arith::BitcastOp::create(at, half, unwrap(x)), x.type)});
  }
  return op("arith.bitcast", result,
            {state_->wrap(arith::TruncFOp::create(at, half, unwrap(x)), result)});
}

Code CodeBuilder::extract(Code vector, int lane) {
  return state_->wrap(mlir::vector::ExtractOp::create(state_->at, unwrap(vector), lane),
                      {vector.element()});
}

Code CodeBuilder::insert(Code vector, int lane, Code scalar) {
  return state_->wrap(
      mlir::vector::InsertOp::create(state_->at, unwrap(scalar), unwrap(vector), lane),
      vector.type);
}

Code CodeBuilder::shuffle(Code a, Code b, std::span<const std::int64_t> lanes) {
  const llvm::ArrayRef mask(lanes.data(), lanes.size());
  return state_->wrap(mlir::vector::ShuffleOp::create(state_->at, unwrap(a), unwrap(b), mask),
                      {a.element(), static_cast<int>(lanes.size())});
}

Code CodeBuilder::stack_memory(std::int64_t bytes) {
  auto& at = state_->at;
  const mlir::OpBuilder::InsertionGuard outer(at);
  at.setInsertionPointToStart(&at.getInsertionBlock()->getParent()->front());
  // One array and not so many bytes, or LLVM would not split it into registers.
  const mlir::Type block = LLVM::LLVMArrayType::get(at.getI8Type(), bytes);
  return state_->wrap(LLVM::AllocaOp::create(at, state_->type_of(pointer_type), block,
                                             unwrap(constant(1)), runtime::block_alignment),
                      pointer_type);
}

Code CodeBuilder::address(Code base, dtype element, Code offset) {
  const CodeType type{.lanes = offset.lanes(), .is_pointer = true};
  return state_->wrap(
      LLVM::GEPOp::create(state_->at, state_->type_of(type), state_->type_of({element}),
                          unwrap(base), mlir::ValueRange{unwrap(offset)}),
      type);
}

Code CodeBuilder::load(Code pointer, CodeType type, Code mask) {
  auto& at = state_->at;
  const mlir::Type result = state_->type_of(type);
  const int alignment = alignment_of(type, pointer);
  if (!mask)
    return state_->wrap(LLVM::LoadOp::create(at, result, unwrap(pointer), alignment), type);
  const mlir::Value zeros = unwrap(constant(Scalar(0).to(type.element), type.lanes));
  if (pointer.lanes() > 1) {
    return state_->wrap(LLVM::masked_gather::create(at, result, unwrap(pointer), unwrap(mask),
                                                    mlir::ValueRange{zeros}, alignment),
                        type);
  }
  return state_->wrap(
      LLVM::MaskedLoadOp::create(at, result, unwrap(pointer), unwrap(mask), zeros, alignment),
      type);
}

void CodeBuilder::store(Code pointer, Code value, Code mask) {
  auto& at = state_->at;
  const int alignment = alignment_of(value.type, pointer);
  if (!mask) {
    LLVM::StoreOp::create(at, unwrap(value), unwrap(pointer), alignment);
  } else if (pointer.lanes() > 1) {
    LLVM::masked_scatter::create(at, unwrap(value), unwrap(pointer), unwrap(mask), alignment);
  } else {
    LLVM::MaskedStoreOp::create(at, unwrap(value), unwrap(pointer), unwrap(mask), alignment);
  }
}

void CodeBuilder::copy(Code to, Code from, Code bytes) {
  LLVM::MemcpyOp::create(state_->at, unwrap(to), unwrap(from), unwrap(bytes), false);
}

}  // namespace jit::codegen
