// What should hold of any function along axes, whatever it computes.
#pragma once

#include "tests/support/behaviour.h"

namespace tests {

using X = const array&;

/// Whether `vmap` of `f` over each axis of `x` in turn gives what a loop does.
inline Verdict maps_like_a_loop(const Unary& f, const array& x, double tolerance = 0) {
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const array parts = jit::moveaxis(x, axis, 0);
    Arrays results;
    for (std::int64_t i = 0; i < parts.shape()[0]; ++i) results.push_back(f(parts[i]));
    if (const Verdict verdict = near(jit::vmap(f, {axis})(x), jit::stack(results), tolerance);
        !verdict) {
      return {fmt::format("over axis {}, {}", axis, verdict.problem)};
    }
  }
  return {};
}

/// Whether `f`, once it has run eagerly on `first`, runs on `second` without compiling. That
/// holds on the CPU: a GPU has code for each class of size.
inline Verdict shares_its_code(const Unary& f, const array& first, const array& second) {
  const jit::device_scope scope(jit::cpu());
  f(first);
  const std::int64_t before = executables_made();
  f(second);
  return {executables_made() == before ? "" : "it compiled again"};
}

/// The gradient of the sum of `f`.
inline Unary gradient_of(const Unary& f) {
  return jit::grad([f](X x) { return jit::sum(f(x)); });
}

/// Whether `f`, its gradient and its forward derivative all have the gradients that central
/// differences predict.
inline Verdict differentiates_twice(const Unary& f, const array& x) {
  const array weights = sample(float64, data_of(f(x)).sizes, 3);
  const array direction = sample(float64, data_of(x).sizes, 4);
  const Unary reverse = gradient_of([&](X a) { return f(a) * weights; });
  const Unary forward = [&](X a) {
    return jit::jvp(f, std::tuple(a), std::tuple(direction)).second;
  };
  for (const auto& [way, verdict] : std::initializer_list<std::pair<std::string, Verdict>>{
           {"at first order", has_gradient(f, x)},
           {"between the modes",
            near(jit::sum(forward(x) * weights), jit::sum(reverse(x) * direction), 1e-9)},
           {"over reverse mode", has_gradient(jit::function(reverse), x)},
           {"over forward mode", has_gradient(jit::function(forward), x)}}) {
    if (!verdict) return {way + ", " + verdict.problem};
  }
  return {};
}

/// Like `throws_here`, for `f(x)` both eagerly and compiled.
template <class Error>
Verdict always_throws(const Unary& f, const array& x, const Texts& parts,
                      std::source_location where = std::source_location::current()) {
  if (const Verdict eager = throws_here<Error>([&] { f(x); }, parts, where); !eager)
    return {"eagerly, " + eager.problem};
  return throws_here<Error>([&] { jit::function{f}(x); }, parts, where);
}

}  // namespace tests
