// What the stand-in driver has counted, for tests tagged [.stand-in].
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <functional>

namespace tests {

inline auto stand_in_counter() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<std::int64_t (*)(const char*)>(dlsym(driver, "standInCount"));
}

inline bool is_stand_in() { return stand_in_counter() != nullptr; }

/// How much one of the counts in `stand_in/counts.h` grows during `work`.
inline std::int64_t growth_of(const char* count, const std::function<void()>& work) {
  const std::int64_t before = stand_in_counter()(count);
  work();
  return stand_in_counter()(count) - before;
}

}  // namespace tests
