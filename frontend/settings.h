#pragma once

#include <jit/settings.h>

#include "runtime/diagnostics.h"

namespace jit::frontend {

/// Whether an environment variable is 1.
bool is_switched_on(const char* name);

/// Whether functions and control flow run eagerly, for a debugger.
inline bool is_disabled() {
  static const bool disabled = is_switched_on("JIT_DISABLE");
  return disabled;
}

/// What, besides its arguments, decides what a call does on this thread.
struct Settings {
  promotion mode = promotion::numpy;
  dtype default_float = float64;
  std::optional<bool> nan_checks{};     ///< unless a scope decides, the environment does
  std::optional<jit::device> device{};  ///< of a scope or a `Placement`
  /// The user's call, while a `Composite` runs others on its behalf.
  const runtime::Site* outer_call = nullptr;

  [[nodiscard]] bool checks_nans() const {
    static const bool by_default = is_switched_on("JIT_CHECK_NANS");
    return nan_checks.value_or(by_default);
  }

  /// For a cache key.
  [[nodiscard]] std::uint64_t word() const {
    return (static_cast<unsigned>(device.value_or(cpu()).index() + 1) << 24) |
           (static_cast<unsigned>(checks_nans()) << 16) | (static_cast<unsigned>(mode) << 8) |
           static_cast<unsigned>(default_float);
  }
};

// Under this model a function finds all such variables with one call.
[[gnu::tls_model("local-dynamic")]] extern constinit thread_local Settings settings;

}  // namespace jit::frontend
