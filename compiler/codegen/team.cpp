#include "compiler/codegen/team.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/vector_memory.h"

namespace jit::codegen {
namespace {

Code thread_of(const Scope& scope) { return scope.evaluate(ir::thread_variable(1)); }

/// A warp's threads exchange 32 bits at a time.
Code exchanged(Code x, int distance) {
  CodeBuilder& builder = *x.builder;
  if (x.lanes() > 1) {
    Code all = x;
    for (int lane = 0; lane < x.lanes(); ++lane)
      all = builder.insert(all, lane, exchanged(builder.extract(x, lane), distance));
    return all;
  }
  const dtype unsigned_type =
      x.element() == bool_ ? bool_ : detail::integer_dtype(itemsize(x.element()), false);
  const Code bits = bit_cast(x, unsigned_type);
  const auto exchange = [&](Code part) {
    return cast(builder.exchange_in_warp(cast(part, uint32), distance), unsigned_type);
  };
  const Code low = exchange(bits);
  return bit_cast(unsigned_type == uint64 ? low | (exchange(bits >> 32) << 32) : low, x.element());
}

}  // namespace

Code leads(const Scope& scope, const ir::Team& team) {
  return equal(thread_of(scope) & ((team.size - 1) * team.spacing), 0);
}

Code fold_team(const Scope& scope, const ir::Team& team, Code value,
               const std::function<Code(Code, Code)>& combine) {
  const int width = team.size * team.spacing;
  for (int distance = team.spacing; distance < std::min(width, ir::warp_size); distance *= 2)
    value = combine(value, exchanged(value, distance));
  if (width <= ir::warp_size) return value;

  CodeBuilder& builder = scope.builder;
  const auto slot = [&](int distance) {
    return Access{scope.buffers.at(team.exchange),
                  value.element(),
                  (thread_of(scope) + distance) * value.lanes(),
                  builder.constant(std::int64_t{1}),
                  1,
                  {value.lanes()}};
  };
  const int apart = std::max(team.spacing, ir::warp_size);
  const std::function<Code(int, int)> fold = [&](int first, int span) {
    if (span == apart) return load(slot(first));
    const Code low = fold(first, span / 2);
    return combine(low, fold(first + (span / 2), span / 2));
  };
  builder.when(leads(scope, {apart / team.spacing, team.spacing}), [&] { store(slot(0), value); });
  builder.barrier();
  value = builder.when(leads(scope, team), {value}, [&] { return Codes{fold(0, width)}; })[0];
  builder.barrier();  // before the next reduction writes there
  return value;
}

}  // namespace jit::codegen
