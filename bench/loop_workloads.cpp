// Loops, and gradients through them.
#include "kernels.h"
#include "workload.h"

namespace {

using jit::array;

array lorenz(const array& start, int steps, double dt) {
  const auto step = [&](const array& /*i*/, const array& s) {
    const array x = s[0], y = s[1], z = s[2];
    return s + dt * jit::stack({10 * (y - x), x * (28 - z) - y, x * y - 8.0 / 3 * z});
  };
  return jit::fori_loop(0, steps, step, start);
}

array lorenz_sum(const array& start, int steps, double dt) {
  return jit::sum(lorenz(start, steps, dt));
}

struct Lstm {
  array wx, wh, b;
};
JIT_TREE(Lstm, wx, wh, b);

array lstm_error(const Lstm& p, const array& xs, const array& targets) {
  const auto step = [&](const std::pair<array, array>& state, const array& x) {
    const auto [i, f, g, o] =
        jit::split<4>(jit::matmul(x, p.wx) + jit::matmul(state.first, p.wh) + p.b);
    const array c = jit::sigmoid(f) * state.second + jit::sigmoid(i) * jit::tanh(g);
    const array h = jit::sigmoid(o) * jit::tanh(c);
    return std::pair(std::pair(h, c), h);
  };
  const array zeros = jit::zeros({p.wh.shape()[0]}, p.wh.dtype());
  return jit::sum(jit::square(jit::scan(step, std::pair(zeros, zeros), xs).second - targets));
}

/// How far a ball flies against the air. Its state is its position and then its velocity.
array distance(const array& launch) {
  const auto fly = [](const array& s) {
    const array drag = 0.01 * jit::sqrt(s[2] * s[2] + s[3] * s[3]);
    return s + 0.001 * jit::stack({s[2], s[3], -drag * s[2], -drag * s[3] - 9.81});
  };
  return jit::while_loop([](const array& s) { return s[1] >= 0; }, fly, launch)[0];
}

/// A table whose every row is computed from the one before.
array fill_rows(const array& first, int count) {
  const auto step = [](const array& i, array table) {
    const array row = table(i - 1);
    table(i) = row + 0.001 * (1 - row * jit::abs(row));
    return table;
  };
  array table = jit::zeros({count, first.size()});
  table(0) = first;
  return jit::fori_loop(1, count, step, table);
}

array filled_squares(const array& first, int count) {
  return jit::sum(jit::square(fill_rows(first, count)));
}

/// The workload of a function that takes an array, a number of steps and their length.
template <class F>
auto with_steps_and_length(F f) {
  return [f](const Arrays& in) {
    return Call(jit::function(f), in.at(0), in.at(1).item<int>(), in.at(2).item<double>());
  };
}

Call lstm_grad(const Arrays& in) {
  return Call(jit::function(jit::grad(lstm_error)), Lstm{in.at(0), in.at(1), in.at(2)}, in.at(3),
              in.at(4));
}

Call while_grad(const Arrays& in) { return Call(jit::function(jit::grad(distance)), in.at(0)); }

}  // namespace

Workloads loop_workloads() {
  return {
      {"lorenz", with_steps_and_length(lorenz)},
      {"lorenz_grad", with_steps_and_length(jit::grad(lorenz_sum))},
      {"lstm_grad", lstm_grad},
      {"heat", with_integer(kernels::heat)},
      {"while_grad", while_grad},
      {"fill_rows", with_integer(fill_rows)},
      {"fill_rows_grad", with_integer(jit::grad(filled_squares))},
  };
}
