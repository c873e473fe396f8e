// Arrays over memory that someone else owns, and the reverse. arrayjit never writes to such memory.
#pragma once

#include <cstdint>
#include <optional>
#include <ranges>

#include <jit/array.h>

// Any version of dlpack.h may define these, before or after this header, or none.
struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace jit {
namespace detail {

/// Contiguous elements that outlive the expression: a span, or a container that is no temporary.
template <class Range>
concept lendable = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
                   std::ranges::borrowed_range<Range> && element<std::ranges::range_value_t<Range>>;

/// A lendable range, with its type erased.
struct loan {
  template <lendable Range>
  loan(Range&& values)
      : type(dtype_of<std::ranges::range_value_t<Range>>),
        data(std::ranges::data(values)),
        length(std::ranges::ssize(values)) {}

  dtype type;
  const void* data;
  std::int64_t length;
};

}  // namespace detail

/// A vector over the elements of `values`, with no copy; the caller keeps them alive.
array borrow(const detail::loan& values);

/// A row-major array over all the elements of `values`, with no copy; the caller keeps them alive.
array borrow(const detail::loan& values, const shape& sizes,
             detail::here where = detail::here::current());

/// The elements that lie `strides` elements apart from `values[first]` on, copied unless they are
/// dense and row-major; by default `first` is the least that negative strides allow.
array borrow(const detail::loan& values, const shape& sizes, const shape& strides,
             std::optional<std::int64_t> first = none,
             detail::here where = detail::here::current());

/// Whether some element of `a` and some element of `b` are in the same memory.
bool shares_memory(const array& a, const array& b, detail::here where = detail::here::current());

/// The array's memory as a DLPack tensor, which the receiver only reads, and frees by its deleter.
[[nodiscard]] DLManagedTensor* to_dlpack(const array& x,
                                         detail::here where = detail::here::current());

/// The same in the struct of DLPack 1, flagged as read-only.
[[nodiscard]] DLManagedTensorVersioned* to_dlpack_versioned(
    const array& x, detail::here where = detail::here::current());

/// Takes over a DLPack tensor, with no copy if it is dense and row-major, and calls its deleter
/// exactly once, even if it is refused.
array from_dlpack(DLManagedTensor* managed, detail::here where = detail::here::current());
array from_dlpack(DLManagedTensorVersioned* managed, detail::here where = detail::here::current());

}  // namespace jit
