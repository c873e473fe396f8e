#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <jit/arguments.h>
#include <jit/detail/scalar.h>
#include <jit/detail/tensor.h>
#include <jit/dtype.h>
#include <jit/settings.h>
#include <jit/shape.h>

namespace jit {

class array;
class indexed;
class operand;
class selection;

namespace detail {

struct array_access;
class subscript;
struct traced_value;

/// To trees and transforms a selection is an array.
template <class T>
concept leaf_type = std::same_as<T, array> || std::same_as<T, selection>;

}  // namespace detail

/// A dense, row-major array of numbers. It is a value: copies are cheap, and nothing done to one
/// shows through another. Inside a traced function it stands for a value yet to be computed.
class array {
  using here = detail::here;

 public:
  /// No value yet. It may be assigned to; any other use is an error.
  array() = default;

  /// A weak scalar: like a Python number, it takes the dtype of an array that it meets.
  template <element T>
  array(T number) : array(detail::scalar(number)) {}

  /// A size, as a weak integer.
  template <std::same_as<jit::dim> Size>
  array(const Size& size) : array(from_size(size)) {}

  array(const array&) = default;
  array(array&&) noexcept = default;
  // Only a variable can be assigned to: a write to a temporary, such as `x.T() = y`, would be lost.
  array& operator=(const array&) & = default;
  array& operator=(array&&) & noexcept = default;
  ~array() = default;

  [[nodiscard]] jit::dtype dtype() const;
  [[nodiscard]] jit::shape shape() const;
  [[nodiscard]] int ndim() const;
  /// The size of one axis, which in a traced function may be symbolic. -1 is the last axis.
  [[nodiscard]] jit::dim dim(int axis, here where = here::current()) const;
  /// The number of elements. Where that may be symbolic, use `element_count`.
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] int itemsize() const { return jit::itemsize(dtype()); }
  [[nodiscard]] std::int64_t nbytes() const { return size() * itemsize(); }
  /// Where the elements are.
  [[nodiscard]] jit::device device(here where = here::current()) const;
  /// The same elements on a device: the array itself, or a copy.
  [[nodiscard]] array to(jit::device place, here where = here::current()) const;

  /// The same elements under another shape. One size may be -1, to take what is left.
  [[nodiscard]] array reshape(const jit::shape& sizes, here where = here::current()) const;
  template <detail::size_like... Sizes>
  [[nodiscard]] array reshape(const detail::size_like auto& first,
                              const detail::located<jit::dim>& second, const Sizes&... rest) const {
    return reshape({first, second.value, rest...}, second.where);
  }
  /// The array with its axes reversed.
  [[nodiscard]] array T(here where = here::current()) const;
  /// The array with its last two axes exchanged.
  [[nodiscard]] array mT(here where = here::current()) const;
  /// The elements in one axis, as `ravel` gives them, but never in borrowed memory.
  [[nodiscard]] array flatten(here where = here::current()) const;

