#include "frontend/numpy/literal.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <jit/creation.h>
#include <jit/manipulation.h>

#include "frontend/composite.h"
#include "frontend/known.h"
#include "frontend/map_op.h"
#include "frontend/numpy/any_size.h"
#include "frontend/placement.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"
#include "runtime/executable.h"

namespace jit::frontend {
namespace {

using detail::literal;

bool holds_arrays(const literal& values) {
  return values.held || std::ranges::any_of(values.list, holds_arrays);
}

bool holds_only_integers(const literal& values) {
  if (values.number) return !is_inexact(values.number->type());
  return !values.held && std::ranges::all_of(values.list, holds_only_integers);
}

void collect_leaves(const literal& values, std::vector<array>& leaves) {
  if (values.held) leaves.push_back(*values.held);
  if (values.number) leaves.push_back(Access::weak_scalar(*values.number));
  for (const literal& entry : values.list) collect_leaves(entry, leaves);
}

array stacked(const Site& site, const literal& values, dtype type) {
  if (values.number)
    return converted(site, Argument(checked_number(site, *values.number, type)), type, {});
  if (values.held) {
    const Argument x(*values.held, site);
    return converted(site, x, type, x.shape());
  }
  if (values.list.empty()) return zeros(0, type);
  std::vector<array> parts;
  for (const literal& entry : values.list) parts.push_back(stacked(site, entry, type));
  return stack(parts);
}

void collect_numbers(const literal& values, const shape& sizes, std::size_t depth,
                     std::vector<Scalar>& numbers, const Site& site) {
  if (values.number ? depth != sizes.size()
                    : depth == sizes.size() || std::ssize(values.list) != sizes[depth]) {
    site.fail<shape_error>(
        "the braces are ragged: the first entries give shape {}, and every list at one depth must "
        "be as long",
        sizes);
  }
  if (values.number) numbers.push_back(*values.number);
  for (const literal& entry : values.list) collect_numbers(entry, sizes, depth + 1, numbers, site);
}

/// An `int` is weak beside a float, as the 2 is in `{1.f, 2}`, and otherwise an int64.
dtype natural_type(const std::vector<Scalar>& numbers) {
  if (numbers.empty()) return default_float();
  dtype type = bool_;
  bool has_int = false;
  for (const Scalar& number : numbers) {
    has_int |= number.type() == int32;
    if (number.type() != int32) type = promote(type, natural_float(number.type()));
  }
  return has_int && !is_inexact(type) ? promote(type, int64) : type;
}

array of_numbers(const Site& site, const literal& values, std::optional<dtype> wanted) {
  shape sizes;
  for (const literal* level = &values; !level->number; level = level->list.data()) {
    sizes.push_back(std::ssize(level->list));
    if (level->list.empty()) break;
  }
  require_rank(sizes.size(), site);
  std::vector<Scalar> numbers;
  collect_numbers(values, sizes, 0, numbers, site);

  const dtype type = wanted ? *wanted : natural_type(numbers);
  const Tensor tensor = runtime::allocate_result(type, sizes, site);
  auto* next = static_cast<std::byte*>(tensor.data());
  for (const Scalar& number : numbers) {
    std::memcpy(next, checked_number(site, number, type).data(), itemsize(type));
    next += itemsize(type);
  }
  return placed(Access::make(tensor));
}

bool is_in_range(const Scalar& number, dtype type) {
  if (!is_floating(number.type())) return number.type() == bool_ || fits(number, type);
  const double whole = std::trunc(number.as<double>());
  const double end = std::ldexp(1.0, (8 * itemsize(type)) - (is_signed_integer(type) ? 1 : 0));
  return whole >= Scalar::lowest(type).as<double>() && whole < end;
}

}  // namespace

array array_of(const Site& site, const literal& values, std::optional<dtype> type) {
  if (!holds_arrays(values)) return of_numbers(site, values, type);
  const Composite call(site.op, values.where);
  return stacked(site, values, type ? *type : call.result_type(leaves_of(values)));
}

array integers_of(const Site& site, const literal& values) {
  return array_of(site, values, holds_only_integers(values) ? std::optional(int64) : none);
}

std::vector<array> leaves_of(const literal& values) {
  std::vector<array> leaves;
  collect_leaves(values, leaves);
  return leaves;
}

array counts_of(const Site& site, const literal& values, std::string_view what) {
  array counts = integers_of(site, values);
  if (is_inexact(counts.dtype())) {
    site.fail<dtype_error>("the {} must be integers, not {}; convert them with astype", what,
                           counts.dtype());
  }
  counts = try_known(counts, site).value_or(counts);
  if (Access::traced(counts) != nullptr) return counts;
  for (const std::int64_t count : counts.to_vector<std::int64_t>()) {
    if (count < 0) site.fail<shape_error>("the {} cannot be negative, but one is {}", what, count);
  }
  return counts;
}

std::vector<ir::Dim> sizes_in(const Site& site, const literal& values, const array& counts,
                              std::string_view what) {
  if (Access::traced(counts) == nullptr) {
    const std::vector numbers = counts.to_vector<std::int64_t>();
    return {numbers.begin(), numbers.end()};
  }
  const std::vector<array> leaves = leaves_of(values);
  const bool are_single = std::ranges::all_of(leaves, [](const array& x) { return x.ndim() == 0; });
  const array flat = counts.ravel();
  std::vector<ir::Dim> sizes;
  for (std::int64_t i = 0; i < flat.size(); ++i)
    sizes.push_back(
        size_from(site, are_single ? leaves[i] : flat[i], fmt::format("one of the {}", what)));
  return sizes;
}

dtype natural_float(dtype type) {
  if (type == complex128) return complex_dtype(default_float());
  return type == float64 ? default_float() : type;
}

Scalar checked_number(const Site& site, const Scalar& number, dtype type) {
  if (is_complex(number.type()) && !is_complex(type) && type != bool_) {
    site.fail<dtype_error>("the complex number {} does not fit in {}; pass its real part",
                           number.text(), type);
  }
  if (is_integer(type) && !is_in_range(number, type)) {
    site.fail<dtype_error>("the {} {} does not fit in {}; ask for a wider type",
                           is_integer(number.type()) ? "integer" : "number", number.text(), type);
  }
  return number.to(type);
}

}  // namespace jit::frontend

namespace jit {

using namespace frontend;

detail::unwritten detail::allocate_elements(dtype type, const shape& sizes, here where) {
  const Site site = site_of("asarray", where);
  checked_shape(sizes, site);
  const Tensor values = runtime::allocate_result(type, sizes, site);
  return {Access::make(values), values.data()};
}

void detail::throw_ragged(std::int64_t first, std::int64_t other, here where) {
  site_of("asarray", where)
      .fail<shape_error>(
          "the ranges are ragged: one has {} entries and another {}, but all at one depth must be "
          "as long",
          first, other);
}

array asarray(const detail::literal& values, std::optional<dtype> type) {
  return array_of(site_of("asarray", values.where), values, type);
}

}  // namespace jit
