// Functions that make arrays. Where no dtype is given, a C++ double gives `default_float()`.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <jit/array.h>
#include <jit/detail/literal.h>
#include <jit/detail/unpacked.h>
#include <jit/settings.h>

namespace jit {

/// An array from a number or from nested braces, which may hold arrays too. An `int` gives int64;
/// other C++ types but `double` keep their width.
array asarray(const detail::literal& values, std::optional<dtype> type = none);

/// A copy of a range of numbers, or of a range of such ranges, with their own element type.
template <detail::nested_numbers Range>
array asarray(const Range& values, std::optional<dtype> type = none,
              detail::here where = detail::here::current()) {
  const array own = detail::copy_range(values, where);
  return own.astype(type.value_or(own.dtype()), where);
}

/// The same elements in memory of their own, which outlives whatever `x` borrows or is part of.
array copy(const operand& x);

/// An array that holds `value` everywhere.
array full(const shape& sizes, const operand& value, std::optional<dtype> type = none);
/// An array of zeros.
array zeros(const shape& sizes, dtype type = default_float(),
            detail::here where = detail::here::current());
/// An array of ones.
array ones(const shape& sizes, dtype type = default_float(),
           detail::here where = detail::here::current());
/// An array to be written to, which holds zeros until then.
array empty(const shape& sizes, dtype type = default_float(),
            detail::here where = detail::here::current());

/// `full`, with the shape and by default the dtype of `x`.
array full_like(const operand& x, const operand& value, std::optional<dtype> type = none);
/// `zeros`, with the shape and by default the dtype of `x`.
array zeros_like(const operand& x, std::optional<dtype> type = none);
/// `ones`, with the shape and by default the dtype of `x`.
array ones_like(const operand& x, std::optional<dtype> type = none);
/// `empty`, with the shape and by default the dtype of `x`.
array empty_like(const operand& x, std::optional<dtype> type = none);

/// Evenly spaced values from `start` up to, but not including, `stop`.
array arange(detail::scalar start, detail::scalar stop, detail::scalar step,
             std::optional<dtype> type = none, detail::here where = detail::here::current());
array arange(detail::scalar start, detail::scalar stop, std::optional<dtype> type = none,
             detail::here where = detail::here::current());
array arange(detail::scalar stop, std::optional<dtype> type = none,
             detail::here where = detail::here::current());

namespace detail {
array arange_of_sizes(const dim& start, const dim& stop, std::int64_t step,
                      std::optional<dtype> type, here where);
}

/// The same for integers, where a bound is a size, which may be symbolic.
template <class Start, class Stop, detail::size_like Step>
  requires detail::sizes<Start, Stop>
array arange(const Start& start, const Stop& stop, const Step& step,
             std::optional<dtype> type = none, detail::here where = detail::here::current()) {
  return detail::arange_of_sizes(start, stop, dim(step), type, where);
}
template <class Start, class Stop>
  requires detail::sizes<Start, Stop>
array arange(const Start& start, const Stop& stop, std::optional<dtype> type = none,
             detail::here where = detail::here::current()) {
  return detail::arange_of_sizes(start, stop, 1, type, where);
}
template <std::same_as<dim> Stop>
array arange(const Stop& stop, std::optional<dtype> type = none,
             detail::here where = detail::here::current()) {
  return detail::arange_of_sizes(0, stop, 1, type, where);
}

/// `count` evenly spaced values from `start` to `stop`, along a new axis if those are arrays.
array linspace(const operand& start, const operand& stop, const dim& count, bool endpoint,
               std::optional<dtype> type = none, int axis = 0);
array linspace(const operand& start, const operand& stop, const dim& count = 50,
               std::optional<dtype> type = none);

/// `base` to the power of each value of `linspace`.
array logspace(const operand& start, const operand& stop, const dim& count, bool endpoint,
               double base = 10, std::optional<dtype> type = none, int axis = 0);
array logspace(const operand& start, const operand& stop, const dim& count = 50,
               std::optional<dtype> type = none);

/// A matrix with ones on the diagonal that lies `k` above the main one.
array eye(const dim& rows, const dim& columns, const dim& k, dtype type = default_float(),
          detail::here where = detail::here::current());
array eye(const dim& rows, const dim& columns, dtype type = default_float(),
          detail::here where = detail::here::current());
array eye(const dim& size, dtype type = default_float(),
          detail::here where = detail::here::current());
/// A square matrix with ones on the main diagonal.
array identity(const dim& size, dtype type = default_float(),
               detail::here where = detail::here::current());

/// Which axis of a grid each coordinate runs along.
enum class grid_indexing : std::uint8_t {
  xy,  ///< the first along the columns, the second along the rows, and the others in order
  ij,  ///< all in order
};

/// Each vector of coordinates, repeated to fill the grid that they span together.
std::vector<array> meshgrid(const std::vector<array>& coordinates,
                            grid_indexing indexing = grid_indexing::xy,
                            detail::here where = detail::here::current());
inline std::array<array, 2> meshgrid(const array& x, const array& y,
                                     grid_indexing indexing = grid_indexing::xy,
                                     detail::here where = detail::here::current()) {
  return detail::unpacked<2>(meshgrid({x, y}, indexing, where));
}
inline std::array<array, 3> meshgrid(const array& x, const array& y, const array& z,
                                     grid_indexing indexing = grid_indexing::xy,
                                     detail::here where = detail::here::current()) {
  return detail::unpacked<3>(meshgrid({x, y, z}, indexing, where));
}

/// For each axis of a grid, the position of every element along it, stacked.
array indices(const shape& sizes, dtype type = int64, detail::here where = detail::here::current());

}  // namespace jit