  // Each of these is the free function of the same name.
  [[nodiscard]] array astype(jit::dtype type, here where = here::current()) const;
  [[nodiscard]] array ravel(here where = here::current()) const;
  [[nodiscard]] array copy(here where = here::current()) const;
  [[nodiscard]] array squeeze(const axes& positions = none, here where = here::current()) const;
  [[nodiscard]] array transpose(const axes& order = none, here where = here::current()) const;
  [[nodiscard]] array swapaxes(int first, int second, here where = here::current()) const;
  [[nodiscard]] array diagonal(std::int64_t k = 0, here where = here::current()) const;
  [[nodiscard]] array trace(std::int64_t k = 0, here where = here::current()) const;
  [[nodiscard]] array real(here where = here::current()) const;
  [[nodiscard]] array imag(here where = here::current()) const;
  [[nodiscard]] array conj(here where = here::current()) const;
  [[nodiscard]] array round(int decimals = 0, here where = here::current()) const;
  [[nodiscard]] array clip(const std::optional<array>& low, const std::optional<array>& high,
                           here where = here::current()) const;
  [[nodiscard]] array dot(const operand& other, here where = here::current()) const;
  [[nodiscard]] array cumsum(std::optional<int> axis = none, here where = here::current()) const;
  [[nodiscard]] array cumprod(std::optional<int> axis = none, here where = here::current()) const;
  [[nodiscard]] array argsort(std::optional<int> axis = -1, here where = here::current()) const;
  [[nodiscard]] std::vector<array> nonzero(here where = here::current()) const;
#define JIT_REDUCTION_METHOD(name)                                                              \
  [[nodiscard]] array name(const axes& along = none, reduced_axes keep = reduced_axes::dropped, \
                           here where = here::current()) const;                                 \
  [[nodiscard]] array name(keepdims_t keep, here where = here::current()) const {               \
    return name(none, keep, where);                                                             \
  }
#define JIT_REDUCTION_METHOD_WITH(name, Option)                                \
  JIT_REDUCTION_METHOD(name)                                                   \
  [[nodiscard]] array name(const axes& along, Option option,                   \
                           reduced_axes keep = reduced_axes::dropped,          \
                           here where = here::current()) const;                \
  template <std::same_as<Option> Given>                                        \
  [[nodiscard]] array name(Given option, here where = here::current()) const { \
    return name(none, option, reduced_axes::dropped, where);                   \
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

  /// NumPy's `x[i, j, ...]`; see `jit::index`. On a variable it can also be assigned to.
  template <class... Rest>
  [[nodiscard]] array operator()(detail::subscript&& first, const Rest&... rest) const&;
  template <class... Rest>
  [[nodiscard]] selection operator()(detail::subscript&& first, const Rest&... rest) &;
#ifdef __cpp_multidimensional_subscript
  template <class... Rest>
  [[nodiscard]] array operator[](detail::subscript&& first, const Rest&... rest) const&;
  template <class... Rest>
  [[nodiscard]] selection operator[](detail::subscript&& first, const Rest&... rest) &;
#else
  [[nodiscard]] inline array operator[](detail::subscript&& only) const&;
  [[nodiscard]] inline selection operator[](detail::subscript&& only) &;
#endif
  /// The same elements, to be read without a bounds check or updated in a new array.
  template <class... Rest>
  [[nodiscard]] indexed at(detail::subscript&& first, const Rest&... rest) const&;
  template <class... Rest>
  [[nodiscard]] indexed at(detail::subscript&& first, const Rest&... rest) &&;

  // As in NumPy, these keep the array's shape and dtype.
  array& operator+=(const operand& other) &;
  array& operator-=(const operand& other) &;
  array& operator*=(const operand& other) &;
  array& operator/=(const operand& other) &;
  array& operator%=(const operand& other) &;
  array& operator&=(const operand& other) &;
  array& operator|=(const operand& other) &;
  array& operator^=(const operand& other) &;
  array& operator<<=(const operand& other) &;
  array& operator>>=(const operand& other) &;

  /// The one element of an array of size 1, converted.
  template <element Number>
  [[nodiscard]] Number item(here where = here::current()) const {
    return only_element(where).as<Number>();
  }
  template <element Number>
  explicit operator Number() const {
    return item<Number>(here());
  }
  // GCC 12 fails to instantiate the template for a defaulted `==`.
  explicit operator bool() const { return item<bool>(here()); }

  /// The elements in row-major order, converted.
  template <element Number>
  [[nodiscard]] std::vector<Number> to_vector(here where = here::current()) const {
    const detail::tensor values = concrete("to_vector", where).on(cpu());
    std::vector<std::conditional_t<std::same_as<Number, bool>, std::uint8_t, Number>> result(
        values.count());
    detail::convert_elements(values.type(), values.data(), dtype_of<Number>, result.data(),
                             values.count());
    if constexpr (std::same_as<Number, bool>) {
      return {result.begin(), result.end()};
    } else {
      return result;
    }
  }

  /// The elements themselves, valid while the array keeps its value. `Number` must be the dtype,
  /// and the array on the CPU.
  template <element Number>
  [[nodiscard]] std::span<const Number> span(here where = here::current()) const& {
    const void* first = elements_as(dtype_of<Number>, where);
    return {static_cast<const Number*>(first), static_cast<std::size_t>(size())};
  }
  template <element Number>
  void span(here where = {}) const&& = delete;  // it would dangle

 private:
  friend detail::array_access;
  friend selection;

  explicit array(detail::scalar number);
  static array from_size(const jit::dim& size);
  [[nodiscard]] array select(const detail::subscript& at) const;
  [[nodiscard]] const detail::tensor& concrete(const char* op, here where) const;
  [[nodiscard]] detail::scalar only_element(here where) const;
  [[nodiscard]] const void* elements_as(jit::dtype type, here where) const;

  detail::tensor tensor_;
  std::shared_ptr<const detail::traced_value> traced_;
  bool weak_ = false;
};

/// A parameter that takes an array or a C++ number, and notes the caller's file and line for error
/// messages and the IR. It refers to the array, so it is not for keeping.
class operand {
 public:
  operand(const array& value, detail::here where = detail::here::current())
      : array_(&value), where_(where) {}
  template <element T>
  operand(T number, detail::here where = detail::here::current())
      : number_(number), where_(where) {}
  operand(const dim& size, detail::here where = detail::here::current());

 private:
  friend detail::array_access;

  const array* array_ = nullptr;
  detail::scalar number_;
  detail::here where_;
};

/// The one element of an array of size 1, converted.
template <element T>
T item(const array& x, detail::here where = detail::here::current()) {
  return x.item<T>(where);
}

/// The number of elements, which in a traced function may be symbolic.
dim element_count(const operand& x);

/// The array as NumPy prints it, with long axes elided. A traced array shows its type.
std::string to_string(const array& x);
std::ostream& operator<<(std::ostream& out, const array& x);

}  // namespace jit

template <>
struct fmt::formatter<jit::array> : formatter<std::string_view> {
  auto format(const jit::array& x, format_context& context) const {
    return formatter<std::string_view>::format(jit::to_string(x), context);
  }
};

// The index expressions that complete the class.
#include <jit/indexing.h>  // IWYU pragma: export
