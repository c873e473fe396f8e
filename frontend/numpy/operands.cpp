#include "frontend/numpy/operands.h"

#include <jit/reductions.h>
#include <jit/settings.h>

#include "frontend/trace.h"

namespace jit::frontend {

array unrounded(const operand& x, const Site& site) {
  return Access::with_weakness(Argument(x, site).to_array(), false);
}

dtype comparison_type(const Composite& call, const operand& a, const operand& b) {
  const dtype own = promote(call.result_type({a}), call.result_type({b}));
  return promote(own, call.result_type({a, b}));  // which the user's mode may refuse
}

dtype at_least_default_float(dtype type) {
  return is_inexact(type) ? promote(type, default_float()) : default_float();
}

void require(const array& holds, const Site& site, ir::Failure::Kind kind,
             std::string_view problem) {
  if (Trace* trace = Trace::current()) {
    trace->builder().location = site.location;
    ir::check(trace->value_of(holds, site), {}, {kind, std::string(site.op), std::string(problem)});
    return;
  }
  if (all(holds).item<bool>()) return;
  switch (kind) {
    case ir::Failure::Kind::index: site.fail<index_error>("{}", problem);
    case ir::Failure::Kind::dtype: site.fail<dtype_error>("{}", problem);
    case ir::Failure::Kind::shape: site.fail<shape_error>("{}", problem);
    case ir::Failure::Kind::linalg: site.fail<linalg_error>("{}", problem);
    case ir::Failure::Kind::limit: site.fail<limit_error>("{}", problem);
    case ir::Failure::Kind::nan: site.fail<nan_error>("{}", problem);
  }
}

void require_vector(const array& x, std::string_view role, const Site& site) {
  if (x.ndim() != 1) {
    site.fail<shape_error>("{} must have one axis, not shape {}; use ravel, or vmap over the rest",
                           role, x.shape());
  }
}

void require_real(const array& x, std::string_view role, const Site& site) {
  if (is_complex(x.dtype()))
    site.fail<dtype_error>("{} must be real, not {}; take real, imag or abs", role, x.dtype());
}

}  // namespace jit::frontend
