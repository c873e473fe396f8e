// The part of `CodeBuilder` that speaks MLIR's gpu dialect.
#include <mlir/Dialect/GPU/IR/GPUDialect.h>

#include "compiler/codegen/code_builder_state.h"
#include "runtime/gpu.h"

namespace jit::codegen {
namespace {

namespace gpu = mlir::gpu;

constexpr std::string_view shared_symbol = "shared_memory";
constexpr unsigned shared_address_space = 3;

/// With its bound, LLVM can do the arithmetic that follows in 32 bits.
template <class NumberOp>
mlir::Value number_below(std::int64_t bound, mlir::ImplicitLocOpBuilder& at) {
  const mlir::Value index = NumberOp::create(at, gpu::Dimension::x, at.getIndexAttr(bound));
  return arith::IndexCastUIOp::create(at, at.getI64Type(), index);
}

LLVM::AtomicBinOp atomic_form(ir::Op op, dtype type) {
  using Form = LLVM::AtomicBinOp;
  const auto by_type = [&](Form of_floats, Form of_signed, Form of_unsigned) {
    if (is_floating(type)) return of_floats;
    return is_signed_integer(type) ? of_signed : of_unsigned;
  };
  switch (op) {
    case ir::Op::add: return by_type(Form::fadd, Form::add, Form::add);
    case ir::Op::maximum: return by_type(Form::fmaximum, Form::max, Form::umax);
    case ir::Op::minimum: return by_type(Form::fminimum, Form::min, Form::umin);
    default: runtime::unreachable("an op that has no atomic form");
  }
}

}  // namespace

void CodeBuilder::make_launchable(std::string_view function, int threads,
                                  const ir::Mask& read_only) {
  auto& at = state_->at;
  auto kernel = state_->symbols.lookup<LLVM::LLVMFuncOp>(function);
  kernel->setAttr("nvvm.kernel", at.getUnitAttr());
  kernel->setAttr("nvvm.maxntid", at.getDenseI32ArrayAttr({threads}));
  // Were the others `noalias` too, LLVM could move their accesses across a barrier.
  for (unsigned i = 0; i < read_only.size(); ++i) {
    if (!read_only[i]) continue;
    kernel.setArgAttr(i, LLVM::LLVMDialect::getNoAliasAttrName(), at.getUnitAttr());
    kernel.setArgAttr(i, LLVM::LLVMDialect::getReadonlyAttrName(), at.getUnitAttr());
  }
}

Code CodeBuilder::thread_number(int threads) {
  return state_->wrap(number_below<gpu::ThreadIdOp>(threads, state_->at), {int64});
}

Code CodeBuilder::block_number(std::int64_t most_blocks) {
  const std::int64_t bound = std::clamp<std::int64_t>(most_blocks, 1, INT32_MAX);
  return state_->wrap(number_below<gpu::BlockIdOp>(bound, state_->at), {int64});
}

Code CodeBuilder::shared_memory() {
  auto& at = state_->at;
  auto memory = state_->symbols.lookup<LLVM::GlobalOp>(shared_symbol);
  if (!memory) {  // each launch gives its size
    mlir::OpBuilder detached(at.getContext());
    memory = LLVM::GlobalOp::create(detached, at.getUnknownLoc(),
                                    LLVM::LLVMArrayType::get(at.getI8Type(), 0), false,
                                    LLVM::Linkage::External, shared_symbol, mlir::Attribute(),
                                    runtime::gpu_alignment, shared_address_space);
    state_->symbols.insert(memory);
  }
  return op("llvm.addrspacecast", pointer_type,
            {state_->wrap(LLVM::AddressOfOp::create(at, memory), pointer_type)});
}

void CodeBuilder::barrier() { gpu::BarrierOp::create(state_->at); }

Code CodeBuilder::exchange_in_warp(Code word, int distance) {
  constexpr int whole_warp = 32;
  auto shuffle =
      gpu::ShuffleOp::create(state_->at, unwrap(word), distance, whole_warp, gpu::ShuffleMode::XOR);
  return state_->wrap(shuffle.getShuffleResult(), word.type);
}

Code CodeBuilder::atomic(ir::Op op, Code pointer, Code value) {
  return state_->wrap(
      LLVM::AtomicRMWOp::create(state_->at, atomic_form(op, value.element()), unwrap(pointer),
                                unwrap(value), LLVM::AtomicOrdering::monotonic, "device",
                                itemsize(value.element())),
      value.type);
}

}  // namespace jit::codegen
