#include "frontend/indexing/writing.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <jit/creation.h>
#include <jit/elementwise.h>
#include <jit/manipulation.h>
#include <jit/sorting.h>

#include "frontend/composite.h"
#include "frontend/indexing/reading.h"
#include "frontend/indexing/scatter.h"
#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/doubling.h"
#include "frontend/placement.h"
#include "frontend/recording.h"
#include "frontend/shapes.h"
#include "frontend/trace.h"
#include "frontend/window.h"
#include "runtime/copy.h"

namespace jit::frontend {
namespace {

using ir::Op;
using ir::Shape;

constexpr std::string_view unsuited_values =
    "values of shape {} do not broadcast to the selection, of shape {}";

/// A Python number that is assigned must fit, once it has lost its fraction.
Scalar assigned_number(const Site& site, Scalar number, dtype type) {
  if (type == bool_) return number.to(type);
  bool is_lost = is_complex(number.type()) && !is_complex(type);
  if (is_integer(type) && is_floating(number.type())) {
    const double whole = std::trunc(number.as<double>());
    is_lost = std::isnan(whole) || whole < Scalar::lowest(type).as<double>() ||
              whole >= Scalar::highest(type).as<double>() + 1;
  } else if (is_integer(type) && is_integer(number.type())) {
    is_lost = !fits(number, type);
  }
  if (is_lost) {
    site.fail<dtype_error>(
        "the number {} does not fit in {}; convert the array to a wider type first", number.text(),
        type);
  }
  return number.to(type);
}

/// The same for a float that is traced. `option` is the integer dtype.
ir::Value checked_truncation(const BodyArguments& in) {
  const auto type = static_cast<dtype>(in.option);
  const ir::Value whole = ir::apply(Op::trunc, in.x[0]);
  const ir::Value is_below = ir::less(whole, Scalar::highest(type).as<double>() + 1);
  ir::check(
      is_below & ir::less_equal(Scalar::lowest(type).as<double>(), whole), {},
      {ir::Failure::Kind::dtype, "assignment",
       fmt::format("a float does not fit in {}; convert the array to a wider type first", type)});
  return ir::convert(whole, type);
}

bool write_one_element(const Site& site, const array& x, IndexEntries entries, const array& value) {
  const Tensor& target = Access::tensor_of(x);
  const Tensor& source = Access::tensor_of(value);
  void* element = element_at(target, entries);
  if (element == nullptr || !source || !source.sizes().empty() || !target.is_unique() ||
      Access::is_weak(x) || is_recorded(source))
    return false;
  const Scalar given = number_in(source);
  const Scalar number = Access::is_weak(value) ? assigned_number(site, given, target.type())
                                               : given.to(target.type());
  std::memcpy(element, number.data(), itemsize(target.type()));
  return true;
}

bool is_integer_entry(const jit::index& entry) {
  const auto* held = std::get_if<array>(&entry);
  return std::holds_alternative<std::int64_t>(entry) || (held != nullptr && held->dtype() != bool_);
}

/// The shape without the axes of size 1 that lead it.
Shape without_leading_ones(const Shape& shape) {
  return {std::ranges::find_if(shape, [](const ir::Dim& size) { return size != 1; }), shape.end()};
}

/// `values`, with each size that does not stretch written as `selected` has it.
array fitted_to(const Site& site, const array& values, const Shape& selected) {
  if (Trace::current() == nullptr) return values;
  const Shape given = type_of(values, site).shape;
  const std::size_t extra = given.size() - std::min(given.size(), selected.size());
  Shape shape = ir::drop_front(given, extra);
  if (!broadcasts_to(shape, selected)) return values;
  require_sizes(site, same(ir::take_front(given, extra), Shape(extra, 1)), unsuited_values, given,
                selected);
  const array essential = reshaped(site, {values, site}, shape);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] != 1) shape[i] = selected[selected.size() - shape.size() + i];
  }
  return with_shape(site, essential, shape);
}

/// The shape of `values` with the rank of `selected`, to which it must broadcast.
Shape aligned_shape(const Site& site, const array& values, const Shape& selected) {
  const Shape given = type_of(values, site).shape;
  const Shape essential = without_leading_ones(given);
  if (!broadcasts_to(essential, selected)) {
    site.fail<shape_error>(unsuited_values, given, selected);
  }
  return ir::join(Shape(selected.size() - essential.size(), 1), essential);
}

array combined(const Site& site, Op combiner, const array& a, const array& b) {
  const auto body = [](const BodyArguments& in) {
    const ir::Value first = spread(in, 0);
    return ir::apply(static_cast<Op>(in.option), first, spread(in, 1));
  };
  return map_op(site, body, static_cast<std::int64_t>(combiner),
                {{{a, site}, a.dtype()}, {{b, site}, a.dtype()}});
}

