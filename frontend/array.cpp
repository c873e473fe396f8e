#include <jit/array.h>

#include <jit/elementwise.h>
#include <jit/manipulation.h>
#include <jit/reductions.h>

#include "frontend/promotion.h"
#include "frontend/trace.h"

namespace jit {
namespace {

using namespace frontend;

/// `target = op(target, other)`, by NumPy's rules for an operator that works in place. A weak
/// scalar is like a Python number: it just takes the result.
array& update(std::string_view name, array& target, array (*op)(const operand&, const operand&),
              const operand& other) {
  const Site site = site_of(name, other);
  array result = op({target, Access::where(other)}, other);
  if (Access::is_weak(target)) return target = std::move(result);
  if (result.shape() != target.shape()) {
    site.fail<shape_error>(
        "a result of shape {} does not fit in an array of shape {}; assign it with =",
        result.shape(), target.shape());
  }
  if (!is_same_kind(result.dtype(), target.dtype())) {
    site.fail<dtype_error>(
        "a {} result does not fit in an array of {}; assign it with =, or convert it with astype",
        result.dtype(), target.dtype());
  }
  return target = result.astype(target.dtype(), Access::where(other));
}

}  // namespace

array::array(detail::scalar number) : weak_(true) {
  const Scalar wide = widen(number);
  tensor_ = Tensor::copy_of(wide.type(), {}, wide.data());
}

dtype array::dtype() const {
  return tensor_ ? tensor_.type() : type_of(*this, {"dtype", {}}).element;
}

shape array::shape() const {
  return tensor_ ? tensor_.sizes() : ir::to_sizes(type_of(*this, {"shape", {}}).shape);
}

int array::ndim() const {
  return tensor_ ? static_cast<int>(tensor_.sizes().size()) : type_of(*this, {"ndim", {}}).rank();
}

std::int64_t array::size() const {
  return tensor_ ? tensor_.count()
                 : ir::element_count(type_of(*this, {"size", {}}).shape).constant();
}

array array::reshape(const jit::shape& sizes, here where) const {
  return jit::reshape({*this, where}, sizes);
}
array array::ravel(here where) const { return jit::ravel({*this, where}); }
array array::T(here where) const { return transpose({*this, where}); }
array array::astype(jit::dtype type, here where) const { return jit::astype({*this, where}, type); }

#define JIT_REDUCTION_METHOD(name)                                            \
  array array::name(const axes& along, reduced_axes keep, here where) const { \
    return jit::name({*this, where}, along, keep);                            \
  }
JIT_REDUCTION_METHOD(sum)
JIT_REDUCTION_METHOD(prod)
JIT_REDUCTION_METHOD(mean)
JIT_REDUCTION_METHOD(var)
JIT_REDUCTION_METHOD(std)
JIT_REDUCTION_METHOD(max)
JIT_REDUCTION_METHOD(min)
JIT_REDUCTION_METHOD(argmax)
JIT_REDUCTION_METHOD(argmin)
JIT_REDUCTION_METHOD(all)
JIT_REDUCTION_METHOD(any)
#undef JIT_REDUCTION_METHOD

array& array::operator+=(const operand& other) & { return update("+=", *this, add, other); }
array& array::operator-=(const operand& other) & { return update("-=", *this, subtract, other); }
array& array::operator*=(const operand& other) & { return update("*=", *this, multiply, other); }
array& array::operator/=(const operand& other) & { return update("/=", *this, divide, other); }
array& array::operator%=(const operand& other) & { return update("%=", *this, remainder, other); }
array& array::operator&=(const operand& other) & { return update("&=", *this, bitwise_and, other); }
array& array::operator|=(const operand& other) & { return update("|=", *this, bitwise_or, other); }
array& array::operator^=(const operand& other) & { return update("^=", *this, bitwise_xor, other); }
array& array::operator<<=(const operand& other) & {
  return update("<<=", *this, left_shift, other);
}
array& array::operator>>=(const operand& other) & {
  return update(">>=", *this, right_shift, other);
}

const detail::tensor& array::concrete(const char* op, here where) const {
  const Site site{op, where};
  if (traced_ && traced_->trace->is_open) {
    site.fail<trace_error>(
        "{} has no value to read while it is traced; choose with jit::where, return it from the "
        "function, or pass it as a plain C++ argument",
        origin_of(*traced_));
  }
  return concrete_elements(*this, site);
}

detail::scalar array::only_element(here where) const {
  const Tensor& values = concrete("item", where);
  if (values.count() != 1) {
    Site{"item", where}.fail<shape_error>(
        "an array of shape {} is not one number; index or reduce it first, or use to_vector",
        values.sizes());
  }
  return Scalar::load(values.type(), values.data());
}

const void* array::elements_as(jit::dtype type, here where) const {
  const Tensor& values = concrete("span", where);
  if (values.type() != type) {
    Site{"span", where}.fail<dtype_error>("the array holds {}, not {}; to_vector converts",
                                          values.type(), type);
  }
  return values.data();
}

}  // namespace jit
