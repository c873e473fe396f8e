// State that lasts from one call to the next.
#pragma once

#include <jit/array.h>

namespace jit {

namespace detail {
struct variable_access;
struct variable_state;
}  // namespace detail

/// A place that holds an array of one shape and dtype. Unlike an array it is a handle: its copies
/// all refer to that place. Functions, loops and branches read and write it each time they run, in
/// program order, and in its own memory unless an array still refers to that.
class variable {
  using here = detail::here;

 public:
  class elements;

  /// Refers to nothing, until another variable is assigned to it.
  variable() = default;
  /// A `jit::function` may create variables in its first call only.
  variable(array initial, here where = here::current());

  variable(const variable&) = default;
  variable(variable&&) noexcept = default;
  variable& operator=(const variable&) & = default;
  variable& operator=(variable&&) & noexcept = default;
  template <std::convertible_to<array> T>
  void operator=(T&&) = delete;  // it would make a new variable; use `assign`
  ~variable() = default;

  [[nodiscard]] jit::dtype dtype() const;
  [[nodiscard]] jit::shape shape() const;

  /// What it holds now. Later writes do not change the result.
  [[nodiscard]] array value(here where = here::current()) const;

  // `values` has the variable's shape, or is one number, and is converted as `+=` converts.
  void assign(const operand& values) const;
  void assign_add(const operand& values) const;
  void assign_sub(const operand& values) const;

  /// Some elements, to be written: `v.at(1, 2).assign(9)`.
  template <class... Rest>
  [[nodiscard]] elements at(detail::subscript&& first, const Rest&... rest) const;

  /// Whether the two are handles of one variable.
  template <std::same_as<variable> Other>
  bool operator==(const Other& other) const {
    return state_ == other.state_;
  }

 private:
  friend detail::variable_access;

  std::shared_ptr<detail::variable_state> state_;
};

/// What `v.at(...)` gives. Its writes are those of `x(...) = values` and `x.at(...).add(values)`.
class variable::elements {
 public:
  void assign(const operand& values) const;
  void assign_add(const operand& values) const;
  void assign_sub(const operand& values) const;

 private:
  friend variable;
  elements(variable whole, detail::subscript& at)
      : whole_(std::move(whole)), entries_(std::move(at.entries)) {}

  variable whole_;
  detail::small_vector<index, 4> entries_;
};

template <class... Rest>
variable::elements variable::at(detail::subscript&& first, const Rest&... rest) const {
  return {*this, first.followed_by(rest...)};
}

}  // namespace jit