/// A complex product or extreme, whose parts cannot be scattered one at a time. The updates are
/// sorted by place, each takes in those before it in its place, and the last of them stands.
array combined_in_runs(const Site& site, const array& x, IndexEntries entries, const array& values,
                       Op combiner, bounds mode) {
  const Composite call(site);
  const dim count = element_count(x);
  const array selected = read(site, arange(count).reshape(x.shape()), entries, mode, array(count));
  const array order = argsort(selected.ravel());
  const array places = selected.ravel()(order);
  array runs = broadcast_to(values, selected.shape()).ravel()(order);
  const dim length = runs.dim(0);
  if (length.is_symbolic()) {
    OpCall in_a_loop(site, totals_by_doubling);
    in_a_loop.option = static_cast<std::int64_t>(combiner);
    in_a_loop.add_input({runs, site}, runs.dtype());
    in_a_loop.add_input({places, site}, int64);
    runs = in_a_loop.run({to_dim(length)});
  }
  for (std::int64_t distance = 1; !length.is_symbolic() && distance < length; distance *= 2) {
    const slice earlier(-distance);
    const slice later(distance, none);
    runs(later) = where(places(earlier) == places(later),
                        combined(site, combiner, runs(earlier), runs(later)), runs(later));
  }
  const indexed targets = x.ravel().at(places);
  return targets.set(combined(site, combiner, targets.get(bounds::clip), runs), bounds::fill)
      .reshape(x.shape());
}

/// A write that picks no element twice, and uses no index array of the source's.
array written_in_window(const Site& site, const array& x, const IndexPlan& plan, array values,
                        const Shape& aligned, std::optional<Op> combiner) {
  if (combiner) {
    const array old = sliced(site, {x, site}, plan.window, plan.result);
    values = combined(site, *combiner, old, reshaped(site, {values, site}, aligned));
  }
  // The selection and the window have the same axes longer than 1, in the same order.
  Shape in_window = plan.window.shape;
  std::size_t next = 0;
  for (ir::Dim& size : in_window) {
    if (size == 1) continue;
    while (plan.result[next] == 1) ++next;
    if (!combiner) size = aligned[next];
    ++next;
  }
  return with_window(site, x, plan.window, values, in_window);
}

/// The same, beside masks of rank 0 that are not known to be true.
array written_if_picked(const Site& site, const array& x, IndexPlan plan, const array& values,
                        Shape aligned, std::optional<Op> combiner) {
  const ir::Dim picked = std::exchange(plan.result[plan.place], 1);
  const array one = lengthened(site, reshaped(site, {values, site}, aligned), plan.place);
  aligned[plan.place] = 1;
  const array written = written_in_window(site, x, plan, one, aligned, combiner);
  const Composite call(site);
  return where(truth_of(site, at_most(1, picked)), written, x);
}

}  // namespace

array as_assigned(const Site& site, const array& values, dtype type) {
  const Argument given(values, site);
  if (const std::optional<Scalar>& number = given.number())
    return Argument(assigned_number(site, *number, type)).to_array();
  if (given.is_weak() && is_complex(given.element()) && !is_complex(type) && type != bool_) {
    site.fail<dtype_error>("a complex number does not fit in {}; take its real part first", type);
  }
  if (given.is_weak() && is_floating(given.element()) && is_integer(type)) {
    return Access::with_weakness(
        map_op(site, checked_truncation, static_cast<std::int64_t>(type), {{given, float64}}),
        false);
  }
  return converted(site, given, type, given.shape());
}

bool write_by_where(const Site& site, array& x, IndexEntries entries, const array& values,
                    const std::function<array(array, const array&)>& replace) {
  const auto has_shape = [](const jit::index& entry) {
    const auto* held = std::get_if<array>(&entry);
    return held != nullptr && (held->ndim() > 0 || held->dtype() == bool_);
  };
  const auto found = std::ranges::find_if(entries, has_shape);
  if (std::ranges::count_if(entries, has_shape) != 1 || mask_in(*found) == nullptr) return false;
  const array& mask = *mask_in(*found);
  const std::size_t position = found - entries.begin();
  const Shape shape = type_of(x, site).shape;
  int axis = first_axis_of(site, shape, entries, position);
  check_mask(site, mask, shape, axis);

  // The same expression with whole axes for the mask, and where those are in what it selects.
  std::vector<jit::index> around(entries.begin(), found);
  around.insert(around.end(), mask.ndim(), slice());
  around.insert(around.end(), found + 1, entries.end());
  for (const jit::index& entry : entries.first(position)) {
    axis += (std::holds_alternative<newaxis_t>(entry) ? 1 : 0) - (is_integer_entry(entry) ? 1 : 0);
  }
  const array old = read(site, x, around);
  const Shape rest = ir::drop_front(type_of(old, site).shape, axis + mask.ndim());
  // Beside an integer the mask's axis may move to the front, so only one value is sure to line up.
  const Shape essential = without_leading_ones(type_of(values, site).shape);
  const std::size_t most_axes = std::ranges::any_of(entries, is_integer_entry) ? 0 : rest.size();
  if (essential.size() > most_axes || ir::element_count(type_of(mask, site).shape) == 0)
    return false;

  const array aligned = fitted_to(site, reshaped(site, {values, site}, essential), rest);
  aligned_shape(site, aligned, rest);
  const array picks =
      reshaped(site, {mask, site}, ir::join(type_of(mask, site).shape, Shape(rest.size(), 1)));
  const array replaced = replace(old, aligned);
  const Composite call(site);
  array result = with_shape(site, where(picks, replaced, old), type_of(old, site).shape);
  if (entries.size() == 1) {
    x = std::move(result);
  } else {
    write(site, x, around, std::move(result));
  }
  return true;
}

