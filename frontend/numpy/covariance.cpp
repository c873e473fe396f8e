#include <jit/statistics.h>

#include <jit/creation.h>
#include <jit/elementwise.h>
#include <jit/manipulation.h>
#include <jit/matmul.h>
#include <jit/reductions.h>

#include <algorithm>
#include <array>

#include "frontend/composite.h"
#include "frontend/numpy/operands.h"
#include "frontend/op_call.h"
#include "frontend/sizes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

Condition differs(const ir::Dim& a, const ir::Dim& b) {
  return at_most(a + 1, b) | at_most(b + 1, a);
}

/// The result for one variable is a number.
array matrix_or_number(const Site& site, const array& matrix) {
  const ir::Dim variables = to_dim(matrix.dim(0));
  if (variables == 1) return squeeze(matrix);
  require_sizes(site, differs(variables, 1),
                "the result for one variable has no axes, so a symbolic number of variables cannot "
                "be 1; use var");
  return matrix;
}

/// `x` as a matrix with a variable in each row.
array variables_of(const array& x, bool are_rows, const Site& site) {
  if (x.ndim() > 2) {
    site.fail<shape_error>("an array of shape {} has more than two axes; use reshape or vmap",
                           x.shape());
  }
  if (x.ndim() < 2) return x.reshape({1, element_count(x)});
  return are_rows ? x : x.T();
}

array covariances(const Composite& call, const operand& x, const std::optional<array>& y,
                  bool rowvar, double correction) {
  const dtype type = at_least_default_float(y ? call.result_type({x, *y}) : call.input(x).dtype());
  array variables = variables_of(call.input(x), rowvar, call.site).astype(type);
  if (y) {
    // NumPy takes a single row of `y` for one variable, whatever `rowvar` says.
    const array more = call.input(*y);
    const ir::Shape own = type_of(more, call.site).shape;
    const bool are_rows = rowvar || (own.size() == 2 && own[0] == 1);
    if (!are_rows && own.size() == 2) {
      require_sizes(call.site, differs(own[0], 1) | same(own[1], 1),
                    "y, of shape {}, would be one variable if it had one row; transpose it and x",
                    own);
    }
    variables = concatenate({variables, variables_of(more, are_rows, call.site).astype(type)});
  }
  const array deviations = variables - mean(variables, 1, keepdims);
  const dim count = variables.dim(1);
  const array scale =
      count.is_symbolic()
          ? Access::with_weakness(1 / maximum(asarray(count, float64) - correction, 0), true)
          : 1 / std::max(static_cast<double>(std::int64_t{count}) - correction, 0.0);
  return matmul(deviations, conj(deviations).T()) * scale;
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
  return matrix_or_number(
      call.site, covariances(call, x, y, rowvar, correction.value_or(ddof(bias ? 0 : 1)).value));
}

array corrcoef(const operand& x, const std::optional<array>& y, bool rowvar) {
  const Composite call("corrcoef", x);
  const array matrix = covariances(call, x, y, rowvar, 1);
  const Argument input(matrix, call.site);
  OpCall scale(call.site, correlation_body);
  const int count = scale.add_size(input.shape()[0]);
  scale.add_input(input, input.element(), {count, count});
  return matrix_or_number(call.site, scale.run(input.shape()));
}

}  // namespace jit
