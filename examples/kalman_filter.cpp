// Tracks a simulated mass for 10,000 steps, and checks that the filter knows how wrong it is.
#include "kalman_filter.h"

#include <cmath>
#include <cstdlib>

namespace {

using namespace kalman;

constexpr int steps = 10'000;

array simulate(const array& key, const array& start) {
  const auto jostle = [](const array& state, const array& push) {
    const array next = advance(state) + push;
    return std::pair(next, next);
  };
  return jit::scan(jostle, start,
                   std::sqrt(process_variance) * jit::random::normal(key, {steps, 6}))
      .second;
}

/// The belief after each measurement.
Belief track(const array& guess, const array& measurements) {
  const auto update = [](const Belief& before, const array& measured) {
    const Belief after = step(before, measured);
    return std::pair(after, after);
  };
  return jit::scan(update, Belief{guess, jit::eye(6)}, measurements).second;
}

}  // namespace

int main() try {
  const auto [first, second] = jit::random::split<2>(jit::random::key(0));
  const array start = jit::asarray({2.0, 0.0, -1.0, 0.0, 1.5, 0.5});
  const array truth = simulate(first, start);
  const array noise = std::sqrt(sensor_variance) * jit::random::normal(second, {steps, 3});
  const Belief beliefs = jit::function(track)(start + 0.5, jit::vmap(distances)(truth) + noise);

  const array errors = beliefs.mean - truth;
  const array whitened = jit::linalg::solve_triangular(jit::linalg::cholesky(beliefs.covariance),
                                                       errors(jit::ellipsis, jit::newaxis),
                                                       jit::linalg::triangle::lower);
  const double miss(jit::sqrt(jit::mean(jit::square(errors(jit::slice(), jit::slice(3))))));
  const double surprise(jit::mean(jit::square(whitened)));
  fmt::print("each coordinate is off by {:.3f}, and a measurement by {:.3f}\n", miss,
             std::sqrt(sensor_variance));
  fmt::print("the squared errors are {:.2f} of what the covariances predict\n", surprise);
  return miss < 0.05 && std::abs(surprise - 1) < 0.1 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return EXIT_FAILURE;
}
