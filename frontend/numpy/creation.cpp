#include <jit/creation.h>

#include <jit/manipulation.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "frontend/map_op.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using detail::literal;
using ir::Value;

bool holds_arrays(const literal& values) {
  return values.held || std::ranges::any_of(values.list, holds_arrays);
}

/// Beside arrays, a literal's numbers are weak.
void collect_arrays(const literal& values, std::vector<array>& leaves) {
  if (values.held) leaves.push_back(*values.held);
  if (values.number) leaves.push_back(Access::weak_scalar(*values.number));
  for (const literal& entry : values.list) collect_arrays(entry, leaves);
}

array stacked(const literal& values, dtype type, const array*& leaf, detail::here where) {
  if (values.held || values.number) {
    const Site site = site_of("asarray", where);
    const Argument x(*leaf++, site);
    return converted(site, x, type, x.shape());
  }
  std::vector<array> parts;
  for (const literal& entry : values.list) parts.push_back(stacked(entry, type, leaf, where));
  return stack(parts, 0, where);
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
  std::optional<dtype> type;
  bool has_int = false;
  for (const Scalar& number : numbers) {
    has_int |= number.type() == int32;
    if (number.type() != int32) type = promote(type.value_or(bool_), number.type());
  }
  if (has_int && !is_floating(type.value_or(bool_))) return promote(type.value_or(bool_), int64);
  return type.value_or(float64);
}

array of_numbers(const literal& values, std::optional<dtype> wanted, const Site& site) {
  shape sizes;
  for (const literal* level = &values; !level->number; level = level->list.data()) {
    sizes.push_back(std::ssize(level->list));
    if (level->list.empty()) break;
  }
  require_rank(sizes.size(), site);
  std::vector<Scalar> numbers;
  collect_numbers(values, sizes, 0, numbers, site);

  const dtype type = wanted.value_or(natural_type(numbers));
  const Tensor tensor = Tensor::allocate(type, sizes);
  auto* next = static_cast<std::byte*>(tensor.data());
  for (const Scalar& number : numbers) {
    if (is_integer(number.type()) && is_integer(type) && !fits(number, type)) {
      site.fail<dtype_error>("the integer {} does not fit in {}; ask for a wider type",
                             number.text(), type);
    }
    std::memcpy(next, number.to(type).data(), itemsize(type));
    next += itemsize(type);
  }
  return Access::make(tensor);
}

array filled(const Site& site, const ir::Shape& sizes, const operand& value,
             std::optional<dtype> type) {
  const Argument x(value, site);
  // A C++ float is a float32, as in `asarray`.
  const bool is_single =
      Access::array_in(value) == nullptr && Access::number_in(value).type() == float32;
  return converted(site, x, type.value_or(is_single ? float32 : x.element()), sizes);
}

array filled_like(std::string_view name, const operand& x, const operand& value,
                  std::optional<dtype> type) {
  const Site site = site_of(name, x);
  const Argument model(x, site);
  return filled(site, model.shape(), value, type.value_or(model.element()));
}

/// `x[0] + i * x[1]` in the dtype `option`. A third input is the last value, given exactly.
Value progression_body(const BodyArguments& in) {
  const Value i = in.builder.iota(in.sizes, 0);
  const Value steps = ir::convert(i, in.x[0].element());
  // The select keeps the product out of an fma. Rounded as NumPy rounds it, the middle of
  // linspace(-1, 1, 11) is exactly 0.
  const Value product = steps * spread(in, 1);
  const Value distance = ir::select(ir::equal(i, 0), steps, product);
  Value values = distance + spread(in, 0);
  if (in.x.size() == 3) {
    const Value last = broadcast_value(in.builder.dimension(in.sizes[0] - 1), in.sizes);
    values = ir::select(ir::equal(i, last), spread(in, 2), values);
  }
  return ir::convert(values, static_cast<dtype>(in.option));
}

array progression(const Site& site, std::int64_t count, std::initializer_list<Scalar> numbers,
                  dtype type) {
  const ir::Shape result = checked_shape(count, site);
  OpCall call(site, progression_body);
  call.option = static_cast<std::int64_t>(type);
  call.add_size(count);
  for (const Scalar& number : numbers) call.add_input(Argument(number), number.type());
  return call.run(result);
}

