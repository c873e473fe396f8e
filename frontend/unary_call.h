#pragma once

#include <string_view>

#include "frontend/array_access.h"

namespace jit::frontend {

/// A call of an op that works on one array.
struct UnaryCall {
  UnaryCall(std::string_view name, const operand& given)
      : site(site_of(name, given)), x(given, site) {}

  /// An axis of `x`, checked and counted from the front.
  [[nodiscard]] int axis(std::int64_t given) const;
  /// Throws `shape_error` if `x` has fewer axes.
  void require_axes(int least) const;

  Site site;
  Argument x;
};

}  // namespace jit::frontend
