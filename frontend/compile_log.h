// Telling the user what is compiled, and why.
#pragma once

#include <chrono>
#include <mutex>

#include <jit/counters.h>
#include <jit/detail/function_core.h>

#include "frontend/array_access.h"

namespace jit::frontend {

/// With `JIT_LOG=compiles`, writes a line about the compilation that happens while it lives.
class CompileLog {
 public:
  CompileLog(const Site& site, std::string_view cause);
  /// The cause is that nothing like `graph` has run yet.
  CompileLog(const Site& site, const ir::Graph& graph);
  CompileLog(const CompileLog&) = delete;
  CompileLog& operator=(const CompileLog&) = delete;
  ~CompileLog();

 private:
  const Site& site_;
  std::string cause_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::int64_t compilations_ = counters().compilations;
};

/// How an argument's leaf is named in messages: "argument 1", or "argument 0.w".
std::string leaf_name(const detail::flat_call& call, std::size_t leaf);

/// Follows the signatures that one function is compiled for.
class History {
 public:
  /// How a call differs from the last that was noted. Warns, once, when there have been many.
  std::string note(const detail::flat_call& call, const std::vector<ir::Type>& types,
                   const ir::Mask& weak, const Site& site);

 private:
  struct Call {
    std::vector<detail::argument_note> arguments;
    std::vector<ir::Type> types;
    ir::Mask weak;
    std::uint64_t settings;
  };
  struct Change {
    std::string cause;
    std::string_view cure;
  };

  static Change change_between(const Call& before, const Call& now);

  std::mutex mutex_;
  std::optional<Call> last_;
  int count_ = 0;
};

}  // namespace jit::frontend
