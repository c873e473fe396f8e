#pragma once

#include <initializer_list>
#include <optional>
#include <ranges>
#include <vector>

#include <jit/array.h>

namespace jit {
namespace detail {

/// A number, an array, or a braced list of these.
struct literal {
  template <element T>
  literal(T value, here at = here::current()) : number(value), where(at) {}
  literal(array value, here at = here::current()) : held(std::move(value)), where(at) {}
  literal(std::initializer_list<literal> values, here at = here::current())
      : list(values), where(at) {}

  std::optional<scalar> number;
  std::optional<array> held;
  std::vector<literal> list;
  here where;
};

array copy_elements(dtype type, const void* first, std::size_t count);

}  // namespace detail

/// An array from a number or from nested braces, which may hold arrays too. An `int` gives int64;
/// other C++ types keep their width.
array asarray(const detail::literal& values, std::optional<dtype> type = none);

/// A one-dimensional copy of a contiguous range.
template <std::ranges::contiguous_range Range>
  requires element<std::ranges::range_value_t<Range>>
array asarray(const Range& values, std::optional<dtype> type = none,
              detail::here where = detail::here::current()) {
  constexpr dtype own = dtype_of<std::ranges::range_value_t<Range>>;
  return detail::copy_elements(own, std::ranges::data(values), std::ranges::size(values))
      .astype(type.value_or(own), where);
}

/// An array that holds `value` everywhere.
array full(const shape& sizes, const operand& value, std::optional<dtype> type = none);
array zeros(const shape& sizes, dtype type = float64, detail::here where = detail::here::current());
array ones(const shape& sizes, dtype type = float64, detail::here where = detail::here::current());

/// The same, with the shape and by default the dtype of `x`.
array full_like(const operand& x, const operand& value, std::optional<dtype> type = none);
array zeros_like(const operand& x, std::optional<dtype> type = none);
array ones_like(const operand& x, std::optional<dtype> type = none);

/// Evenly spaced values from `start` up to, but not including, `stop`.
array arange(detail::scalar start, detail::scalar stop, detail::scalar step,
             std::optional<dtype> type = none, detail::here where = detail::here::current());
array arange(detail::scalar start, detail::scalar stop, std::optional<dtype> type = none,
             detail::here where = detail::here::current());
array arange(detail::scalar stop, std::optional<dtype> type = none,
             detail::here where = detail::here::current());

/// `count` evenly spaced values from `start` to `stop`, both included.
array linspace(double start, double stop, std::int64_t count = 50, dtype type = float64,
               detail::here where = detail::here::current());

/// A matrix with ones on the diagonal that lies `k` above the main one.
array eye(std::int64_t rows, std::int64_t columns, std::int64_t k, dtype type = float64,
          detail::here where = detail::here::current());
array eye(std::int64_t rows, std::int64_t columns, dtype type = float64,
          detail::here where = detail::here::current());
array eye(std::int64_t size, dtype type = float64, detail::here where = detail::here::current());

}  // namespace jit
