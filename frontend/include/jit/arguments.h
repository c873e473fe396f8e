// Small types that let calls read as they do in NumPy.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>

#include <jit/detail/here.h>
#include <jit/shape.h>
#include <jit/sizes.h>

namespace jit {

/// Python's `None`: an open end of a slice, or an argument that `vmap` does not map.
inline constexpr std::nullopt_t none = std::nullopt;

/// In an index, a new axis of size 1.
inline constexpr struct newaxis_t {
} newaxis;

/// In an index, as many whole axes as are left over.
inline constexpr struct ellipsis_t {
} ellipsis;

/// Python's `start:stop:step`. As in Python, `slice(n)` is `:n`.
struct slice {
  using bound = std::optional<dim>;

  slice() = default;
  explicit slice(bound end) : stop(std::move(end)) {}
  slice(bound begin, bound end, std::int64_t stride = 1)
      : start(std::move(begin)), stop(std::move(end)), step(stride) {}

  template <class... Numbers>
    requires(std::floating_point<Numbers> || ...)
  explicit slice(Numbers...) = delete;  // they would be truncated

  bool operator==(const slice&) const = default;

  bound start;
  bound stop;
  std::int64_t step = 1;
};

/// Whether a reduction leaves its axes in the result, with size 1.
enum class reduced_axes : bool { dropped, kept };

/// A type of its own, so that `sum(x, {})` means no axes and `sum(x, keepdims)` all of them.
inline constexpr struct keepdims_t {
  explicit constexpr keepdims_t(reduced_axes) {}
  constexpr operator reduced_axes() const { return reduced_axes::kept; }
} keepdims{reduced_axes::kept};

/// What a variance takes off the number of elements that it divides by: `var(x, 0, ddof(1))`.
struct ddof {
  explicit constexpr ddof(double degrees) : value(degrees) {}
  double value;
};

/// One axis, several, or all (`none`). A negative axis counts from the end.
struct axes {
  axes(std::nullopt_t) {}
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  axes(T axis) : list(shape(axis)) {}
  axes(std::initializer_list<dim> several) : list(shape(several)) {}
  template <std::ranges::common_range Range>
  axes(const Range& several) : list(shape(several)) {}

  bool operator==(const axes&) const = default;

  std::optional<shape> list;
};

namespace detail {

/// An argument that notes where it was written. It gives a location to a function that cannot have
/// a defaulted last parameter, because it is an operator or variadic.
template <class T>
struct located {
  template <std::convertible_to<T> U>
  located(U&& argument, here at = here::current()) : value(std::forward<U>(argument)), where(at) {}

  T value;
  here where;
};

}  // namespace detail
}  // namespace jit
