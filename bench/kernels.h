// Programs that several benchmarks share.
#pragma once

#include <numbers>

#include <jit/jit.h>

namespace kernels {

using jit::array, jit::keepdims, jit::newaxis, jit::none, jit::slice;

inline array sigmoid(const array& x) { return 1 / (1 + jit::exp(-x)); }

inline array softmax(const array& x) { return jit::softmax(x, -1); }

inline array layernorm(const array& x, const array& gain, const array& bias) {
  const array centred = x - jit::mean(x, -1, keepdims);
  return centred / jit::sqrt(jit::mean(centred * centred, -1, keepdims) + 1e-5) * gain + bias;
}

inline array weighted_layernorm(const array& x, const array& gain, const array& bias,
                                const array& t) {
  return jit::sum(layernorm(x, gain, bias) * t);
}

inline array call_prices(const array& spot, const array& strike, const array& time) {
  constexpr double rate = 0.02;
  constexpr double volatility = 0.3;
  const auto cdf = [](const array& d) { return 0.5 * (1 + jit::erf(d / std::numbers::sqrt2)); };
  const array spread = volatility * jit::sqrt(time);
  const array d = (jit::log(spot / strike) + (rate + volatility * volatility / 2) * time) / spread;
  return jit::sum(spot * cdf(d) - strike * jit::exp(-rate * time) * cdf(d - spread));
}

inline array nbody(const array& p, const array& m) {
  const array d = p(newaxis) - p(slice(), newaxis);
  const array r = (d * d).sum(-1) + 0.01;
  return (d * (m / (r * jit::sqrt(r)))(jit::ellipsis, newaxis)).sum(1);
}

inline array product(const array& a, const array& b) { return jit::matmul(a, b); }

inline array attention(const array& q, const array& k, const array& v) {
  return jit::matmul(jit::softmax(jit::matmul(q, k.mT()) / 8, -1), v);
}

inline array heat(const array& start, int steps) {
  const auto step = [](const array& /*i*/, array u) {
    const slice before(none, -2), inner(1, -1), after(2, none);
    u(inner, inner) =
        0.25 * (u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after));
    return u;
  };
  return jit::fori_loop(0, steps, step, start);
}

}  // namespace kernels
