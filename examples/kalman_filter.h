// An extended Kalman filter for a mass on a spring, with drag, whose distances from three beacons
// are measured. Its state is a position and a velocity, and both Jacobians come from autodiff.
#pragma once

#include <jit/jit.h>

namespace kalman {

using jit::array;
using jit::matmul;

constexpr double time_step = 0.05, drag = 0.02;
constexpr double process_variance = 1e-4, sensor_variance = 1e-2;

inline array advance(const array& state) {
  const array position = state(jit::slice(3)), velocity = state(jit::slice(3, 6));
  const array next = velocity - time_step * (position + drag * jit::norm(velocity) * velocity);
  return jit::concatenate({position + time_step * next, next});
}

/// A beacon stands 10 along each axis.
inline array distances(const array& state) {
  return jit::norm(state(jit::slice(3)) - 10 * jit::eye(3), jit::none, 1);
}

struct Belief {
  array mean, covariance;
};
JIT_TREE(Belief, mean, covariance);

inline Belief step(const Belief& before, const array& measured) {
  const array f = jit::jacfwd(advance)(before.mean);
  const array mean = advance(before.mean);
  const array covariance =
      matmul(matmul(f, before.covariance), f.T()) + process_variance * jit::eye(6);

  const array h = jit::jacfwd(distances)(mean);
  const array shared = matmul(h, covariance);
  const array gain =
      jit::linalg::solve(matmul(shared, h.T()) + sensor_variance * jit::eye(3), shared).T();
  const array narrowed = covariance - matmul(gain, shared);
  return {mean + matmul(gain, measured - distances(mean)), (narrowed + narrowed.T()) / 2};
}

}  // namespace kalman
