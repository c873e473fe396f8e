// What lets one function serve every size, where constant sizes would each take a path of their
// own.
#pragma once

#include <string_view>

#include "frontend/sizes.h"

namespace jit::frontend {

/// `x` under a shape that it broadcasts to, or has been required to equal.
array with_shape(const Site& site, const array& x, const ir::Shape& shape);

/// When an array of one shape broadcasts to the other, given that `broadcasts_to` allows it.
Condition stretches(const ir::Shape& shape, const ir::Shape& wanted);

/// Requires that, ahead of any `shape_error` that broadcasting itself would give.
template <class Error = shape_error>
void require_broadcast(const Site& site, const ir::Shape& shape, const ir::Shape& wanted) {
  require_sizes<Error>(
      site, stretches(shape, wanted),
      "shape {} must broadcast to {}, and only a size that is always 1 is stretched", shape,
      wanted);
}

/// `x`, with zeros added to an axis that is shorter than `least`, so that there is something to
/// read. What comes of them is for the caller to drop.
array lengthened(const Site& site, const array& x, int axis, std::int64_t least = 1);

/// Whether `condition` holds, as a bool of rank 0.
array truth_of(const Site& site, const Condition& condition);

/// `x` if `condition` holds, and otherwise one number throughout.
array provided(const Site& site, const Condition& condition, const array& x, Scalar otherwise);

/// The size that an integer of rank 0 gives, which is measured unless it is known or a size
/// already. A negative one is a `shape_error`, in which `what` names it.
ir::Dim size_from(const Site& site, const array& number, std::string_view what);

/// A size, or a guess at it, for a choice that affects only speed.
inline std::int64_t typical(const ir::Dim& size) {
  return size.is_constant() ? size.constant() : 1024;
}

}  // namespace jit::frontend
