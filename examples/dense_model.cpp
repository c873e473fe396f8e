// A model whose layers own their weights, and the derivatives that a tape takes of it: gradients to
// train with, a Jacobian for each example, and a gradient for each example.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <vector>

#include <jit/jit.h>

namespace {

using jit::array;
using Example = std::pair<array, array>;  // an input and its target, or a batch of them

/// A layer that makes its weights when it first sees how wide its input is.
class Dense {
 public:
  explicit Dense(int units) : units_(units) {}

  array operator()(const array& x) {
    if (!weights_) {
      const std::int64_t inputs = x.shape()[x.ndim() - 1];
      weights_.emplace(jit::random::randn({inputs, units_}) / std::sqrt(inputs),
                       jit::zeros({units_}));
    }
    return jit::matmul(x, weights_->first.value()) + weights_->second.value();
  }

  void list_variables(std::vector<jit::variable>& all) const {
    if (weights_) all.insert(all.end(), {weights_->first, weights_->second});
  }

 private:
  int units_;
  std::optional<std::pair<jit::variable, jit::variable>> weights_;  // the kernel and the bias
};

/// Dense layers with tanh between them.
class Sequential {
 public:
  Sequential(std::initializer_list<Dense> layers) : layers_(layers) {}

  array operator()(array x) {
    for (Dense& layer : layers_) x = layer(&layer == layers_.data() ? x : jit::tanh(x));
    return x;
  }

  std::vector<jit::variable> variables() const {
    std::vector<jit::variable> all;
    for (const Dense& layer : layers_) layer.list_variables(all);
    return all;
  }

 private:
  std::vector<Dense> layers_;
};

array loss(Sequential& model, const Example& data) {
  return jit::mean(jit::square(model(data.first) - data.second));
}

/// A gradient for each of the model's variables, which a tape watches without being asked.
std::vector<array> gradients(Sequential& model, const Example& data) {
  const jit::gradient_tape tape;
  const array value = loss(model, data);
  return tape.gradient(value, model.variables());
}

bool report(const char* claim, bool holds) {
  fmt::print("{}: {}\n", claim, holds ? "yes" : "NO");
  return holds;
}

bool train(Sequential& model, const Example& data) {
  // The first call makes the weights, and every call updates them in place.
  const jit::function step([&](const Example& batch) {
    const std::vector<array> slopes = gradients(model, batch);
    const std::vector<jit::variable> weights = model.variables();
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i].assign_sub(0.2 * slopes[i]);
  });
  for (int i = 0; i < 2000; ++i) step(data);
  const auto error = loss(model, data).item<double>();
  fmt::print("mean squared error: {:.5f}\n", error);
  return report("the model has learned", error < 0.005);
}

bool check_batch_jacobian(Sequential& model, const array& x) {
  jit::gradient_tape tape;
  tape.watch(x);
  const array jacobians = tape.batch_jacobian(model(x), x);  // example, output, input

  const auto jacobian_of = jit::jacfwd([&](const array& row) { return model(row); });
  bool same = true;
  for (int i = 0; i < x.shape()[0]; ++i)
    same &= jit::allclose(jacobians[i], jacobian_of(x[i])).item<bool>();
  return report("the batch Jacobian agrees with a loop", same);
}

bool check_per_example_gradients(Sequential& model, const Example& data) {
  const std::vector<array> all =
      jit::vectorized_map([&](const Example& one) { return gradients(model, one); }, data);

  bool same = true;
  for (int i = 0; i < data.first.shape()[0]; ++i) {
    const std::vector<array> one = gradients(model, {data.first[i], data.second[i]});
    for (std::size_t k = 0; k < one.size(); ++k)
      same &= jit::allclose(all[k][i], one[k]).item<bool>();
  }
  return report("the per-example gradients agree with a loop", same);
}

}  // namespace

int main() try {
  jit::random::seed(0);
  const array x = jit::random::uniform(-1, 1, {64, 3});
  const auto [a, b, c] = jit::split<3>(x, 1);
  const Example data(x, jit::concatenate({a * b, jit::sin(2 * c)}, 1));

  Sequential model{Dense(16), Dense(16), Dense(2)};
  bool ok = train(model, data);
  ok &= check_batch_jacobian(model, x);
  ok &= check_per_example_gradients(model, data);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return EXIT_FAILURE;
}
