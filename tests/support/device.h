// The same tests run on every device. ARRAYJIT_TEST_DEVICE=cuda puts the whole run in a
// `device_scope`; a test of something that only the CPU has is tagged [cpu], and left out of it.
#pragma once

#include <cstdlib>
#include <string_view>

#include <jit/device.h>

namespace tests {

inline jit::device tested_device() {
  const char* name = std::getenv("ARRAYJIT_TEST_DEVICE");
  return name != nullptr && std::string_view(name) == "cuda" ? jit::cuda() : jit::cpu();
}

}  // namespace tests
