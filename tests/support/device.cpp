#include "tests/support/device.h"

#include <dlfcn.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include <jit/settings.h>

#include "tests/stand_in/counts.h"

namespace tests {
namespace {

// Tests that are started by hand leave the user's own disk cache alone too.
[[maybe_unused]] const int cache_is_off_unless_named = setenv("JIT_CACHE_DIR", "", 0);

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): without its device a run must not start
const auto scope =
    tested_device().is_gpu() ? std::make_unique<jit::device_scope>(tested_device()) : nullptr;

decltype(&standInCount) counter() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (driver == nullptr) return nullptr;
  return reinterpret_cast<decltype(&standInCount)>(dlsym(driver, "standInCount"));
}

}  // namespace

bool is_stand_in() { return jit::devices().size() > 1 && counter() != nullptr; }

std::int64_t growth_of(const char* count, const std::function<void()>& work) {
  if (!is_stand_in()) throw std::logic_error("only the stand-in driver counts");
  const std::int64_t before = counter()(count);
  work();
  return counter()(count) - before;
}

std::int64_t affordable(std::int64_t size) {
  return tested_device().is_gpu() && is_stand_in() ? std::min<std::int64_t>(size, 40'003) : size;
}

}  // namespace tests
