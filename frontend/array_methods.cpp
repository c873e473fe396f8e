// The members of `array` that stand for free functions.
#include <jit/creation.h>
#include <jit/cumulative.h>
#include <jit/elementwise.h>
#include <jit/manipulation.h>
#include <jit/matrices.h>
#include <jit/products.h>
#include <jit/reductions.h>
#include <jit/sorting.h>

namespace jit {

array array::T(here where) const { return jit::transpose({*this, where}); }
array array::mT(here where) const { return matrix_transpose({*this, where}); }
std::vector<array> array::nonzero(here where) const { return jit::nonzero({*this, where}); }

array array::flatten(here where) const {
  return tensor_ && tensor_.is_adopted() ? copy(where).ravel(where) : ravel(where);
}

array array::clip(const std::optional<array>& low, const std::optional<array>& high,
                  here where) const {
  return jit::clip({*this, where}, low, high);
}

array array::reshape(const jit::shape& sizes, here where) const {
  return jit::reshape({*this, where}, sizes);
}
array array::astype(jit::dtype type, here where) const { return jit::astype({*this, where}, type); }
array array::ravel(here where) const { return jit::ravel({*this, where}); }
array array::copy(here where) const { return jit::copy({*this, where}); }
array array::squeeze(const axes& positions, here where) const {
  return jit::squeeze({*this, where}, positions);
}
array array::transpose(const axes& order, here where) const {
  return jit::transpose({*this, where}, order);
}
array array::swapaxes(int first, int second, here where) const {
  return jit::swapaxes({*this, where}, first, second);
}
array array::diagonal(std::int64_t k, here where) const { return jit::diagonal({*this, where}, k); }
array array::trace(std::int64_t k, here where) const { return jit::trace({*this, where}, k); }
array array::real(here where) const { return jit::real({*this, where}); }
array array::imag(here where) const { return jit::imag({*this, where}); }
array array::conj(here where) const { return jit::conj({*this, where}); }
array array::round(int decimals, here where) const { return jit::round({*this, where}, decimals); }
array array::dot(const operand& other, here where) const { return jit::dot({*this, where}, other); }
array array::cumsum(std::optional<int> axis, here where) const {
  return jit::cumsum({*this, where}, axis);
}
array array::cumprod(std::optional<int> axis, here where) const {
  return jit::cumprod({*this, where}, axis);
}
array array::argsort(std::optional<int> axis, here where) const {
  return jit::argsort({*this, where}, axis);
}

#define JIT_REDUCTION_METHOD(name)                                            \
  array array::name(const axes& along, reduced_axes keep, here where) const { \
    return jit::name({*this, where}, along, keep);                            \
  }
#define JIT_REDUCTION_METHOD_WITH(name, Option)                                              \
  JIT_REDUCTION_METHOD(name)                                                                 \
  array array::name(const axes& along, Option option, reduced_axes keep, here where) const { \
    return jit::name({*this, where}, along, option, keep);                                   \
  }
JIT_REDUCTION_METHOD_WITH(sum, jit::dtype)
JIT_REDUCTION_METHOD_WITH(prod, jit::dtype)
JIT_REDUCTION_METHOD_WITH(mean, jit::dtype)
JIT_REDUCTION_METHOD_WITH(var, ddof)
JIT_REDUCTION_METHOD_WITH(std, ddof)
JIT_REDUCTION_METHOD(max)
JIT_REDUCTION_METHOD(min)
JIT_REDUCTION_METHOD(argmax)
JIT_REDUCTION_METHOD(argmin)
JIT_REDUCTION_METHOD(all)
JIT_REDUCTION_METHOD(any)
#undef JIT_REDUCTION_METHOD_WITH
#undef JIT_REDUCTION_METHOD

}  // namespace jit
