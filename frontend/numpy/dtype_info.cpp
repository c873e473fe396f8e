#include <jit/dtype_info.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "frontend/promotion.h"

namespace jit {
namespace {

using namespace frontend;

Argument argument_of(const detail::typed& given, const Site& site) {
  if (const auto* x = std::get_if<array>(&given.value)) return {*x, site};
  return Argument(Scalar(0).to(std::get<dtype>(given.value)));
}

bool is_of_kind(dtype type, dtype_kind kind) {
  switch (kind) {
    case dtype_kind::bool_: return type == bool_;
    case dtype_kind::signed_integer: return is_signed_integer(type);
    case dtype_kind::unsigned_integer: return is_unsigned_integer(type);
    case dtype_kind::integral: return is_integer(type);
    case dtype_kind::real_floating: return is_floating(type);
    case dtype_kind::complex_floating: return is_complex(type);
    case dtype_kind::numeric: break;
  }
  return type != bool_;
}

int exponent_bits(dtype type) {
  if (type == float16) return 5;
  return type == float64 ? 11 : 8;
}

}  // namespace

dtype result_type(std::span<const detail::typed> operands, detail::here where) {
  const Site site = site_of("result_type", where);
  if (operands.empty()) site.fail<dtype_error>("there is nothing to promote; pass at least one");
  std::vector<Argument> arguments;
  for (const detail::typed& given : operands) arguments.push_back(argument_of(given, site));
  return frontend::result_type(arguments, site);
}

dtype promote_types(dtype a, dtype b, detail::here where) {
  return promote(a, b, site_of("promote_types", where));
}

bool can_cast(const detail::typed& from, dtype to, casting rule) {
  const Site site = site_of("can_cast", from.where);
  const Argument source = argument_of(from, site);
  if (source.is_weak())
    site.fail<dtype_error>("a plain number has no dtype of its own; pass a dtype or an array");
  const dtype type = source.element();
  if (rule == casting::unsafe || type == to) return true;
  if (rule == casting::same_kind) return is_same_kind(type, to);
  return rule == casting::safe && promote(type, to) == to;
}

bool isdtype(dtype type, std::variant<dtype, dtype_kind> kind) {
  const auto* family = std::get_if<dtype_kind>(&kind);
  return family != nullptr ? is_of_kind(type, *family) : type == std::get<dtype>(kind);
}

bool isdtype(dtype type, std::initializer_list<std::variant<dtype, dtype_kind>> kinds) {
  return std::ranges::any_of(kinds, [&](const auto& kind) { return isdtype(type, kind); });
}

float_info finfo(const detail::typed& type) {
  const Site site = site_of("finfo", type.where);
  const dtype real = real_dtype(argument_of(type, site).element());
  if (!is_floating(real))
    site.fail<dtype_error>("{} is not a floating-point type; for an integer, use iinfo", real);
  const int bits = 8 * itemsize(real);
  const int exponent = exponent_bits(real);
  const int fraction = bits - exponent - 1;
  const int bias = (1 << (exponent - 1)) - 1;
  const double eps = std::ldexp(1.0, -fraction);
  const double largest = std::ldexp(2 - eps, bias);
  const double normal = std::ldexp(1.0, 1 - bias);
  return {.dtype = real,
          .bits = bits,
          .nexp = exponent,
          .nmant = fraction,
          .precision = static_cast<int>(-std::log10(eps)),
          .eps = eps,
          .epsneg = eps / 2,
          .max = largest,
          .min = -largest,
          .smallest_normal = normal,
          .smallest_subnormal = normal * eps,
          .tiny = normal};
}

integer_info iinfo(const detail::typed& type) {
  const Site site = site_of("iinfo", type.where);
  const dtype integer = argument_of(type, site).element();
  if (!is_integer(integer))
    site.fail<dtype_error>("{} is not an integer type; for a float, use finfo", integer);
  return {integer, 8 * itemsize(integer), Scalar::lowest(integer).as<std::int64_t>(),
          Scalar::highest(integer).as<std::uint64_t>()};
}

}  // namespace jit
