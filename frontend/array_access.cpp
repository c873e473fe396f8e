#include "frontend/array_access.h"

#include <limits>

#include "frontend/recording.h"
#include "frontend/trace.h"

namespace jit::frontend {

void require_value(const array& x, const Site& site) {
  if (!Access::tensor_of(x) && Access::traced(x) == nullptr) {
    site.fail<error>(
        "this array has no value, because it was default-constructed or moved from; assign to it "
        "first");
  }
}

ir::Type type_of(const array& x, const Site& site) {
  if (const Tensor& values = Access::tensor_of(x))
    return {values.type(), ir::to_dims(values.sizes())};
  require_value(x, site);
  return Access::traced(x)->type;
}

std::vector<ir::Type> types_of(const std::vector<array>& values, const Site& site) {
  std::vector<ir::Type> types;
  for (const array& value : values) types.push_back(type_of(value, site));
  return types;
}

ir::Mask weakness_of(const std::vector<array>& values) {
  ir::Mask weak;
  for (const array& value : values) weak.push_back(Access::is_weak(value));
  return weak;
}

void set_weakness(std::span<array> values, const ir::Mask& weak) {
  for (std::size_t i = 0; i < weak.size(); ++i)
    values[i] = Access::with_weakness(std::move(values[i]), weak[i]);
}

Scalar widen(Scalar number) {
  const dtype type = number.type();
  if (type == bool_ || type == float64 || type == int64) return number;
  if (is_inexact(type)) return number.to(is_complex(type) ? complex128 : float64);
  const bool is_huge = type == uint64 && number.bits() > std::numeric_limits<std::int64_t>::max();
  return is_huge ? number : number.to(int64);
}

Argument::Argument(const array& x, const Site& site) { look_at(x, site); }

void Argument::look_at(const array& x, const Site& site) {
  held_ = &x;
  weak_ = Access::is_weak(x);
  const Tensor& values = Access::tensor_of(x);
  if (!values) {
    type_ = type_of(x, site);
    if (!Access::traced(x)->trace->is_open) throw_escaped(*Access::traced(x), site);
    return;
  }
  type_.element = values.type();
  for (const std::int64_t size : values.sizes()) type_.shape.emplace_back(size);
  if (weak_ && !is_followed(values)) {
    number_ = number_in(values);
    if (Trace* trace = Trace::current()) trace->note_constant(values);
  }
}

Argument::Argument(const operand& x, const Site& site) {
  if (const array* held = Access::array_in(x)) {
    look_at(*held, site);
    return;
  }
  number_ = widen(Access::number_in(x));
  type_.element = number_->type();
  weak_ = true;
}

array Argument::to_array() const {
  if (held_ != nullptr || !number_) return held();
  return Access::make(Tensor::copy_of(element(), {}, number_->data()), weak_);
}

}  // namespace jit::frontend
