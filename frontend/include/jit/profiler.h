#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <jit/detail/here.h>
#include <jit/device.h>

namespace jit {

namespace runtime {
class Profile;
}

/// The totals of one kernel, over all its calls.
struct kernel_profile {
  std::string name;                ///< as `perf` and `gdb` show it
  std::string operation;           ///< what ran it: "jit::function", or an eager op such as "add"
  std::vector<std::string> lines;  ///< where its operations were written, as "path/file.cpp:12"
  device place;
  std::int64_t calls = 0;
  double seconds = 0;
  /// What it has to read and write, with each element counted once a call. This and `flops` are
  /// unknown for a `while_loop` or a branch that runs inside one kernel of a GPU.
  std::optional<double> bytes;
  std::optional<double> flops;  ///< a multiply-add is two, and a function such as `exp` is one

  [[nodiscard]] std::optional<double> gigabytes_per_second() const;
  [[nodiscard]] std::optional<double> gigaflops_per_second() const;
};

/// Times every kernel that any thread runs, from its construction until `stop` or its destruction.
/// Code is compiled once more, with clocks, when it first runs under a profiler.
class [[nodiscard]] profiler {
 public:
  profiler();
  profiler(const profiler&) = delete;
  profiler& operator=(const profiler&) = delete;
  ~profiler();

  void stop();

  /// The kernels so far, those that took the most time first.
  [[nodiscard]] std::vector<kernel_profile> kernels() const;
  /// The same as a table.
  [[nodiscard]] std::string text() const;

  /// Writes a timeline for Perfetto or chrome://tracing. Throws `io_error` if it cannot.
  void write_chrome_trace(const std::filesystem::path& path,
                          detail::here where = detail::here::current()) const;

 private:
  std::unique_ptr<runtime::Profile> profile_;
};

}  // namespace jit
