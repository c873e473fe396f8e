#include "frontend/numpy/array_api.h"
#include "frontend/python/bind.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define JIT_BIND(name) bind(module, #name, jit::name)
#define JIT_BIND_AS(Signature, name) bind<Signature>(module, #name, jit::name)
#define JIT_BIND_IN(space, name) bind(module, #name, space::name)
#define JIT_BIND_ACCUMULATION(name)                                                 \
  bind(                                                                             \
      module, #name, +[](X x, Axes along, MaybeDtype type, reduced_axes keep) {     \
        return type ? jit::name(x, along, *type, keep) : jit::name(x, along, keep); \
      })
// NOLINTEND(bugprone-macro-parentheses)

namespace jit::python {
namespace {

using detail::here;
using X = const operand&;
using Axes = const axes&;
using Shape = const shape&;
using Dim = const dim&;
using Literal = const detail::literal&;
using Arrays = const std::vector<array>&;
using MaybeDtype = std::optional<dtype>;
using Index = const std::vector<index>&;

void bind_elementwise(nb::module_& module) {
  using Unary = array(X);
  using Binary = array(X, X);
  JIT_BIND_AS(Unary, negative);
  JIT_BIND_AS(Unary, positive);
  JIT_BIND_AS(Unary, abs);
  JIT_BIND_AS(Unary, fabs);
  JIT_BIND_AS(Unary, sign);
  JIT_BIND_AS(Unary, square);
  JIT_BIND_AS(Unary, reciprocal);
  JIT_BIND_AS(Unary, stop_gradient);
  JIT_BIND_AS(Unary, real);
  JIT_BIND_AS(Unary, imag);
  JIT_BIND_AS(Unary, conj);
  JIT_BIND_AS(Unary, floor);
  JIT_BIND_AS(Unary, ceil);
  JIT_BIND_AS(Unary, trunc);
  JIT_BIND_AS(Unary, rint);
  JIT_BIND_AS(Unary, signbit);
  JIT_BIND_AS(Unary, sqrt);
  JIT_BIND_AS(Unary, cbrt);
  JIT_BIND_AS(Unary, exp);
  JIT_BIND_AS(Unary, exp2);
  JIT_BIND_AS(Unary, expm1);
  JIT_BIND_AS(Unary, log);
  JIT_BIND_AS(Unary, log2);
  JIT_BIND_AS(Unary, log10);
  JIT_BIND_AS(Unary, log1p);
  JIT_BIND_AS(Unary, sin);
  JIT_BIND_AS(Unary, cos);
  JIT_BIND_AS(Unary, tan);
  JIT_BIND_AS(Unary, asin);
  JIT_BIND_AS(Unary, acos);
  JIT_BIND_AS(Unary, atan);
  JIT_BIND_AS(Unary, sinh);
  JIT_BIND_AS(Unary, cosh);
  JIT_BIND_AS(Unary, tanh);
  JIT_BIND_AS(Unary, asinh);
  JIT_BIND_AS(Unary, acosh);
  JIT_BIND_AS(Unary, atanh);
  JIT_BIND_AS(Unary, sinc);
  JIT_BIND_AS(Unary, deg2rad);
  JIT_BIND_AS(Unary, rad2deg);
  JIT_BIND_AS(Unary, isnan);
  JIT_BIND_AS(Unary, isinf);
  JIT_BIND_AS(Unary, isfinite);
  JIT_BIND_AS(Unary, isposinf);
  JIT_BIND_AS(Unary, isneginf);
  JIT_BIND_AS(Unary, logical_not);
  JIT_BIND_AS(Unary, bitwise_invert);
  JIT_BIND_AS(Unary, erf);
  JIT_BIND_AS(Unary, erfc);
  JIT_BIND_AS(Unary, erfinv);
  JIT_BIND_AS(Unary, ndtr);
  JIT_BIND_AS(Unary, ndtri);
  JIT_BIND_AS(Unary, lgamma);
  JIT_BIND_AS(Unary, digamma);
  JIT_BIND_AS(Unary, sigmoid);
  JIT_BIND_AS(Unary, logit);
  JIT_BIND_AS(Unary, softplus);
  JIT_BIND_AS(Binary, add);
  JIT_BIND_AS(Binary, subtract);
  JIT_BIND_AS(Binary, multiply);
  JIT_BIND_AS(Binary, divide);
  bind(module, "floor_divide", frontend::standard_floor_divide);
  JIT_BIND_AS(Binary, remainder);
  JIT_BIND_AS(Binary, fmod);
  JIT_BIND_AS(Binary, pow);
  JIT_BIND_AS(Binary, float_power);
  JIT_BIND_AS(Binary, gcd);
  JIT_BIND_AS(Binary, lcm);
  JIT_BIND_AS(Binary, copysign);
  JIT_BIND_AS(Binary, nextafter);
  JIT_BIND_AS(Binary, hypot);
  JIT_BIND_AS(Binary, logaddexp);
  JIT_BIND_AS(Binary, logaddexp2);
  JIT_BIND_AS(Binary, atan2);
  JIT_BIND_AS(Binary, equal);
  JIT_BIND_AS(Binary, not_equal);
  JIT_BIND_AS(Binary, less);
  JIT_BIND_AS(Binary, less_equal);
  JIT_BIND_AS(Binary, greater);
  JIT_BIND_AS(Binary, greater_equal);
  JIT_BIND_AS(Binary, maximum);
  JIT_BIND_AS(Binary, minimum);
  JIT_BIND_AS(Binary, fmax);
  JIT_BIND_AS(Binary, fmin);
  JIT_BIND_AS(Binary, heaviside);
  JIT_BIND_AS(Binary, logical_and);
  JIT_BIND_AS(Binary, logical_or);
  JIT_BIND_AS(Binary, logical_xor);
  JIT_BIND_AS(Binary, bitwise_and);
  JIT_BIND_AS(Binary, bitwise_or);
  JIT_BIND_AS(Binary, bitwise_xor);
  JIT_BIND_AS(Binary, bitwise_left_shift);
  JIT_BIND_AS(Binary, bitwise_right_shift);
  JIT_BIND_AS(array(X, int), round);
  JIT_BIND_AS(array(X, X, X), where);
  JIT_BIND(divmod);
  JIT_BIND(angle);
  JIT_BIND(clip);
  JIT_BIND(nan_to_num);
  JIT_BIND(isclose);
  JIT_BIND(allclose);
  JIT_BIND(array_equal);
}

void bind_creation(nb::module_& module) {
  JIT_BIND_AS(array(Literal, MaybeDtype), asarray);
  JIT_BIND(copy);
  JIT_BIND(astype);
  JIT_BIND(full);
  JIT_BIND(zeros);
  JIT_BIND(ones);
  JIT_BIND(empty);
  JIT_BIND(full_like);
  JIT_BIND(zeros_like);
  JIT_BIND(ones_like);
  JIT_BIND(empty_like);
  JIT_BIND(tril);
  JIT_BIND(triu);
  JIT_BIND(diag);
  JIT_BIND(one_hot);
  JIT_BIND_AS(array(detail::scalar, detail::scalar, detail::scalar, MaybeDtype, here), arange);
  JIT_BIND_IN(detail, arange_of_sizes);
  JIT_BIND_AS(array(X, X, Dim, bool, MaybeDtype, int), linspace);
  JIT_BIND_AS(array(Dim, Dim, Dim, dtype, here), eye);
  JIT_BIND_AS(std::vector<array>(Arrays, grid_indexing, here), meshgrid);
  JIT_BIND(load);
  JIT_BIND(save);
}

void bind_dtypes(nb::module_& module) {
  JIT_BIND(default_float);
  JIT_BIND(can_cast);
  bind(
      module, "result_type", +[](const std::vector<detail::typed>& operands, here where) {
        return result_type(std::span(operands), where);
      });
  bind(module, "isdtype", +[](dtype type, dtype_kind kind) { return isdtype(type, kind); });
  bind(
      module, "finfo", +[](const detail::typed& type) {
        const float_info info = finfo(type);
        return std::tuple(info.bits, info.eps, info.max, info.min, info.smallest_normal,
                          info.dtype);
      });
  bind(
      module, "iinfo", +[](const detail::typed& type) {
        const integer_info info = iinfo(type);
        return std::tuple(info.bits, info.max, info.min, info.dtype);
      });
}

void bind_manipulation(nb::module_& module) {
  JIT_BIND(reshape);
  JIT_BIND(expand_dims);
  JIT_BIND(squeeze);
  JIT_BIND(permute_dims);
  JIT_BIND(matrix_transpose);
  JIT_BIND(swapaxes);
  JIT_BIND(moveaxis);
  JIT_BIND(broadcast_to);
  JIT_BIND(broadcast_arrays);
  JIT_BIND(concat);
  JIT_BIND(stack);
  JIT_BIND(hstack);
  JIT_BIND(vstack);
  JIT_BIND(flip);
  JIT_BIND(roll);
  JIT_BIND(repeat);
  JIT_BIND(tile);
  JIT_BIND(unstack);
  JIT_BIND(take);
  JIT_BIND(take_along_axis);
  JIT_BIND(diagonal);
  JIT_BIND(dynamic_slice);
  JIT_BIND(dynamic_update_slice);
  JIT_BIND(sliding_window_view);
  JIT_BIND_AS(shape(const std::vector<shape>&, here), broadcast_shapes);
  JIT_BIND_AS(array(X, Literal, pad_mode), pad);
  bind(
      module, "pad_with", +[](X x, Literal widths, Literal values) {
        return pad(x, widths, pad_mode::constant, values);
      });
  bind(
      module, "split_into",
      +[](X x, std::int64_t count, int axis) { return split(x, count, axis); });
  bind(
      module, "split_at", +[](X x, Shape positions, int axis) {
        sections cuts(std::initializer_list<dim>{});
        cuts.positions = positions;
        return split(x, cuts, axis);
      });

  bind(
      module, "at_get",
      +[](const array& x, Index at, bounds mode, const std::optional<array>& fill, here where) {
        return x.at({at, where}).get(mode, fill);
      });
#define JIT_BIND_UPDATE(name)                                                                 \
  bind(                                                                                       \
      module, "at_" #name, +[](const array& x, Index at, X values, bounds mode, here where) { \
        return x.at({at, where}).name(values, mode);                                          \
      })
  JIT_BIND_UPDATE(set);
  JIT_BIND_UPDATE(add);
  JIT_BIND_UPDATE(subtract);
  JIT_BIND_UPDATE(multiply);
  JIT_BIND_UPDATE(min);
  JIT_BIND_UPDATE(max);
}

void bind_statistics(nb::module_& module) {
  using Reduction = array(X, Axes, reduced_axes);
  using Dispersion = array(X, Axes, ddof, reduced_axes);
  JIT_BIND_AS(Reduction, max);
  JIT_BIND_AS(Reduction, min);
  JIT_BIND_AS(Reduction, argmax);
  JIT_BIND_AS(Reduction, argmin);
  JIT_BIND_AS(Reduction, all);
  JIT_BIND_AS(Reduction, any);
  JIT_BIND_AS(Reduction, count_nonzero);
  JIT_BIND_AS(Reduction, ptp);
  JIT_BIND_AS(Reduction, nanmax);
  JIT_BIND_AS(Reduction, nanmin);
  JIT_BIND_AS(Reduction, median);
  JIT_BIND_AS(Reduction, logsumexp);
  JIT_BIND_ACCUMULATION(sum);
  JIT_BIND_ACCUMULATION(prod);
  JIT_BIND_ACCUMULATION(mean);
  JIT_BIND_ACCUMULATION(nansum);
  JIT_BIND_ACCUMULATION(nanmean);
  JIT_BIND_AS(Dispersion, var);
  JIT_BIND_AS(Dispersion, std);
  JIT_BIND_AS(array(X, X, Axes, quantile_method, reduced_axes), quantile);
  JIT_BIND(softmax);
  JIT_BIND(log_softmax);
  JIT_BIND(cumsum);
  JIT_BIND(cumprod);
  JIT_BIND(cumulative_sum);
  JIT_BIND(cumulative_prod);
  JIT_BIND(diff);
  JIT_BIND(interp);
  JIT_BIND(sort);
  JIT_BIND(argsort);
  JIT_BIND(top_k);
  JIT_BIND(searchsorted);
  JIT_BIND(isin);
  JIT_BIND(nonzero);
  JIT_BIND(unique);
  JIT_BIND(unique_values);
  JIT_BIND(unique_counts);
  JIT_BIND(unique_inverse);
  JIT_BIND(unique_all);
}

void bind_products(nb::module_& module) {
  JIT_BIND(matmul);
  JIT_BIND(dot);
  JIT_BIND(vecdot);
  JIT_BIND(outer);
  JIT_BIND(kron);
  JIT_BIND(cross);
  JIT_BIND(trace);
  JIT_BIND_AS(array(X, X, int), tensordot);
  bind<array(X, X, Axes, Axes)>(module, "tensordot_over", tensordot);
  JIT_BIND_AS(array(X, const norm_order&, Axes, reduced_axes), norm);
  bind(
      module, "einsum", +[](const std::string& subscripts, Arrays operands, here where) {
        return einsum({subscripts, where}, operands);
      });

  using linalg::on_failure;
  using linalg::triangle;
  bind<array(X, triangle, on_failure)>(module, "cholesky", linalg::cholesky);
  bind<array(X, X, triangle, bool, on_failure)>(module, "solve_triangular",
                                                linalg::solve_triangular);
  JIT_BIND_IN(linalg, solve);
  JIT_BIND_IN(linalg, inv);
  JIT_BIND_IN(linalg, matrix_power);
  JIT_BIND_IN(linalg, det);
  JIT_BIND_IN(linalg, slogdet);
  JIT_BIND_IN(linalg, qr);
  JIT_BIND_IN(linalg, eigh);
  JIT_BIND_IN(linalg, eigvalsh);
  JIT_BIND_IN(linalg, eig);
  JIT_BIND_IN(linalg, eigvals);
  JIT_BIND_IN(linalg, svd);
  JIT_BIND_IN(linalg, svdvals);
  JIT_BIND_IN(linalg, matrix_rank);
  JIT_BIND_IN(linalg, pinv);
  JIT_BIND_IN(linalg, lstsq);
  JIT_BIND_IN(linalg, vector_norm);
  JIT_BIND_IN(linalg, matrix_norm);
}

template <array (*Convolve)(X, X, const conv_options&)>
array convolve(X x, X filters, const per_axis& stride, const margins& padding,
               const per_axis& dilation, std::int64_t groups, bool channels_last) {
  return Convolve(x, filters, {stride, padding, dilation, groups, channels_last});
}

template <array (*Pool)(X, const per_axis&, const pool_options&)>
array pool(X x, const per_axis& window, const per_axis& stride, const margins& padding,
           const per_axis& dilation, bool count_padding, bool channels_last) {
  return Pool(x, window, {stride, padding, dilation, count_padding, channels_last});
}

void bind_windows(nb::module_& module) {
  bind(module, "conv1d", convolve<conv1d>);
  bind(module, "conv2d", convolve<conv2d>);
  bind(module, "max_pool1d", pool<max_pool1d>);
  bind(module, "max_pool2d", pool<max_pool2d>);
  bind(module, "avg_pool1d", pool<avg_pool1d>);
  bind(module, "avg_pool2d", pool<avg_pool2d>);
}

void bind_random(nb::module_& module) {
  JIT_BIND_IN(random, key);
  JIT_BIND_IN(random, fold_in);
  JIT_BIND_IN(random, choice);
  bind<array(X, Dim)>(module, "split_key", random::split);
  bind<array(X, Shape, dtype, X, X)>(module, "uniform", random::uniform);
  bind<array(X, Shape, dtype)>(module, "normal", random::normal);
  bind<array(X, Shape, X, X, dtype)>(module, "randint", random::randint);
  bind<array(X, X, int)>(module, "permutation", random::permutation);
  bind(
      module, "bernoulli", +[](X key, X p, const std::optional<shape>& sizes) {
        return sizes ? random::bernoulli(key, p, *sizes) : random::bernoulli(key, p);
      });
  bind(
      module, "categorical", +[](X key, X logits, int axis, const std::optional<shape>& sizes) {
        return sizes ? random::categorical(key, logits, axis, *sizes)
                     : random::categorical(key, logits, axis);
      });
}

}  // namespace

void bind_operations(nb::module_& module) {
  bind_elementwise(module);
  bind_creation(module);
  bind_dtypes(module);
  bind_manipulation(module);
  bind_statistics(module);
  bind_products(module);
  bind_windows(module);
  bind_random(module);
}

}  // namespace jit::python
