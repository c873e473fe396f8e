#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <ranges>
#include <string>

#include <fmt/format.h>
#include <jit/detail/small_vector.h>

namespace jit {

/// The most axes that an array can have.
inline constexpr int max_rank = 32;

namespace detail {

/// An integer of any type, so that `{rows, v.size()}` is no narrowing error.
struct any_integer {
  std::int64_t value;
  template <std::integral T>
  constexpr any_integer(T number) : value(static_cast<std::int64_t>(number)) {}
  constexpr operator std::int64_t() const { return value; }
};

}  // namespace detail

/// The sizes of an array's axes: `{3, 4}`, `5`, or any range of integers.
class shape : public detail::small_vector<std::int64_t, 5> {
 public:
  shape() noexcept : small_vector() {}
  shape(std::initializer_list<detail::any_integer> sizes)
      : small_vector(sizes.begin(), sizes.end()) {}
  template <std::integral T>
  shape(T size) : small_vector{static_cast<std::int64_t>(size)} {}
  template <std::ranges::common_range Range>
    requires std::integral<std::ranges::range_value_t<Range>>
  shape(const Range& sizes) : small_vector(std::ranges::begin(sizes), std::ranges::end(sizes)) {}

  friend bool operator==(const shape& a, const shape& b) {
    return static_cast<const small_vector&>(a) == static_cast<const small_vector&>(b);
  }
};

/// The shape as Python writes a tuple: "(3, 4)", "(3,)" or "()".
std::string to_string(const shape& sizes);
std::ostream& operator<<(std::ostream& out, const shape& sizes);

}  // namespace jit

template <>
struct fmt::formatter<jit::shape> : formatter<std::string_view> {
  auto format(const jit::shape& sizes, format_context& context) const {
    return formatter<std::string_view>::format(jit::to_string(sizes), context);
  }
};
