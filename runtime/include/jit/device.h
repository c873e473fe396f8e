#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace jit {

/// Where an array's elements are, and where its operations run. The default is the CPU.
class device {
 public:
  constexpr device() = default;

  [[nodiscard]] constexpr bool is_gpu() const { return number_ != 0; }
  /// Which GPU it is, as CUDA counts them; -1 for the CPU.
  [[nodiscard]] constexpr int index() const { return number_ - 1; }

  bool operator==(const device&) const = default;

 private:
  friend device cuda(int index);

  std::uint8_t number_ = 0;
};

/// The processor that runs the program.
constexpr device cpu() { return {}; }

/// An NVIDIA GPU. If there is no such GPU, a `device_error` says what is missing.
device cuda(int index = 0);

/// The CPU, and then every GPU that can be used.
std::vector<device> devices();

/// Waits for all work on every GPU, and throws the first error of that work.
void synchronize();

/// "cpu" or "cuda:0".
std::string to_string(device place);
std::ostream& operator<<(std::ostream& out, device place);

/// How a GPU multiplies large float32 matrices.
enum class precision : std::uint8_t {
  full,
  tf32,  ///< on tensor cores, with each factor rounded to 11 significant bits
};

/// Sets this thread's `precision` until the end of the scope. It applies as a call runs, so it
/// compiles nothing anew.
class [[nodiscard]] matmul_precision_scope {
 public:
  [[nodiscard]] explicit matmul_precision_scope(precision wanted);
  matmul_precision_scope(const matmul_precision_scope&) = delete;
  matmul_precision_scope& operator=(const matmul_precision_scope&) = delete;
  ~matmul_precision_scope();

 private:
  precision outer_;
};

}  // namespace jit

template <>
struct fmt::formatter<jit::device> : formatter<std::string_view> {
  auto format(jit::device place, format_context& context) const {
    return formatter<std::string_view>::format(jit::to_string(place), context);
  }
};
