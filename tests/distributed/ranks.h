// Every rank can make every rank's input, and so knows what a collective should give.
#pragma once

#include <jit/distributed.h>
#include <jit/jit.h>

#include "tests/support/catch.h"

namespace tests {

using jit::array;
using jit::dtype;
namespace distributed = jit::distributed;
using Unary = std::function<array(const array&)>;

/// A test's fixture. Each rank works on the device that falls to it.
struct Ranks {
  /// The inputs of all ranks, stacked. They are small whole numbers, so sums are exact.
  [[nodiscard]] array inputs(dtype type, const jit::shape& sizes, int seed = 0) const {
    jit::shape all{size};
    for (const std::int64_t each : sizes) all.push_back(each);
    const array whole = jit::random::randint(jit::random::key(seed), all, -9, 9).astype(type);
    return is_complex(type) ? whole * std::complex(1.0, -2.0) : whole;
  }

  const distributed::group world = distributed::init();
  const int rank = world.rank();
  const int size = world.size();
  const jit::device_scope place{world.device()};
};

inline bool same(const array& a, const array& b) {
  if (a.dtype() == b.dtype() && jit::array_equal(a, b, true).item<bool>()) return true;
  UNSCOPED_INFO(fmt::format("{} {}\nis not\n{} {}", a.dtype(), a, b.dtype(), b));
  return false;
}

inline bool near(const array& a, const array& b, double tolerance = 1e-12) {
  return a.shape() == b.shape() && jit::allclose(a, b, tolerance, tolerance).item<bool>();
}

/// The message of the `Error` that `misuse` throws.
template <class Error, class Misuse>
std::string message_of(const Misuse& misuse) {
  try {
    misuse();
    jit::synchronize();
  } catch (const Error& problem) {
    return problem.what();
  }
  return "nothing was thrown";
}

inline bool has(const std::string& text, std::string_view part) {
  UNSCOPED_INFO(text);
  return text.find(part) != std::string::npos;
}

}  // namespace tests
