// Prices a call on a basket of correlated stocks by Monte Carlo, with its delta and its gamma. A
// geometric basket has a formula, against which the method is checked.
#include <cmath>
#include <cstdlib>
#include <numbers>

#include <jit/jit.h>

namespace {

using jit::array;
namespace linalg = jit::linalg;

constexpr int paths = 1 << 20;
constexpr double strike = 100, rate = 0.03;  // it expires in one year

struct Greeks {
  array price, delta, gamma;
};
JIT_TREE(Greeks, price, delta, gamma);

using Basket = array (*)(const array& log_prices);

array arithmetic(const array& log_prices) { return jit::mean(jit::exp(log_prices), 0); }
array geometric(const array& log_prices) { return jit::exp(jit::mean(log_prices, 0)); }

/// A payoff has a kink, so differentiating its paths twice would give a gamma of 0. The second
/// derivative instead moves the paths' density, which is smooth, and leaves them where they are.
Greeks simulate(Basket basket, const array& key, const array& spots, const array& covariance) {
  const array factor = linalg::cholesky(covariance);
  const array shocks = jit::random::normal(key, {spots.size(), paths});
  const array ends = jit::expand_dims(jit::log(spots) + rate - jit::diag(covariance) / 2, 1) +
                     matmul(factor, shocks);
  const auto value = [&](const array& path_shift, const array& density_shift) {
    const array shift = linalg::solve_triangular(factor, density_shift, linalg::triangle::lower);
    const array weights = jit::exp(matmul(shift, shocks) - jit::vdot(shift, shift) / 2);
    const array payoffs = jit::maximum(basket(ends + jit::expand_dims(path_shift, 1)) - strike, 0);
    return std::exp(-rate) * jit::mean(payoffs * weights);
  };
  // These are derivatives in the logarithms of the spots.
  const array zero = jit::zeros_like(spots);
  const auto [price, slope] = jit::value_and_grad(value)(zero, zero);
  const array curvature = jit::jacfwd<1>(jit::grad(value))(zero, zero);
  return {price, slope / spots, (curvature - jit::diag(slope)) / jit::outer(spots, spots)};
}

/// Black and Scholes's formula, for the geometric basket.
Greeks by_formula(const array& spots, const array& covariance) {
  const auto price = [&](const array& at) {
    const auto cdf = [](const array& x) { return (1 + jit::erf(x / std::numbers::sqrt2)) / 2; };
    const array mean = jit::mean(jit::log(at) + rate - jit::diag(covariance) / 2);
    const array variance = jit::mean(covariance);
    const array d = (mean - std::log(strike)) / jit::sqrt(variance);
    return std::exp(-rate) *
           (jit::exp(mean + variance / 2) * cdf(d + jit::sqrt(variance)) - strike * cdf(d));
  };
  return {price(spots), jit::grad(price)(spots), jit::hessian(price)(spots)};
}

void print(std::string_view title, const Greeks& greeks) {
  fmt::print("{}: price {:.4f}\ndelta {}\ngamma\n{}\n\n", title, greeks.price.item<double>(),
             jit::round(greeks.delta, 4), jit::round(greeks.gamma, 5));
}

}  // namespace

int main() {
  const array spots = jit::asarray({100.0, 95.0, 110.0, 102.0});
  const array volatilities = jit::asarray({0.2, 0.3, 0.25, 0.35});
  const array covariance = jit::outer(volatilities, volatilities) * (0.4 + 0.6 * jit::eye(4));
  const auto priced = [&](Basket basket) {
    return jit::function([&](const array& at) {
      return simulate(basket, jit::random::key(0), at, covariance);
    })(spots);
  };

  print("arithmetic basket", priced(arithmetic));
  const Greeks found = priced(geometric), exact = jit::function(by_formula)(spots, covariance);
  print("geometric basket", found);
  print("the same by its formula", exact);

  // Terms nearly cancel on gamma's diagonal, so its noise is judged by the largest entry.
  const bool agrees(jit::allclose(found.price, exact.price, 0.005) &
                    jit::allclose(found.delta, exact.delta, 0.005) &
                    jit::allclose(found.gamma, exact.gamma, 0, 0.02 * jit::max(exact.gamma)));
  fmt::print("they agree: {}\n", agrees ? "yes" : "NO");
  return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
