// One program for each kind of kernel.
#include <numbers>

#include "workload.h"

namespace {

using jit::array, jit::keepdims, jit::newaxis, jit::slice;

array softmax(const array& x) { return jit::softmax(x, -1); }

array layernorm(const array& x, const array& gain, const array& bias) {
  const array centred = x - jit::mean(x, -1, keepdims);
  return centred / jit::sqrt(jit::mean(centred * centred, -1, keepdims) + 1e-5) * gain + bias;
}

array weighted_layernorm(const array& x, const array& gain, const array& bias, const array& t) {
  return jit::sum(layernorm(x, gain, bias) * t);
}

array call_prices(const array& spot, const array& strike, const array& time) {
  constexpr double rate = 0.02;
  constexpr double volatility = 0.3;
  const auto cdf = [](const array& d) { return 0.5 * (1 + jit::erf(d / std::numbers::sqrt2)); };
  const array spread = volatility * jit::sqrt(time);
  const array d = (jit::log(spot / strike) + (rate + volatility * volatility / 2) * time) / spread;
  return jit::sum(spot * cdf(d) - strike * jit::exp(-rate * time) * cdf(d - spread));
}

array nbody(const array& p, const array& m) {
  const array d = p(newaxis) - p(slice(), newaxis);
  const array r = (d * d).sum(-1) + 0.01;
  return (d * (m / (r * jit::sqrt(r)))(jit::ellipsis, newaxis)).sum(1);
}

array product(const array& a, const array& b) { return jit::matmul(a, b); }

array attention(const array& q, const array& k, const array& v) {
  return jit::matmul(jit::softmax(jit::matmul(q, k.mT()) / 8, -1), v);
}

array sum_all(const array& x) { return x.sum(); }
array sum_rows(const array& x) { return x.sum(1); }
array sum_columns(const array& x) { return x.sum(0); }
array transpose(const array& x) { return x.T(); }
array gather(const array& table, const array& rows) { return table(rows); }

array scatter_add(const array& table, const array& rows, const array& updates) {
  return table.at(rows).add(updates);
}

/// The workload of a function that takes the first so many inputs.
template <std::size_t Count, class F>
auto compiled(F f) {
  return [f](const Arrays& in) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return Call(jit::function(f), in.at(I)...);
    }(std::make_index_sequence<Count>());
  };
}

}  // namespace

Workloads kernel_workloads() {
  return {
      {"softmax", compiled<1>(softmax)},
      {"layernorm", compiled<3>(layernorm)},
      {"layernorm_grad", compiled<4>(jit::grad<0, 1, 2>(weighted_layernorm))},
      {"option_greeks", compiled<3>(jit::grad<0, 1, 2>(call_prices))},
      {"nbody", compiled<2>(nbody)},
      {"matmul", compiled<2>(product)},
      {"attention", compiled<3>(attention)},
      {"sum", compiled<1>(sum_all)},
      {"sum_rows", compiled<1>(sum_rows)},
      {"sum_columns", compiled<1>(sum_columns)},
      {"transpose", compiled<1>(transpose)},
      {"gather", compiled<2>(gather)},
      {"scatter_add", compiled<3>(scatter_add)},
  };
}
