// `x(...)`. Integers and slices are taken first, as one window; integer arrays then gather from it.
#include <jit/indexing.h>

#include <algorithm>
#include <array>

#include "frontend/shapes.h"
#include "frontend/window.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Axes;
using ir::Dim;
using ir::Shape;
using ir::Value;

constexpr std::string_view out_of_bounds = "index {} is out of bounds for axis {} with size {}";

/// Checks an index array against an axis, and counts negative indices from its end.
Value checked_index(Value index, const Dim& axis, const Dim& size) {
  const auto beside = [&](const Dim& number) {
    return broadcast_value(index.builder().dimension(number), index.shape());
  };
  if (index.element() == uint64)
    index = ir::apply(ir::Op::minimum, index, ir::full_like(index, Scalar::highest(int64)));
  const Value i = ir::convert(index, int64);
  const Value n = beside(size);
  const Value below = ir::less(i, n);
  ir::check(below & ir::less_equal(-n, i), std::array{i, beside(axis), n},
            {ir::Failure::Kind::index, "index", std::string(out_of_bounds)});
  return is_signed_integer(index.element()) ? ir::select(ir::less(i, 0), i + n, i) : i;
}

/// The inputs are the array and its indices, for `axes`. `sizes` holds the number that the user
/// knows each of those axes by, and last the indices' common shape, which goes to axis `option`.
Value gather_body(const BodyArguments& in) {
  const Value x = in.x[0];
  const std::size_t count = in.axes.size();
  const Shape common = ir::drop_front(in.sizes, count + x.rank());
  ir::Values indices;
  for (std::size_t i = 0; i < count; ++i) {
    indices.push_back(
        broadcast_value(checked_index(in.x[i + 1], in.sizes[i], x.shape()[in.axes[i]]), common));
  }
  const Value picked =
      ir::gather(ir::transpose(x, ir::join(in.axes, ir::other_axes(in.axes, x.rank()))), indices);
  const int rank = static_cast<int>(common.size());
  const int before = rank + static_cast<int>(in.option);
  return ir::transpose(picked,
                       ir::join(ir::join(ir::axis_range(rank, before), ir::axis_range(0, rank)),
                                ir::axis_range(before, picked.rank())));
}

class Selection {
 public:
  Selection(const Site& site, const array& x, std::span<const index> expression)
      : site_(site), x_(x, site) {
    const auto count = [&]<class T>(std::type_identity<T>) {
      return static_cast<int>(std::ranges::count_if(
          expression, [](const auto& entry) { return std::holds_alternative<T>(entry); }));
    };
    const int ellipses = count(std::type_identity<ellipsis_t>());
    const int used =
        static_cast<int>(expression.size()) - ellipses - count(std::type_identity<newaxis_t>());
    if (ellipses > 1) site.fail<index_error>("an index can have only one ellipsis");
    if (used > x_.rank()) {
      site.fail<index_error>("{} indices are too many for an array of shape {}", used,
                             to_string(x_.shape()));
    }
    left_over_ = x_.rank() - used;
    for (const jit::index& entry : expression) {
      std::visit([&](const auto& which) { add(which); },
                 static_cast<const jit::index::variant&>(entry));
    }
    if (ellipses == 0) add(ellipsis);
  }

  [[nodiscard]] array result() const {
    array window = sliced(site_, x_, window_, kept_);
    return indices_.empty() ? window : gather({window, site_});
  }

 private:
  [[nodiscard]] int axis() const { return static_cast<int>(window_.shape.size()); }
  [[nodiscard]] std::int64_t size() const { return x_.shape()[axis()].constant(); }

  void take(std::int64_t start, std::int64_t count, std::int64_t step) {
    window_.shape.push_back(count);
    window_.starts.push_back(count > 0 ? start : 0);
    window_.steps.push_back(count > 1 ? step : 1);
  }

  /// Beside an index array an integer counts as one too. The indices' shape takes their place if
  /// they are all neighbours, and otherwise goes first.
  void note_picking(bool picks) {
    if (picks && !was_picking_) place_ = place_ ? 0 : static_cast<int>(kept_.size());
    was_picking_ = picks;
  }

  void add(std::int64_t position) {
    if (position < -size() || position >= size())
      site_.fail<index_error>(out_of_bounds, position, axis(), size());
    note_picking(true);
    take(position < 0 ? position + size() : position, 1, 1);
  }

