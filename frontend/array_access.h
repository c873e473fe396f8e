#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <jit/array.h>

#include "compiler/ir/graph.h"
#include "frontend/settings.h"

namespace jit::frontend {

using ir::Scalar;
using ir::Tensor;
using runtime::Site;

struct TraceState;

}  // namespace jit::frontend

namespace jit::detail {

/// An array that is a node of a trace. It keeps its type after the trace ends, for error messages.
struct traced_value {
  std::shared_ptr<frontend::TraceState> trace;
  ir::NodeId node;
  ir::Type type;
  ir::Location location;
};

/// The front end's view of the inside of an array.
struct array_access {
  static const tensor& tensor_of(const array& x) { return x.tensor_; }
  static const traced_value* traced(const array& x) { return x.traced_.get(); }
  static bool is_weak(const array& x) { return x.weak_; }

  /// Only an array of rank 0 can be weak.
  static array make(tensor values, bool weak = false) {
    array x;
    hold(x, std::move(values), weak);
    return x;
  }

  /// The same in place, for an array that has no value yet.
  static void hold(array& x, tensor values, bool weak) {
    x.weak_ = weak && values.sizes().empty();
    x.tensor_ = std::move(values);
  }

  static array make(traced_value value, bool weak) {
    array x;
    x.weak_ = weak && value.type.shape.empty();
    x.traced_ = std::make_shared<const traced_value>(std::move(value));
    return x;
  }

  static array weak_scalar(scalar number) { return array(number); }

  static array with_weakness(array x, bool weak) {
    x.weak_ = weak && x.ndim() == 0;
    return x;
  }

  static const array* array_in(const operand& x) { return x.array_; }
  static scalar number_in(const operand& x) { return x.number_; }
  static here where(const operand& x) { return x.where_; }
};

}  // namespace jit::detail

namespace jit::frontend {

using Access = detail::array_access;

/// The user's call that an operation is part of.
inline Site site_of(std::string_view op, detail::here where) {
  return settings.outer_call != nullptr ? *settings.outer_call : Site{op, where};
}
inline Site site_of(std::string_view op, const operand& x) { return site_of(op, Access::where(x)); }

/// Throws unless `x` has been given a value.
void require_value(const array& x, const Site& site);

ir::Type type_of(const array& x, const Site& site);
std::vector<ir::Type> types_of(const std::vector<array>& values, const Site& site);
ir::Mask weakness_of(const std::vector<array>& values);

/// Makes each of the first of `values` weak or not, as `weak` says.
void set_weakness(std::span<array> values, const ir::Mask& weak);

/// The dtype that a C++ number has on its own: bool, int64, float64 or complex128, or uint64 if it
/// must.
Scalar widen(Scalar number);

/// The first element, from whichever device has it.
inline Scalar number_in(const Tensor& values) {
  return values.place().is_gpu() ? number_in(values.on(cpu()))
                                 : Scalar::load(values.type(), values.data());
}

/// An operand, looked at once.
class Argument {
 public:
  Argument() = default;
  Argument(const array& x, const Site& site);
  Argument(const operand& x, const Site& site);
  /// A number that is not weak.
  explicit Argument(Scalar number) : number_(number), type_{number.type(), {}} {}

  [[nodiscard]] dtype element() const { return type_.element; }
  [[nodiscard]] const ir::Shape& shape() const { return type_.shape; }
  [[nodiscard]] int rank() const { return type_.rank(); }
  [[nodiscard]] bool is_weak() const { return weak_; }
  /// The value of a C++ number, or of a weak array that is neither traced nor on a tape.
  [[nodiscard]] const std::optional<Scalar>& number() const { return number_; }
  /// The array, if `number` is empty.
  [[nodiscard]] const array& held() const { return *held_; }
  [[nodiscard]] array to_array() const;

 private:
  void look_at(const array& x, const Site& site);

  const array* held_ = nullptr;
  std::optional<Scalar> number_;
  ir::Type type_{};
  bool weak_ = false;
};

}  // namespace jit::frontend
