// The same tests run on every device. ARRAYJIT_TEST_DEVICE=cuda puts the whole run in a
// `device_scope`; a test of something that only the CPU has is tagged [cpu], and left out of it.
// One tagged [large] is left out on the stand-in.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string_view>

#include <jit/counters.h>
#include <jit/device.h>

namespace tests {

inline jit::device tested_device() {
  const char* name = std::getenv("ARRAYJIT_TEST_DEVICE");
  return name != nullptr && std::string_view(name) == "cuda" ? jit::cuda() : jit::cpu();
}

/// The suite shares a disk cache, so `compilations` alone may stay put when code is made.
inline std::int64_t executables_made(const jit::counter_values& counts = jit::counters()) {
  return counts.compilations + counts.disk_hits;
}

/// Whether the driver that is loaded is the one in `tests/stand_in`.
bool is_stand_in();

/// How much one of the counts in `stand_in/counts.h` grows during `work`.
std::int64_t growth_of(const char* count, const std::function<void()>& work);

/// A large size, but on the stand-in, which interprets every thread, one that just fills it.
std::int64_t affordable(std::int64_t size);

}  // namespace tests
