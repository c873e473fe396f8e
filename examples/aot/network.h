// A network with one hidden layer, for any number of examples.
#pragma once

#include <jit/jit.h>

namespace network {

using jit::array;

struct Weights {
  array w1, b, w2;
};
JIT_TREE(Weights, w1, b, w2);

inline array predict(const Weights& p, const array& x) {
  return jit::matmul(jit::maximum(jit::matmul(x, p.w1) + p.b, 0), p.w2);
}

inline array squared_error(const Weights& p, const array& x, const array& y) {
  return jit::sum(jit::square(predict(p, x) - y));
}

inline jit::spec floats(std::initializer_list<jit::spec::size> sizes) {
  return {jit::float32, sizes};
}

// One spec for each array: those of the weights, and then the others.
inline jit::signature predict_signature() {
  return {floats({32, 64}), floats({64}), floats({64, 2}), floats({"n", 32})};
}

inline jit::signature error_signature() {
  jit::signature shapes = predict_signature();
  shapes.specs.emplace_back(floats({"n", 2}));
  return shapes;
}

}  // namespace network
