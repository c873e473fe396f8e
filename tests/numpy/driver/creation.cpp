#include "table.h"

namespace driver {

using jit::detail::typed;

READS(jit::grid_indexing) { return enumerator<jit::grid_indexing>(argument, {"xy", "ij"}); }

READS(jit::casting) {
  return enumerator<jit::casting>(argument, {"no", "equiv", "safe", "same_kind", "unsafe"});
}

READS(jit::dtype_kind) {
  return enumerator<jit::dtype_kind>(
      argument, {"bool", "signed integer", "unsigned integer", "integral", "real floating",
                 "complex floating", "numeric"});
}

READS(typed) {
  if (const auto type = Reader<dtype>::read(argument)) return typed(*type);
  return typed(required<array>(argument));
}

namespace {

auto float_limits(dtype type) {
  const jit::float_info info = jit::finfo(type);
  return std::tuple(array_of(info.dtype),
                    jit::asarray({info.bits, info.nexp, info.nmant, info.precision}),
                    jit::asarray({info.eps, info.epsneg, info.max, info.min, info.smallest_normal,
                                  info.smallest_subnormal, info.tiny}));
}

auto integer_limits(dtype type) {
  const jit::integer_info info = jit::iinfo(type);
  return std::tuple(array_of(info.dtype), jit::asarray({std::int64_t{info.bits}, info.min}),
                    jit::asarray(info.max));
}

}  // namespace

Table creation_table() {
  using jit::detail::scalar;
  return {
      FUNCTION(asarray, jit::detail::literal, MaybeDtype),
      FUNCTION(copy, operand),
      FUNCTION(full, shape, operand, MaybeDtype),
      FUNCTION(zeros, shape, dtype),
      FUNCTION(ones, shape, dtype),
      FUNCTION(empty, shape, dtype),
      FUNCTION(full_like, operand, operand, MaybeDtype),
      FUNCTION(zeros_like, operand, MaybeDtype),
      FUNCTION(ones_like, operand, MaybeDtype),
      FUNCTION(empty_like, operand, MaybeDtype),
      FUNCTION(arange, dim, MaybeDtype),
      FUNCTION(arange, dim, dim, MaybeDtype),
      FUNCTION(arange, dim, dim, std::int64_t, MaybeDtype),
      FUNCTION(arange, scalar, MaybeDtype),
      FUNCTION(arange, scalar, scalar, MaybeDtype),
      FUNCTION(arange, scalar, scalar, scalar, MaybeDtype),
      FUNCTION(linspace, operand, operand, dim, bool, MaybeDtype, int),
      FUNCTION(logspace, operand, operand, dim, bool, double, MaybeDtype, int),
      FUNCTION(eye, dim, dim, dim, dtype),
      FUNCTION(tri, dim, dim, dim, dtype),
      FUNCTION(identity, dim, dtype),
      FUNCTION(meshgrid, Arrays, jit::grid_indexing),
      FUNCTION(indices, shape, dtype),
      FUNCTION(result_type, std::vector<typed>),
      FUNCTION(promote_types, dtype, dtype),
      FUNCTION(can_cast, typed, dtype, jit::casting),
      FUNCTION(isdtype, dtype, jit::dtype_kind),
      row<dtype>("finfo", float_limits),
      row<dtype>("iinfo", integer_limits),
  };
}

}  // namespace driver
