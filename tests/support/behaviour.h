// One check of a function in every way that it can be run.
#pragma once

#include "tests/support/arrays.h"

namespace tests {

/// Distinct whole numbers of both signs, as float64. In NumPy it is
/// `(np.arange(n) * 7 % 29 - 9.0).reshape(sizes)`.
inline array scattered(const Sizes& sizes) {
  Data data(float64, sizes);
  for (std::size_t i = 0; i < data.count(); ++i)
    data.values[i] = static_cast<Number>(i * 7 % 29) - 9;
  return array_of(data);
}

/// Whether the gradient of a weighted sum of `f(x)` predicts a central difference, and is the same
/// on a tape.
inline Verdict has_gradient(const Unary& f, const array& x) {
  const Data direction = Random(1).data(float64, Sizes(data_of(x).sizes));
  const Data weights = Random(2).data(float64, data_of(f(x)).sizes);
  const auto weighted = [](const Data& a, const Data& b) {
    Number total = 0;
    for (std::size_t i = 0; i < a.count(); ++i) total += a.values[i] * b.values[i];
    return total;
  };
  const auto value_at = [&](Number distance) {
    Data moved = data_of(x);
    for (std::size_t i = 0; i < moved.count(); ++i)
      moved.values[i] += distance * direction.values[i];
    return weighted(weights, data_of(f(array_of(moved))));
  };
  const auto loss = [&](const array& a) { return jit::sum(f(a) * array_of(weights)); };
  const Number slope = weighted(direction, data_of(jit::function(jit::grad(loss))(x)));
  if (const Verdict eager = near(make(float64, {weighted(direction, data_of(jit::grad(loss)(x)))}),
                                 make(float64, {slope}), 1e-10);
      !eager)
    return {"on a tape, " + eager.problem};
  constexpr Number step = 1e-5;
  return near(make(float64, {slope}),
              make(float64, {(value_at(step) - value_at(-step)) / (2 * step)}), 1e-6);
}

/// Whether `f(scattered(sizes))` is this float64 array eagerly, compiled and under `vmap`, and has
/// the right gradient.
inline Verdict gives(const Unary& f, const Sizes& sizes, const Sizes& result, const Numbers& values,
                     double tolerance = 0) {
  const array x = scattered(sizes);
  const array other = sample(float64, sizes);
  const Data expected = within(Data(float64, result, values), tolerance);
  const Data both = stacked({data_of(f(other)), expected});
  const array batch = array_of(stacked({data_of(other), data_of(x)}));
  for (const auto& [way, verdict] : std::initializer_list<std::pair<std::string, Verdict>>{
           {"eagerly", matches(data_of(f(x)), expected)},
           {"compiled", matches(data_of(jit::function(f)(x)), expected)},
           {"under vmap", matches(data_of(jit::vmap(f)(batch)), within(both, 1e-12))},
           {"under grad", has_gradient(f, x)}}) {
    if (!verdict) return {way + ", " + verdict.problem};
  }
  return {};
}

/// Whether `f` on numbers of another dtype gives what it does on float64, converted.
inline Verdict works_on(dtype type, const Unary& f, const array& x) {
  const array given = x.astype(type);
  const array expected = f(given.astype(float64)).astype(type);
  for (const array& actual : {f(given), array(jit::function(f)(given))}) {
    if (actual.dtype() != type) return {fmt::format("{} gives {}", type, actual.dtype())};
    // Compared as numbers, because an integer has no negative zero.
    if (actual.shape() != expected.shape() || !jit::all(actual == expected).item<bool>())
      return {fmt::format("{} gives {}, not {}", type, actual, expected)};
  }
  return {};
}

/// Whether running `f` for a second size compiles nothing.
inline Verdict compiles_once(const std::function<void(std::int64_t)>& f) {
  f(5);
  const auto before = executables_made();
  f(11);
  return {executables_made() == before ? "" : "it compiled again"};
}

}  // namespace tests
