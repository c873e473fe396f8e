// What jitc can do. `main.cpp` fills in the options; each command throws `jit::error` if it fails.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace jit::tools {

using Words = std::vector<std::string>;

/// A command line that makes no sense, whatever its files hold.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Options {
  std::string graph;  ///< a path, or "-"
  Words sizes;        ///< "n=32"
  std::string output;
  std::string target;

  // show and opt
  std::string stage = "fused";
  bool as_html = false;
  bool is_abridged = false;
  bool omits_locations = false;
  Words passes;
  bool lists_passes = false;
  std::string batch = "batch";

  // run and bench
  Words inputs;
  std::string device = "cpu";
  bool casts = false;
  bool specializes = false;
  double seconds = 1;
  std::int64_t calls = 0;
  bool profiles = false;
  std::string trace;

  // compile
  Words graphs;
  std::string library;
};

/// In the order of `compiler::Stage`.
inline const Words stages{"graph", "optimized", "fused", "mlir", "llvm", "assembly"};

void show(const Options& options);
void opt(const Options& options);
void run(const Options& options);
void bench(const Options& options);
void compile(const Options& options);

}  // namespace jit::tools