  void add(const slice& range) {
    if (range.step == 0) site_.fail<index_error>("a slice's step cannot be zero");
    note_picking(false);
    const std::int64_t n = size();
    const std::int64_t step = std::clamp(range.step, -n - 1, n + 1);
    const std::int64_t low = step > 0 ? 0 : -1;
    const std::int64_t high = step > 0 ? n : n - 1;
    const auto resolve = [&](const slice::bound& bound, std::int64_t open) {
      return bound ? std::clamp(*bound < 0 ? *bound + n : *bound, low, high) : open;
    };
    const std::int64_t start = resolve(range.start, step > 0 ? low : high);
    const std::int64_t distance =
        (resolve(range.stop, step > 0 ? high : low) - start) * (step > 0 ? 1 : -1);
    take(start, distance > 0 ? ((distance - 1) / std::abs(step)) + 1 : 0, step);
    kept_.push_back(window_.shape.back());
  }

  void add(newaxis_t) {
    note_picking(false);
    kept_.push_back(1);
  }

  void add(ellipsis_t) {
    note_picking(false);
    for (int i = 0; i < left_over_; ++i) add(slice());
  }

  void add(const array& positions) {
    const Argument& index = indices_.emplace_back(positions, site_);
    if (!is_integer(index.element())) {
      site_.fail<index_error>(
          "an index array must hold integers, not {}; {}", index.element(),
          index.element() == bool_ ? "to apply a mask, use where" : "convert it with astype");
    }
    if (size() == 0 && ir::element_count(index.shape()) != 0) {
      site_.fail<index_error>("every index is out of bounds for axis {} with size 0", axis());
    }
    note_picking(true);
    indexed_.push_back(static_cast<int>(kept_.size()));
    user_axes_.push_back(axis());
    kept_.push_back(size());
    take(0, size(), 1);
  }

  [[nodiscard]] Shape common_index_shape() const {
    Shape common;
    for (const Argument& index : indices_) {
      std::optional<Shape> wider = common_shape(common, index.shape());
      if (!wider) {
        site_.fail<index_error>("index arrays of shapes {} and {} do not broadcast",
                                to_string(common), to_string(index.shape()));
      }
      common = std::move(*wider);
    }
    return common;
  }

  [[nodiscard]] array gather(const Argument& source) const {
    const Shape common = common_index_shape();
    const int place = place_.value_or(0);
    const Shape rest = ir::pick(kept_, ir::other_axes(indexed_, source.rank()));
    const Shape result = ir::join(ir::join(ir::drop_back(rest, rest.size() - place), common),
                                  ir::drop_front(rest, place));

    OpCall call(site_, gather_body);
    for (const int axis : user_axes_) call.add_size(axis);
    View view;
    bool merges = false;  // eagerly, neighbouring axes that are not indexed become one
    Shape sizes;
    for (int axis = 0; axis < source.rank(); ++axis) {
      const bool is_indexed = ir::contains(indexed_, axis);
      if (merges && !is_indexed && axis != place) {
        sizes.back() = sizes.back() * kept_[axis];
        continue;
      }
      if (is_indexed) call.axes.push_back(static_cast<int>(sizes.size()));
      if (axis < place) ++call.option;
      sizes.push_back(kept_[axis]);
      merges = call.is_eager() && !is_indexed;
    }
    for (const Dim& size : sizes) view.push_back(call.add_size(size));
    call.add_input(source, source.element(), std::move(view));

    std::vector<const Shape*> shapes;
    for (const Argument& index : indices_) shapes.push_back(&index.shape());
    const auto views = add_broadcast_sizes(call, common, shapes);
    for (std::size_t i = 0; i < indices_.size(); ++i)
      call.add_input(indices_[i], indices_[i].element(), views[i]);
    return call.run(result);
  }

  const Site& site_;
  Argument x_;
  int left_over_ = 0;
  ir::Window window_;
  Shape kept_;  ///< the window's shape, with new axes and without those that an integer picks from
  std::vector<Argument> indices_;
  Axes indexed_;    ///< of `kept_`
  Axes user_axes_;  ///< the same axes, of `x_`
  std::optional<int> place_;
  bool was_picking_ = false;
};

}  // namespace

array array::select(const detail::subscript& at) const {
  const Site site = site_of("index", at.where);
  return Selection(site, *this, at.entries).result();
}

selection::selection(array& target, detail::subscript& origin) : array(target.select(origin)) {}

}  // namespace jit
