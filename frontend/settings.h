#pragma once

#include <jit/settings.h>

#include "runtime/diagnostics.h"

namespace jit::frontend {

/// What, besides its arguments, decides what a call does on this thread.
struct Settings {
  promotion mode = promotion::numpy;
  dtype default_float = float64;
  /// The user's call, while a `Composite` runs others on its behalf.
  const runtime::Site* outer_call = nullptr;

  /// For a cache key.
  [[nodiscard]] std::uint64_t word() const {
    return (static_cast<unsigned>(mode) << 8) | static_cast<unsigned>(default_float);
  }
};

extern constinit thread_local Settings settings;

}  // namespace jit::frontend
