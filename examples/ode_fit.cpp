// Finds the four rates of the Lotka-Volterra equations from noisy counts of prey and predators, by
// gradient descent through a solver that chooses its own steps.
#include <cstdlib>

#include <jit/jit.h>

namespace {

using jit::array;

array lotka_volterra(const array& rates, const array& y) {
  const array prey = y[0], predators = y[1];
  return jit::stack(
      {prey * (rates[0] - rates[1] * predators), predators * (rates[2] * prey - rates[3])});
}

struct Solver {
  array y, step, time_left;
};
JIT_TREE(Solver, y, step, time_left);

/// Tries one step of the Bogacki-Shampine method, and sizes the next by its error.
Solver try_step(const array& rates, const Solver& now) {
  constexpr double tolerance = 1e-6;
  const array h = jit::minimum(now.step, now.time_left);
  const array k1 = lotka_volterra(rates, now.y);
  const array k2 = lotka_volterra(rates, now.y + h / 2 * k1);
  const array k3 = lotka_volterra(rates, now.y + h * 3 / 4 * k2);
  const array y = now.y + h / 9 * (2 * k1 + 3 * k2 + 4 * k3);
  const array k4 = lotka_volterra(rates, y);
  const array error = h / 72 * jit::norm(-5 * k1 + 6 * k2 + 8 * k3 - 9 * k4) / tolerance;

  // The gradient wanted is the solution's, and not that of the solver's choices.
  const array step = jit::stop_gradient(h * jit::clip(0.9 / jit::cbrt(error), 0.2, 5));
  return jit::cond(
      error > 1, [&] { return Solver{now.y, step, now.time_left}; },
      [&] { return Solver{y, step, now.time_left - h}; });
}

/// The populations at each of `times`, from `start` at time 0.
array solve(const array& rates, const array& start, const array& times) {
  const auto advance = [&](Solver solver, const array& interval) {
    solver.time_left = interval;
    solver = jit::while_loop([](const Solver& now) { return now.time_left > 0; },
                             [&](const Solver& now) { return try_step(rates, now); }, solver);
    return std::pair(solver, solver.y);
  };
  return jit::scan(advance, Solver{start, 0.1, 0.0}, jit::diff(times, 1, 0, 0.0)).second;
}

}  // namespace

int main() {
  const array true_rates = jit::asarray({1.5, 1.0, 0.8, 2.0});
  const array start = jit::asarray({1.0, 1.0});
  const array times = jit::linspace(0.1, 5, 50);
  const array noise = 0.01 * jit::random::normal(jit::random::key(0), {50, 2});
  const array counts = solve(true_rates, start, times) * (1 + noise);

  const auto loss = [&](const array& rates) {
    return jit::mean(jit::square(jit::log(solve(rates, start, times) / counts)));
  };
  const jit::function loss_and_gradient(jit::value_and_grad(loss));

  array rates = jit::ones({4});
  array velocity = jit::zeros({4});
  for (int i = 0; i <= 500; ++i) {
    const auto [value, gradient] = loss_and_gradient(rates);
    if (i % 100 == 0)
      fmt::print("step {:3}: loss {:.6f}, rates {}\n", i, value.item<double>(), rates);
    velocity = 0.9 * velocity - 0.02 * gradient;
    rates += velocity;
  }

  const bool found(jit::allclose(rates, true_rates, 0.02));
  fmt::print("within 2% of {}: {}\n", true_rates, found ? "yes" : "NO");
  return found ? EXIT_SUCCESS : EXIT_FAILURE;
}
