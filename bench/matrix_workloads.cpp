// Linear algebra and convolution.
#include "examples/conv_net.h"
#include "examples/kalman_filter.h"
#include "workload.h"

namespace {

using jit::array;
namespace linalg = jit::linalg;

kalman::Belief last_belief(const array& guess, const array& measurements) {
  const auto update = [](const kalman::Belief& before, const array& measured) {
    return std::pair(kalman::step(before, measured), std::tuple());
  };
  return jit::scan(update, kalman::Belief{guess, jit::eye(6)}, measurements).first;
}

/// The inputs are the model, its velocity, images and labels.
Call conv_net_step(const Arrays& in) {
  const auto model = [&](std::size_t i) {
    return conv_net::Model{in.at(i),     in.at(i + 1), in.at(i + 2), in.at(i + 3),
                           in.at(i + 4), in.at(i + 5), in.at(i + 6), in.at(i + 7)};
  };
  return Call(jit::function(conv_net::step), conv_net::Training{model(0), model(8)}, in.at(16),
              in.at(17), jit::asarray(0.01F));
}

/// A layer with its channels first, and its gradients. The inputs end with a stride and groups.
Call convolution(const Arrays& in) {
  const jit::conv_options options{.stride = in.at(3).item<int>(),
                                  .padding = in.at(1).shape().back() / 2,
                                  .groups = in.at(4).item<int>()};
  const auto both_ways = [options](const array& x, const array& filters, const array& slope) {
    const auto [y, pull] = jit::vjp(
        [&](const array& a, const array& w) { return jit::conv2d(a, w, options); }, x, filters);
    return std::pair(y, pull(slope));
  };
  return Call(jit::function(both_ways), in.at(0), in.at(1), in.at(2));
}

}  // namespace

Workloads matrix_workloads() {
  return {
      {"kalman", compiled<2>(last_belief)},
      {"solve", compiled<2>([](const array& a, const array& b) { return linalg::solve(a, b); })},
      {"inv", compiled<1>([](const array& a) { return linalg::inv(a); })},
      {"det", compiled<1>([](const array& a) { return linalg::det(a); })},
      {"cholesky", compiled<1>([](const array& a) { return linalg::cholesky(a); })},
      {"eigvalsh", compiled<1>([](const array& a) { return linalg::eigvalsh(a); })},
      {"svdvals", compiled<1>([](const array& a) { return linalg::svdvals(a); })},
      {"conv_net_step", conv_net_step},
      {"convolution", convolution},
  };
}