void write(const Site& site, array& x, IndexEntries entries, array values,
           std::optional<Op> combiner, bounds mode) {
  if (!combiner && write_one_element(site, x, entries, values)) return;
  const ir::Type type = type_of(x, site);
  Placement placement(site);
  placement.add(x);
  placement.add(values);
  values = as_assigned(site, values, type.element);

  // A mask that is as large as the array costs one pass however it is used.
  const array* lone = entries.size() == 1 ? mask_in(entries[0]) : nullptr;
  const auto replace = [&](const array& old, const array& given) {
    return combiner ? combined(site, *combiner, old, given) : given;
  };
  const bool is_dense = lone != nullptr && ir::element_count(type_of(*lone, site).shape) ==
                                               ir::element_count(type.shape);
  if ((is_dense || unknown_mask(entries, site) != nullptr) &&
      write_by_where(site, x, entries, values, replace)) {
    return;
  }

  const IndexPlan plan = plan_index(site, type.shape, entries, mode);
  values = fitted_to(site, values, plan.result);
  const Shape aligned = aligned_shape(site, values, plan.result);
  if (ir::element_count(plan.result) == 0) {
    if (!plan.indices.empty()) read(site, x, entries, mode);  // which checks them
    return;
  }

  // Values that are a part of `x` are copied, so that `x` need not be.
  if (const Tensor& part = Access::tensor_of(values);
      part && Access::tensor_of(x) && part.has_same_owner(Access::tensor_of(x)) &&
      part.count() < x.size() && Trace::current() == nullptr) {
    values = Access::make(noted_as_part(runtime::copied(part, site), part, 0));
  }
  const auto is_of_source = [&](int axis) { return plan.source_axes[axis] != IndexPlan::new_axis; };
  if (std::ranges::none_of(plan.indexed, is_of_source)) {
    x = ir::is_constant(plan.common)
            ? written_in_window(site, x, plan, std::move(values), aligned, combiner)
            : written_if_picked(site, x, plan, values, aligned, combiner);
  } else if (is_complex(type.element) && combiner && combiner != Op::add) {
    x = combined_in_runs(site, x, entries, reshaped(site, {values, site}, aligned), *combiner,
                         mode);
  } else {
    x = scattered(site, x, plan, values, aligned, combiner, mode);
  }
}

void combine(const Site& site, array& x, IndexEntries entries, const operand& values, Op combiner,
             bounds mode) {
  const std::array both{Argument(x, site), Argument(values, site)};
  const dtype type = both[0].element();
  if (const dtype common = result_type(both, site); !is_same_kind(common, type)) {
    site.fail<dtype_error>(
        "a {} result does not fit in an array of {}; convert one of them with astype", common,
        type);
  }
  if (type == bool_ && combiner == Op::add) combiner = Op::maximum;
  if (type == bool_ && combiner == Op::multiply) combiner = Op::minimum;
  array given = both[1].to_array();
  Placement placement(site);
  placement.add(x);
  placement.add(given);
  const Composite call(site);
  const bool is_extreme = combiner == Op::maximum || combiner == Op::minimum;
  if (is_extreme && is_integer(type) && !both[1].is_weak() && !holds_exactly(type, given.dtype())) {
    const array highest = Access::weak_scalar(Scalar::highest(type));
    given = clip(given, Access::weak_scalar(Scalar::lowest(type)), highest);  // or it would wrap
  }
  if (combiner == Op::subtract) {
    given = -as_assigned(site, given,
                         is_half(type) && !both[1].is_weak() ? promote(type, given.dtype()) : type);
    combiner = Op::add;
  }
  if (is_half(type) && !both[1].is_weak() &&
      given.dtype() != type) {  // the values may not fit in it
    array wide = x.astype(promote(float32, given.dtype()));
    write(site, wide, entries, std::move(given), combiner, mode);
    x = wide.astype(type);
    return;
  }
  write(site, x, entries, std::move(given), combiner, mode);
}

}  // namespace jit::frontend
