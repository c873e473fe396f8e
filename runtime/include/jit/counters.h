#pragma once

#include <cstdint>

namespace jit {

/// How much work the compiler has done in this process.
struct counter_values {
  std::int64_t traces = 0;        ///< runs of a `jit::function`'s body
  std::int64_t compilations = 0;  ///< executables built, those of eager ops included
};

counter_values counters();

}  // namespace jit
