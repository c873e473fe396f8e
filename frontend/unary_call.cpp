#include "frontend/unary_call.h"

#include "frontend/shapes.h"

namespace jit::frontend {

int UnaryCall::axis(std::int64_t given) const { return checked_axis(given, x.shape(), site); }

void UnaryCall::require_axes(int least) const {
  if (x.rank() >= least) return;
  site.fail<shape_error>("it needs at least {} {}, but the shape is {}; add one with expand_dims",
                         least, least == 1 ? "axis" : "axes", to_string(x.shape()));
}

}  // namespace jit::frontend
