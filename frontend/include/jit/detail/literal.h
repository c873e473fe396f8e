// Numbers and arrays as C++ writes them: in nested braces, or in nested ranges.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <vector>

#include <jit/array.h>

namespace jit::detail {

/// What a type holds once every level of ranges is opened, and how many levels there are.
template <class T>
struct nesting {
  using leaf = T;
  static constexpr std::size_t depth = 0;
};
template <std::ranges::sized_range Range>
struct nesting<Range> {
  using inner = nesting<std::ranges::range_value_t<Range>>;
  using leaf = typename inner::leaf;
  static constexpr std::size_t depth = inner::depth + 1;
};

template <class T>
concept nested_numbers = std::ranges::sized_range<const T> && element<typename nesting<T>::leaf>;
template <class T>
concept nested_arrays =
    std::ranges::sized_range<const T> && std::same_as<typename nesting<T>::leaf, array>;

/// An array whose elements the caller is about to write at `first`.
struct unwritten {
  array result;
  void* first;
};
unwritten allocate_elements(dtype type, const shape& sizes, here where);
[[noreturn]] void throw_ragged(std::int64_t first, std::int64_t other, here where);

/// Notes the length of the ranges at each depth, where it is still negative.
template <class Range>
void measure(const Range& values, std::int64_t* sizes, here where) {
  const auto size = static_cast<std::int64_t>(std::ranges::size(values));
  if (*sizes >= 0 && *sizes != size) throw_ragged(*sizes, size, where);
  *sizes = size;
  if constexpr (nesting<Range>::depth > 1) {
    for (const auto& entry : values) measure(entry, sizes + 1, where);
  }
}

template <class Range, class Number>
Number* write_leaves(const Range& values, Number* next) {
  if constexpr (nesting<Range>::depth > 1) {
    for (const auto& entry : values) next = write_leaves(entry, next);
    return next;
  } else {
    return std::ranges::copy(values, next).out;
  }
}

template <nested_numbers Range>
array copy_range(const Range& values, here where) {
  using number = typename nesting<Range>::leaf;
  shape sizes;
  while (sizes.size() < nesting<Range>::depth) sizes.push_back(-1);
  measure(values, sizes.data(), where);
  std::ranges::replace(sizes, -1, 0);
  const unwritten copy = allocate_elements(dtype_of<number>, sizes, where);
  write_leaves(values, static_cast<number*>(copy.first));
  return copy.result;
}

/// A number, an array, or a list of these. A range of numbers counts as an array.
struct literal {
  template <element T>
  literal(T value, here at = here::current()) : number(value), where(at) {}
  literal(const dim& size, here at = here::current()) : held(size), where(at) {}
  literal(array value, here at = here::current()) : held(std::move(value)), where(at) {}
  literal(std::initializer_list<literal> values, here at = here::current())
      : list(values), where(at) {}
  template <nested_numbers Range>
  literal(const Range& values, here at = here::current())
      : held(copy_range(values, at)), where(at) {}
  template <nested_arrays Range>
  literal(const Range& values, here at = here::current()) : where(at) {
    for (const auto& entry : values) list.emplace_back(entry, at);
  }

  std::optional<scalar> number;
  std::optional<array> held;
  std::vector<literal> list;
  here where;
};

}  // namespace jit::detail
