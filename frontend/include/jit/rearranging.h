// Functions that reorder, repeat, cut up and pick elements. A negative axis counts from the end.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <jit/array.h>
#include <jit/detail/literal.h>
#include <jit/detail/unpacked.h>
#include <jit/indexing.h>
#include <jit/settings.h>

namespace jit {

/// Reverses the order of the elements along these axes, or along all.
array flip(const operand& x, const axes& along = none);
/// Reverses the order of the columns: axis 1.
array fliplr(const operand& x);
/// Reverses the order of the rows: axis 0.
array flipud(const operand& x);
/// Rotates by quarter turns, from the first axis of `plane` towards the second.
array rot90(const operand& x, std::int64_t turns = 1, const axes& plane = {0, 1});
/// Shifts elements along axes, or through the flattened array; those that fall off come round.
array roll(const operand& x, const shape& shifts, const axes& along = none);

/// Repeats each element along an axis, or of the flattened array, by one count or by one for each.
array repeat(const operand& x, const detail::literal& counts, std::optional<int> axis = none);
/// Repeats the whole array, so many times along each of the last axes.
array tile(const operand& x, const shape& counts);

/// What `pad` puts around `1 2 3`.
enum class pad_mode : std::uint8_t {
  constant,   ///< `0 0 | 1 2 3 | 0 0`
  edge,       ///< `1 1 | 1 2 3 | 3 3`
  reflect,    ///< `3 2 | 1 2 3 | 2 1`
  symmetric,  ///< `2 1 | 1 2 3 | 3 2`
  wrap,       ///< `2 3 | 1 2 3 | 1 2`
};

/// Adds a margin, whose `widths` are a number, `{before, after}`, or such a pair for each axis.
array pad(const operand& x, const detail::literal& widths, pad_mode mode = pad_mode::constant);
/// Adds a margin of constant `values`, which are given in the same ways as the widths.
array pad(const operand& x, const detail::literal& widths, pad_mode mode,
          const detail::literal& values);

/// Where to cut an axis: a number of sections, or a list of positions such as `{2, 5}`.
struct sections {
  template <std::integral T>
  sections(T number) : count(number) {}
  sections(std::initializer_list<dim> list) : positions(list) {}
  template <std::ranges::common_range Range>
  sections(const Range& list) : positions(list) {}  // NOLINT(modernize-pass-by-value)

  std::optional<std::int64_t> count;
  shape positions;
};

/// Cuts an axis into equal sections, or at positions.
std::vector<array> split(const operand& x, const sections& cuts, int axis = 0);
/// Cuts an axis into `Count` equal sections, for a structured binding.
template <std::size_t Count>
std::array<array, Count> split(const operand& x, int axis = 0) {
  return detail::unpacked<Count>(split(x, sections(Count), axis));
}
/// Like `split`, but if the sections cannot be equal the first ones are longer by 1.
std::vector<array> array_split(const operand& x, const sections& cuts, int axis = 0);
/// `split` along axis 1, or along a vector's only axis.
std::vector<array> hsplit(const operand& x, const sections& cuts);
/// `split` along axis 0 of an array with two axes or more.
std::vector<array> vsplit(const operand& x, const sections& cuts);
/// `split` along axis 2.
std::vector<array> dsplit(const operand& x, const sections& cuts);
/// The array at each position of an axis, without that axis: the inverse of `stack`.
std::vector<array> unstack(const operand& x, int axis = 0);

/// The entries at `indices` along an axis, or of the flattened array; `bounds::clip` takes a
/// negative index to 0.
array take(const operand& x, const detail::literal& indices, std::optional<int> axis = none,
           bounds mode = bounds::check);
/// Picks from each line along an axis by the matching line of `indices`, such as `argsort` gives.
array take_along_axis(const operand& x, const operand& indices, std::optional<int> axis = -1);
/// A copy of `x` with `values` in the places that `take_along_axis` would read.
[[nodiscard]] array put_along_axis(const operand& x, const operand& indices, const operand& values,
                                   std::optional<int> axis);
/// A new axis of `classes` entries, with 1 at each index if it is in range, and 0 elsewhere.
array one_hot(const operand& indices, const dim& classes, dtype type = default_float(),
              int axis = -1);
/// For each element, the choice whose condition is the first to hold, or else `otherwise`.
array select(const std::vector<array>& conditions, const std::vector<array>& choices,
             const operand& otherwise = 0, detail::here where = detail::here::current());

}  // namespace jit
