// Arithmetic on sizes. It is exact, and its result is a plain integer wherever that is known.
#pragma once

#include <compare>

#include <jit/dim.h>

namespace jit {

namespace detail {

template <class T>
concept size_like = std::integral<T> || std::same_as<T, dim>;
template <class A, class B>
concept sizes = size_like<A> && size_like<B> && (std::same_as<A, dim> || std::same_as<B, dim>);

enum class size_op : std::uint8_t { add, subtract, multiply, divide, remainder, minimum, maximum };

dim combine_sizes(size_op op, const dim& a, const dim& b);
bool sizes_are_equal(const dim& a, const dim& b);
bool size_is_less(const dim& a, const dim& b);

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and expressions
#define JIT_ON_SIZES(result, name, value) \
  template <class A, class B>             \
    requires detail::sizes<A, B>          \
  result name(const A& a, const B& b) {   \
    return value;                         \
  }
#define JIT_SIZE_OP(name, op) \
  JIT_ON_SIZES(dim, name, detail::combine_sizes(detail::size_op::op, a, b))
JIT_SIZE_OP(operator+, add)
JIT_SIZE_OP(operator-, subtract)
JIT_SIZE_OP(operator*, multiply)
// Division rounds down, and the divisor must be positive.
JIT_SIZE_OP(operator/, divide)
JIT_SIZE_OP(operator%, remainder)
JIT_SIZE_OP(minimum, minimum)
JIT_SIZE_OP(maximum, maximum)

// These throw `trace_error` if the answer depends on the values of symbolic sizes.
JIT_ON_SIZES(bool, operator==, detail::sizes_are_equal(a, b))
JIT_ON_SIZES(bool, operator!=, !detail::sizes_are_equal(a, b))
JIT_ON_SIZES(bool, operator<, detail::size_is_less(a, b))
JIT_ON_SIZES(bool, operator>, detail::size_is_less(b, a))
JIT_ON_SIZES(bool, operator<=, !detail::size_is_less(b, a))
JIT_ON_SIZES(bool, operator>=, !detail::size_is_less(a, b))
#undef JIT_SIZE_OP
#undef JIT_ON_SIZES
// NOLINTEND(bugprone-macro-parentheses)

inline dim operator-(const dim& size) { return 0 - size; }

}  // namespace jit
