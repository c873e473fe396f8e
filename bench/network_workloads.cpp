// Derivatives of a network with one hidden layer.
#include "examples/aot/network.h"
#include "workload.h"

namespace {

using namespace network;

Weights gradient_by_tape(const Weights& p, const array& x, const array& y) {
  jit::gradient_tape tape;
  tape.watch(p);
  return tape.gradient(squared_error(p, x, y), p);
}

auto gradient_of_example(const Weights& p) {
  return [&p](const std::pair<array, array>& example) {
    return jit::grad(squared_error)(p, example.first, example.second);
  };
}

Weights gradients_by_vectorized_map(const Weights& p, const array& x, const array& y) {
  return jit::vectorized_map(gradient_of_example(p), std::pair(x, y));
}

Weights gradients_by_map(const Weights& p, const array& x, const array& y) {
  return jit::map(gradient_of_example(p), std::pair(x, y));
}

Weights weights(const Arrays& in) { return {in.at(0), in.at(1), in.at(2)}; }

/// The workload of a function that takes the weights, inputs and targets.
template <class F>
auto on_examples(F f) {
  return [f = std::move(f)](const Arrays& in) { return Call(f, weights(in), in.at(3), in.at(4)); };
}

Call batch_jacobian(const Arrays& in) {
  return Call(jit::function(jit::vmap(jit::jacrev<1>(predict), {jit::none, 0})), weights(in),
              in.at(3));
}

}  // namespace

Workloads network_workloads() {
  return {
      {"mlp_grad", on_examples(jit::function(jit::grad(squared_error)))},
      {"eager_tape", on_examples(gradient_by_tape)},
      {"per_example_grad",
       on_examples(jit::function(jit::vmap(jit::grad(squared_error), {jit::none, 0, 0})))},
      {"vectorized_map", on_examples(jit::function(gradients_by_vectorized_map))},
      {"map", on_examples(jit::function(gradients_by_map))},
      {"batch_jacobian", batch_jacobian},
  };
}
