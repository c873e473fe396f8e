#include <jit/statistics.h>

#include <jit/elementwise.h>
#include <jit/manipulation.h>
#include <jit/matmul.h>
#include <jit/reductions.h>

#include <algorithm>
#include <array>

#include "frontend/composite.h"
#include "frontend/numpy/operands.h"
#include "frontend/op_call.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

/// `x` as a matrix with a variable in each row.
array variables_of(const array& x, bool are_rows, const Site& site) {
  if (x.ndim() > 2) {
    site.fail<shape_error>("an array of shape {} has more than two axes; use reshape or vmap",
                           x.shape());
  }
  if (x.ndim() < 2) return x.reshape({1, x.size()});
  return are_rows ? x : x.T();
}

array covariances(const Composite& call, const operand& x, const std::optional<array>& y,
                  bool rowvar, double correction) {
  const dtype type = at_least_default_float(y ? call.result_type({x, *y}) : call.input(x).dtype());
  array variables = variables_of(call.input(x), rowvar, call.site).astype(type);
  if (y) {
    // NumPy takes a single row of `y` for one variable, whatever `rowvar` says.
    const array more = call.input(*y);
    const bool are_rows = rowvar || (more.ndim() == 2 && more.shape()[0] == 1);
    variables = concatenate({variables, variables_of(more, are_rows, call.site).astype(type)});
  }
  const array deviations = variables - mean(variables, 1, keepdims);
  const double freedom = std::max(static_cast<double>(variables.shape()[1]) - correction, 0.0);
  return matmul(deviations, conj(deviations).T()) * (1 / freedom);
}

/// Rounding must not carry a correlation past 1.
Value correlation_body(const BodyArguments& in) {
  const Value covariance = in.x[0];
  const ir::Shape& square = covariance.shape();
  const Value diagonal = in.builder.iota({square[0]}, 0);
  const Value variances = ir::gather(covariance, std::array{diagonal, diagonal});
  const Value spreads =
      ir::apply(Op::sqrt, ir::convert(variances, real_dtype(covariance.element())));
  const auto scaled = [&](Value part) {
    const Value ratio =
        part / ir::broadcast(spreads, square, {0}) / ir::broadcast(spreads, square, {1});
    const Value one = ir::full_like(ratio, 1);
    return ir::select(ir::less(one, ratio), one, ir::select(ir::less(ratio, -one), -one, ratio));
  };
  if (!is_complex(covariance.element())) return scaled(covariance);
  return ir::complex(scaled(ir::real(covariance)), scaled(ir::imag(covariance)));
}

}  // namespace

array cov(const operand& x, const std::optional<array>& y, bool rowvar, bool bias,
          std::optional<ddof> correction) {
  const Composite call("cov", x);
  return squeeze(covariances(call, x, y, rowvar, correction.value_or(ddof(bias ? 0 : 1)).value));
}

array corrcoef(const operand& x, const std::optional<array>& y, bool rowvar) {
  const Composite call("corrcoef", x);
  const array matrix = covariances(call, x, y, rowvar, 1);
  const Argument input(matrix, call.site);
  OpCall scale(call.site, correlation_body);
  const int count = scale.add_size(input.shape()[0]);
  scale.add_input(input, input.element(), {count, count});
  return squeeze(scale.run(input.shape()));
}

}  // namespace jit
