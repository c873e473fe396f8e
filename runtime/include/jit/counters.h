#pragma once

#include <cstdint>

namespace jit {

/// How much work the compiler has done in this process.
struct counter_values {
  std::int64_t traces = 0;        ///< runs of a `jit::function`'s body
  std::int64_t compilations = 0;  ///< executables built, those of eager ops included
  std::int64_t disk_hits = 0;     ///< executables loaded from the disk cache, and so not built
};

counter_values counters();

}  // namespace jit