Value eye_body(const BodyArguments& in) {
  const Value row = in.builder.iota(in.sizes, 0);
  const Value above = in.builder.iota(in.sizes, 1) - row;
  return ir::convert(ir::equal(above, spread(in, 0)), static_cast<dtype>(in.option));
}

}  // namespace

array detail::copy_elements(dtype type, const void* first, std::size_t count) {
  return Access::make(Tensor::copy_of(type, count, first));
}

array asarray(const literal& values, std::optional<dtype> type) {
  const Site site = site_of("asarray", values.where);
  if (!holds_arrays(values)) return of_numbers(values, type, site);
  std::vector<array> leaves;
  collect_arrays(values, leaves);
  std::vector<Argument> arguments;
  for (const array& leaf : leaves) arguments.emplace_back(leaf, site);
  const array* next = leaves.data();
  return stacked(values, type.value_or(result_type(arguments, site)), next, values.where);
}

array full(const shape& sizes, const operand& value, std::optional<dtype> type) {
  const Site site = site_of("full", value);
  return filled(site, checked_shape(sizes, site), value, type);
}

array zeros(const shape& sizes, dtype type, detail::here where) {
  const Site site = site_of("zeros", where);
  return filled(site, checked_shape(sizes, site), 0, type);
}

array ones(const shape& sizes, dtype type, detail::here where) {
  const Site site = site_of("ones", where);
  return filled(site, checked_shape(sizes, site), 1, type);
}

array full_like(const operand& x, const operand& value, std::optional<dtype> type) {
  return filled_like("full_like", x, value, type);
}
array zeros_like(const operand& x, std::optional<dtype> type) {
  return filled_like("zeros_like", x, 0, type);
}
array ones_like(const operand& x, std::optional<dtype> type) {
  return filled_like("ones_like", x, 1, type);
}

array arange(Scalar start, Scalar stop, Scalar step, std::optional<dtype> type,
             detail::here where) {
  const Site site = site_of("arange", where);
  const bool whole =
      !is_floating(start.type()) && !is_floating(stop.type()) && !is_floating(step.type());
  const dtype computed = whole ? int64 : float64;
  // A long double holds every int64 exactly.
  const auto steps =
      whole ? (static_cast<long double>(stop.as<std::int64_t>()) - start.as<std::int64_t>()) /
                  step.as<std::int64_t>()
            : (stop.as<double>() - start.as<double>()) / step.as<double>();
  if (!std::isfinite(steps)) {
    site.fail<shape_error>(
        "there is no end to the values from {} to {} in steps of {}; use finite bounds and a step "
        "that is not 0",
        start.text(), stop.text(), step.text());
  }
  const auto count =
      Scalar(static_cast<double>(std::max(std::ceil(steps), 0.0L))).as<std::int64_t>();
  // NumPy steps by the distance between its first two values.
  if (!whole) step = (start.as<double>() + step.as<double>()) - start.as<double>();
  return progression(site, count, {start.to(computed), step.to(computed)}, type.value_or(computed));
}

array arange(Scalar start, Scalar stop, std::optional<dtype> type, detail::here where) {
  return arange(start, stop, 1, type, where);
}

array arange(Scalar stop, std::optional<dtype> type, detail::here where) {
  return arange(0, stop, 1, type, where);
}

array linspace(double start, double stop, std::int64_t count, dtype type, detail::here where) {
  const Site site = site_of("linspace", where);
  if (!is_floating(type))
    site.fail<dtype_error>("it gives floats, not {}; round the result and use astype", type);
  const double step = count > 1 ? (stop - start) / static_cast<double>(count - 1) : 0;
  return progression(site, count, {start, step, count > 1 ? stop : start}, type);
}

array eye(std::int64_t rows, std::int64_t columns, std::int64_t k, dtype type, detail::here where) {
  const Site site = site_of("eye", where);
  const ir::Shape result = checked_shape({rows, columns}, site);
  OpCall call(site, eye_body);
  call.option = static_cast<std::int64_t>(type);
  for (const ir::Dim& size : result) call.add_size(size);
  call.add_input(Argument(Scalar(k)), int64);
  return call.run(result);
}

array eye(std::int64_t rows, std::int64_t columns, dtype type, detail::here where) {
  return eye(rows, columns, 0, type, where);
}

array eye(std::int64_t size, dtype type, detail::here where) {
  return eye(size, size, 0, type, where);
}

}  // namespace jit
