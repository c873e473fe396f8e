// Running a body along some axes of an array, and what such bodies have in common.
#pragma once

#include <optional>
#include <string_view>

#include "frontend/op_call.h"

namespace jit::frontend {

/// Whether NaNs are elements like any other, or gaps in the data.
enum class Nans : bool { counted, skipped };

/// The dtypes of an op along axes.
struct Dtypes {
  dtype reads;  ///< the elements are converted to this first
  dtype gives;
};

/// The body's input is the array, with 16-bit floats widened to float32, and its `axes` are those
/// to work along.
class AlongAxes {
 public:
  AlongAxes(const Site& site, Argument x, const axes& along);
  AlongAxes(std::string_view name, const operand& x, const axes& along);

  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] const Argument& input() const { return x_; }
  [[nodiscard]] dtype element() const { return x_.element(); }
  /// How many elements go into each of the result's.
  [[nodiscard]] ir::Dim length() const;
  [[nodiscard]] bool is_along_last_axis() const { return axes_ == ir::Axes{x_.rank() - 1}; }
  [[nodiscard]] ir::Shape reduced_shape(reduced_axes keep) const;

  /// Refuses empty axes, for a reduction that has no identity.
  void require_elements() const;

  /// Runs a body that reduces the axes. A `parameter` is its second input.
  [[nodiscard]] array reduce(Body body, Dtypes types, reduced_axes keep, std::int64_t option = 0,
                             std::optional<Scalar> parameter = none) const;
  /// Runs a body that keeps the shape.
  [[nodiscard]] array normalize(Body body, dtype type) const;

  /// The array as a matrix, with a row for each element of a reduction's result.
  [[nodiscard]] array as_rows() const;

 private:
  [[nodiscard]] array run(OpCall& call, Dtypes types, const ir::Shape& result,
                          std::optional<Scalar> parameter) const;

  Site site_;
  Argument x_;
  ir::Axes axes_;
};

/// Runs a body that works along one axis, `axes[0]`, and leaves it with `length` elements.
array along_axis(const Site& site, Body body, const array& x, int axis, const ir::Dim& length,
                 std::int64_t option = 0);

/// An array and one of its axes. No axis stands for the only one of the flattened array.
struct Lanes {
  Lanes(const Site& site, const Argument& given, std::optional<int> along);

  array x;
  int axis;
  ir::Dim length;
};

/// What sums and products are in by default: integers and bools widen to 64 bits.
dtype as_total(dtype type);

/// A reduced value, repeated along the axes that it was reduced over.
ir::Value spread_back(ir::Value reduced, const BodyArguments& in);

/// A size, as an int64 array of this shape.
ir::Value spread_size(ir::Builder& builder, const ir::Dim& size, const ir::Shape& shape);

ir::Value is_nan(ir::Value x);
/// `x` with `filler` for each NaN. Those take no part in a gradient.
ir::Value replace_nans(ir::Value x, Scalar filler);
array replace_nans(const Site& site, const Argument& x, Scalar filler);

}  // namespace jit::frontend
