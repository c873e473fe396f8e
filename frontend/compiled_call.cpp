#include "frontend/compiled_call.h"

#include <algorithm>

#include "frontend/hidden_key.h"
#include "frontend/invocation.h"
#include "runtime/copy.h"

namespace jit::frontend {
namespace {

using detail::flat_call;
using detail::flat_results;

/// The arguments that the caller has given up, and has passed only once.
class GivenUp {
 public:
  explicit GivenUp(const flat_call& call) : moved_(call.moved) {
    if (moved_.empty()) return;
    leaves_ = call.leaves;
    std::ranges::sort(moved_);
    std::ranges::sort(leaves_);
  }

  [[nodiscard]] bool has(const array* leaf) const {
    return std::ranges::binary_search(moved_, leaf) &&
           std::ranges::equal_range(leaves_, leaf).size() == 1;
  }

 private:
  decltype(flat_call::moved) moved_;
  decltype(flat_call::leaves) leaves_;
};

/// Memory that holds an argument's elements and may be written to: its own, if the caller has given
/// it up and nothing else refers to it, and otherwise a copy.
Tensor writable(const flat_call& call, const GivenUp& given_up, const Tensor& values,
                std::size_t position, const Site& site) {
  const array* leaf = position < call.leaves.size() ? call.leaves[position] : nullptr;
  if (!given_up.has(leaf) || !values.is_unique()) return runtime::copied(values, site);
  return Access::tensor_of(std::exchange(const_cast<array&>(*leaf), array()));
}

bool is_pure(const Context& context, const runtime::Executable& executable, std::size_t arguments) {
  std::size_t next = arguments + executable.constants.size();
  return !runtime::gpus_are_in_use && !context.draws && context.reads.empty() &&
         context.writes.empty() && executable.effects.empty() && executable.overwritten.empty() &&
         std::ranges::all_of(executable.outputs,
                             [&](const auto& output) { return output.buffer == next++; });
}

}  // namespace

CompiledCall::CompiledCall(const Closure& closure, const runtime::Executable& executable,
                           std::size_t arguments, std::optional<Extents> extents)
    : closure_(closure),
      executable_(executable),
      extents_(std::move(extents)),
      is_pure_(is_pure(closure.context, executable, arguments)) {}

void CompiledCall::run(const flat_call& call, const Site& site, flat_results& results) const {
  if (!is_pure_) {
    run_in_context(call, site, results);
    return;
  }
  detail::small_vector<void*, 32> buffers;
  for (const array* leaf : call.leaves) buffers.push_back(Access::tensor_of(*leaf).data());
  for (const Tensor& constant : executable_.constants) buffers.push_back(constant.data());
  for (const runtime::Executable::Output& output : executable_.outputs) {
    const std::size_t i = results.leaves.size();
    Tensor values =
        runtime::allocate_result(output.type, extents_ ? extents_->outputs[i] : output.sizes, site);
    buffers.push_back(values.data());
    results.leaves.emplace_back();
    Access::hold(results.leaves.back(), std::move(values), closure_.weak_outputs[i]);
  }
  executable_.run(buffers.data(), extents_ ? extents_->sizes.data() : nullptr, site);
}

[[gnu::noinline]] void CompiledCall::run_in_context(const flat_call& call, const Site& site,
                                                    flat_results& results) const {
  const Context& context = closure_.context;
  TensorList arguments;
  for (const array* leaf : call.leaves) arguments.push_back(&Access::tensor_of(*leaf));
  const array fresh_key = context.draws ? next_hidden_key(site) : array();
  if (context.draws) arguments.push_back(&Access::tensor_of(fresh_key));
  detail::small_vector<Tensor, 16> values(executable_.outputs.size(), Tensor());
  const GivenUp given_up(call);
  const auto memory_for = [&](const Tensor& held, std::size_t position) {
    return writable(call, given_up, held, position, site);
  };
  invoke(executable_, arguments, context, values, site, std::ref(memory_for),
         extents_ ? &*extents_ : nullptr);
  for (const bool is_weak : closure_.weak_outputs)
    results.leaves.push_back(Access::make(std::move(values[results.leaves.size()]), is_weak));
}

}  // namespace jit::frontend
