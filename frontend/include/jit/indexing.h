// Index expressions: `x(...)` to read, `x(...) = v` to write, and `x.at(...)` for a new value.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include <jit/array.h>

namespace jit {

/// One entry of an index expression: an integer, a `slice`, `newaxis`, `ellipsis`, an integer
/// array or a mask. A `std::vector` of them is a whole expression, made at run time.
struct index : std::variant<std::int64_t, slice, newaxis_t, ellipsis_t, array> {
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  index(T position) : variant(static_cast<std::int64_t>(position)) {
    if (std::is_unsigned_v<T> && static_cast<std::int64_t>(position) < 0)
      emplace<std::int64_t>(INT64_MAX);
  }
  index(const dim& position)
      : variant(position.is_symbolic() ? variant(array(position))
                                       : variant(std::int64_t{position})) {}
  index(slice range) : variant(std::move(range)) {}
  index(newaxis_t tag) : variant(tag) {}
  index(std::nullopt_t) : variant(newaxis) {}
  index(ellipsis_t tag) : variant(tag) {}
  index(array positions) : variant(std::move(positions)) {}
};

/// What an index out of range does.
enum class bounds : std::uint8_t {
  check,  ///< throws `index_error`
  clip,   ///< goes to the nearest end, once a negative index has counted from the back
  fill,   ///< reads a fill value, and writes nothing
  wrap,   ///< is taken modulo the size
};

namespace detail {

/// The first argument of `x(...)`, which collects the others. Being a temporary of the caller's, it
/// lasts exactly as long as the statement, and so does the right of a `selection` to write to `x`.
class subscript {
 public:
  template <std::convertible_to<index> T>
  subscript(T&& first, here at = here::current()) : where(at) {
    entries.emplace_back(std::forward<T>(first));
  }
  subscript(const std::vector<index>& all, here at = here::current())
      : entries(all.begin(), all.end()), where(at) {}
  template <element T>
  subscript(std::initializer_list<T>) = delete;  // `x({1})` is not `x(1)`: write `x(asarray({1}))`
  subscript(const subscript&) = delete;
  subscript& operator=(const subscript&) = delete;
  inline ~subscript();

  template <class... Rest>
  subscript& followed_by(const Rest&... rest) {
    (entries.emplace_back(rest), ...);
    return *this;
  }

  small_vector<index, 4> entries;
  here where;

 private:
  friend selection;
  array* target_ = nullptr;
  selection* writer_ = nullptr;
};

/// The right side of a write. It takes a temporary over, so that it can let go of its memory.
using assigned = located<array>;

}  // namespace detail

/// What indexing a variable gives: the selected elements, as an array like any other. Only within
/// the statement that made it does assigning to it write to the variable.
class selection : public array {
  using assigned = detail::assigned;

 public:
  selection() = default;
  selection(array value) : array(std::move(value)) {}
  selection(const selection& other) : array(other) {}
  selection(selection&& other) noexcept : array(std::move(other)) {}
  ~selection() {
    if (origin_ != nullptr) origin_->writer_ = nullptr;
  }

  // With a name it is a plain value.
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the value is copied first
  selection& operator=(const selection& other) & {
    return *this = static_cast<const array&>(other);
  }
  template <std::convertible_to<array> T>
  selection& operator=(T&& other) & {
    array::operator=(array(std::forward<T>(other)));
    return *this;
  }

  /// Writes `value`, broadcast and converted. It happens in place if the variable shares its memory
  /// with no other array. Of several writes to one element, the last stands.
  void operator=(assigned value) &&;  // NOLINT(misc-unconventional-assign-operator)

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define JIT_COMPOUND_OPERATOR(op) \
  using array::operator op;       \
  void operator op(assigned value) &&;
  JIT_COMPOUND_OPERATOR(+=)
  JIT_COMPOUND_OPERATOR(-=)
  JIT_COMPOUND_OPERATOR(*=)
  JIT_COMPOUND_OPERATOR(/=)
  JIT_COMPOUND_OPERATOR(%=)
  JIT_COMPOUND_OPERATOR(&=)
  JIT_COMPOUND_OPERATOR(|=)
  JIT_COMPOUND_OPERATOR(^=)
  JIT_COMPOUND_OPERATOR(<<=)
  JIT_COMPOUND_OPERATOR(>>=)
#undef JIT_COMPOUND_OPERATOR
  // NOLINTEND(bugprone-macro-parentheses)

