// Integer expressions, in one canonical form: a polynomial over atoms. They are the sizes in the
// graph's types, and, with loop variables added, the index maps of kernels. Because equal
// polynomials are equal structures, the index arithmetic of a reshape and its inverse cancels
// without a rule for it.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace jit::ir {

struct Atom;

/// `coefficient` times a product of atoms, which are sorted.
struct Term {
  std::int64_t coefficient;
  std::vector<std::shared_ptr<const Atom>> factors;
};

class Dim {
 public:
  Dim(std::int64_t constant = 0) : constant_(constant) {}
  explicit Dim(Atom atom);
  explicit Dim(Term term);

  /// Size number `id` of an executable, given at each call. Never negative.
  /// A `name` is only shown; one that could be mistaken for another symbol is dropped.
  static Dim size(int id, std::string_view name = {});
  /// What a `measure` node found. Its id is below `steps_id`.
  static Dim measured(int number) { return size(steps_id - 1 - number); }
  /// The number of steps of the nearest enclosing `recompute`.
  static Dim steps() { return size(steps_id); }
  static constexpr int steps_id = -1;

  /// A loop variable, in [0, bound).
  static Dim axis(int id, const Dim& bound);
  /// What instruction `id` of a kernel computed, known to be in [0, bound).
  static Dim loaded(int id, const Dim& bound);

  [[nodiscard]] bool is_constant() const { return terms_ == nullptr; }
  /// The constant term: the whole value if `is_constant()`.
  [[nodiscard]] std::int64_t constant() const { return constant_; }
  [[nodiscard]] std::span<const Term> terms() const {
    return terms_ ? std::span<const Term>(*terms_) : std::span<const Term>();
  }
  /// The atom that this expression consists of, or null.
  [[nodiscard]] const Atom* as_atom() const;

  // Arithmetic that leaves 64 bits throws `limit_error`.
  friend Dim operator+(const Dim& a, const Dim& b) {
    std::int64_t sum = 0;
    const bool is_plain = a.is_constant() && b.is_constant() &&
                          !__builtin_add_overflow(a.constant_, b.constant_, &sum);
    return is_plain ? Dim(sum) : add(a, b);
  }
  friend Dim operator*(const Dim& a, const Dim& b) {
    std::int64_t product = 0;
    const bool is_plain = a.is_constant() && b.is_constant() &&
                          !__builtin_mul_overflow(a.constant_, b.constant_, &product);
    return is_plain ? Dim(product) : multiply(a, b);
  }
  friend Dim operator-(const Dim& a) { return a * -1; }
  friend Dim operator-(const Dim& a, const Dim& b) { return a + -b; }

  /// Structural: expressions that differ may still have equal values.
  friend bool operator==(const Dim& a, const Dim& b) {
    return a.constant_ == b.constant_ && (a.terms_ == b.terms_ || compare(a, b) == 0);
  }
  static std::strong_ordering compare(const Dim& a, const Dim& b);

 private:
  Dim(std::int64_t constant, std::vector<Term> terms);
  static Dim add(const Dim& a, const Dim& b);
  static Dim multiply(const Dim& a, const Dim& b);

  std::int64_t constant_ = 0;
  std::shared_ptr<const std::vector<Term>> terms_;  ///< sorted, none zero; null when there are none
};

struct Atom {
  enum class Kind : std::uint8_t {
    size,
    axis,
    loaded,
    quotient,
    minimum,
    maximum,
    power,
    logarithm
  };

  Kind kind;
  int id = 0;  ///< of a variable
  Dim left;    ///< an operand, or a variable's bound
  Dim right;
  std::string name{};  ///< of a size, if the user gave one

  [[nodiscard]] bool is_variable() const { return kind <= Kind::loaded; }
  [[nodiscard]] bool is_measured() const { return kind == Kind::size && id < Dim::steps_id; }
};

/// Division that rounds down. The divisor is positive wherever the result is used.
Dim floor_div(const Dim& a, const Dim& b);
Dim ceil_div(const Dim& a, const Dim& b);
inline Dim modulo(const Dim& a, const Dim& b) { return a - floor_div(a, b) * b; }
Dim round_up(const Dim& a, const Dim& multiple);
Dim min(const Dim& a, const Dim& b);
Dim max(const Dim& a, const Dim& b);
/// 1 if `a < b`, and otherwise 0.
Dim is_below(const Dim& a, const Dim& b);

// These two are for the loops of kernels, and are never part of a shape or of a buffer's size.

/// 2 to the power of an exponent that is not negative.
Dim power_of_two(const Dim& exponent);
/// The least exponent whose power of two is at least `a`.
Dim ceil_log2(const Dim& a);

std::string to_string(const Dim& dim);

}  // namespace jit::ir

template <>
struct fmt::formatter<jit::ir::Dim> : formatter<std::string_view> {
  auto format(const jit::ir::Dim& dim, format_context& context) const {
    return formatter<std::string_view>::format(to_string(dim), context);
  }
};
