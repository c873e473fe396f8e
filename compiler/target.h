#pragma once

#include <string>
#include <string_view>

#include <jit/device.h>

namespace jit::compiler {

/// A processor to compile for. Passes look only at the numbers; the names are LLVM's.
struct Target {
  std::string triple;
  std::string cpu;
  std::string features;

  int vector_bytes = 16;
  int vector_registers = 16;
  bool has_fma = false;
  bool converts_float16 = false;
  bool has_scalef = false;  ///< AVX-512's product with a power of two
  /// The width of the C library's vector math functions, or 0 to call its scalar ones.
  int library_vector_bytes = 0;
  /// How many threads to make tasks for. No result depends on it: sums are never cut up by it.
  int threads = 8;

  int multiprocessors = 0;        ///< of a GPU
  std::int64_t shared_bytes = 0;  ///< what one of its blocks may use
  device place{};                 ///< where compiled code is loaded

  [[nodiscard]] bool is_gpu() const { return multiprocessors > 0; }
};

/// The processor that this process runs on.
const Target& host_target();

/// "host", "portable", "x86-64-v2", "x86-64-v3", "x86-64-v4" or "aarch64". Throws `device_error`
/// otherwise.
Target named_target(std::string_view name);

/// "sm_75", "sm_80", "sm_86", "sm_89" or "sm_90". Throws `device_error` otherwise.
Target cuda_target(std::string_view name);

/// The target whose code runs on a device.
Target target_of(device place);

}  // namespace jit::compiler