 private:
  friend array;
  friend detail::subscript;
  using binary = array (*)(const operand&, const operand&);

  selection(array& target, detail::subscript& origin);
  void combine(const char* name, binary op, assigned& value);

  detail::subscript* origin_ = nullptr;
};

/// What `x.at(...)` gives. Its updates return a new array, and leave `x` as it is; after
/// `std::move(x).at(...)` they reuse its memory.
class indexed {
  using here = detail::here;

 public:
  indexed(const indexed&) = default;
  indexed(indexed&&) = default;
  indexed& operator=(const indexed&) = delete;  // `x.at(0) = y.at(1)` would write nothing
  ~indexed() = default;

  /// The selected elements. `fill` defaults to NaN, or to the far end of an integer type.
  [[nodiscard]] array get(bounds mode = bounds::check,
                          const std::optional<array>& fill = none) const;

// `set` keeps the last of several updates to one element; the others take them all in.
#define JIT_UPDATE(name)                                                                   \
  [[nodiscard("it returns a new array; to write in place, assign to x(...)")]] array name( \
      const operand& values, bounds mode = bounds::check) &&;                              \
  [[nodiscard("it returns a new array; to write in place, assign to x(...)")]] array name( \
      const operand& values, bounds mode = bounds::check) const& {                         \
    return indexed(*this).name(values, mode);                                              \
  }
  JIT_UPDATE(set)
  JIT_UPDATE(add)
  JIT_UPDATE(subtract)
  JIT_UPDATE(multiply)
  JIT_UPDATE(min)
  JIT_UPDATE(max)
#undef JIT_UPDATE

 private:
  friend array;
  indexed(array source, detail::subscript& at)
      : source_(std::move(source)), entries_(std::move(at.entries)), where_(at.where) {}

  array source_;
  detail::small_vector<index, 4> entries_;
  here where_;
};

detail::subscript::~subscript() {
  if (writer_ != nullptr) writer_->origin_ = nullptr;
}

template <class... Rest>
array array::operator()(detail::subscript&& first, const Rest&... rest) const& {
  return select(first.followed_by(rest...));
}

template <class... Rest>
selection array::operator()(detail::subscript&& first, const Rest&... rest) & {
  return {*this, first.followed_by(rest...)};
}

#ifdef __cpp_multidimensional_subscript
template <class... Rest>
array array::operator[](detail::subscript&& first, const Rest&... rest) const& {
  return (*this)(std::move(first), rest...);
}

template <class... Rest>
selection array::operator[](detail::subscript&& first, const Rest&... rest) & {
  return (*this)(std::move(first), rest...);
}
#else
inline array array::operator[](detail::subscript&& only) const& { return select(only); }
inline selection array::operator[](detail::subscript&& only) & { return {*this, only}; }
#endif

template <class... Rest>
indexed array::at(detail::subscript&& first, const Rest&... rest) const& {
  return {*this, first.followed_by(rest...)};
}

template <class... Rest>
indexed array::at(detail::subscript&& first, const Rest&... rest) && {
  first.followed_by(rest...);
  return {std::move(*this), first};
}

/// The block of shape `sizes` that begins at `starts`, which may be traced. A negative start counts
/// from the end. A block that sticks out is an `index_error`, or with `bounds::clip` is moved in.
array dynamic_slice(const operand& x, const std::vector<array>& starts, const shape& sizes,
                    bounds mode = bounds::check);

/// `x` with `block` written at `starts`, by the same rules.
array dynamic_update_slice(array x, const operand& block, const std::vector<array>& starts,
                           bounds mode = bounds::check);

/// For each axis, the indices of the elements that are not zero.
std::vector<array> nonzero(const operand& x);

/// The positions in the flattened array of the elements that are not zero.
array flatnonzero(const operand& x);

}  // namespace jit

template <>
struct fmt::formatter<jit::selection> : formatter<jit::array> {};
