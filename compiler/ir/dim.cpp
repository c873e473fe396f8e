#include "compiler/ir/dim.h"

#include <algorithm>
#include <bit>
#include <utility>

#include <jit/error.h>

#include "compiler/ir/dim_analysis.h"
#include "runtime/diagnostics.h"

namespace jit::ir {
namespace {

using AtomPointer = std::shared_ptr<const Atom>;

std::strong_ordering compare_atoms(const AtomPointer& a, const AtomPointer& b) {
  if (a == b) return std::strong_ordering::equal;
  if (const auto order = std::pair(a->kind, a->id) <=> std::pair(b->kind, b->id); order != 0) {
    return order;
  }
  const auto order = Dim::compare(a->left, b->left);
  return order != 0 ? order : Dim::compare(a->right, b->right);
}

bool atom_less(const AtomPointer& a, const AtomPointer& b) { return compare_atoms(a, b) < 0; }

std::strong_ordering compare_factors(const Term& a, const Term& b) {
  return std::lexicographical_compare_three_way(a.factors.begin(), a.factors.end(),
                                                b.factors.begin(), b.factors.end(), compare_atoms);
}

std::int64_t checked_product(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    throw limit_error(fmt::format("a size of {} * {} elements does not fit in 64 bits", a, b));
  }
  return product;
}

std::int64_t checked_sum(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) {
    throw limit_error(fmt::format("a size of {} + {} elements does not fit in 64 bits", a, b));
  }
  return sum;
}

std::int64_t floor_quotient(std::int64_t a, std::int64_t b) {
  return (a / b) - (a % b < 0 ? 1 : 0);
}

/// `term / divisor`, if the divisor is one term that divides it exactly.
std::optional<Dim> exact_quotient(const Term& term, const Dim& divisor) {
  Term by{divisor.constant(), {}};
  if (!divisor.is_constant()) {
    if (divisor.terms().size() > 1 || divisor.constant() != 0) return std::nullopt;
    by = divisor.terms().front();
  }
  if (term.coefficient % by.coefficient != 0 ||
      !std::ranges::includes(term.factors, by.factors, atom_less)) {
    return std::nullopt;
  }
  Term quotient{term.coefficient / by.coefficient, {}};
  std::ranges::set_difference(term.factors, by.factors, std::back_inserter(quotient.factors),
                              atom_less);
  return Dim(std::move(quotient));
}

Dim commutative(Atom::Kind kind, const Dim& a, const Dim& b) {
  return Dim(Dim::compare(a, b) < 0 ? Atom{kind, 0, a, b} : Atom{kind, 0, b, a});
}

/// The minimum of a constant and of what a cut has left, `n - min(cut, n) + extra`, in terms of one
/// longer cut. Nesting the two would mention `n` twice as often with every slice.
std::optional<Dim> further_cut(const Dim& count, const Dim& rest) {
  for (const Term& term : rest.terms()) {
    const Atom& taken = *term.factors.front();
    if (term.coefficient != -1 || term.factors.size() > 1 || taken.kind != Atom::Kind::minimum)
      continue;
    const bool is_left = taken.left.is_constant();
    const Dim& cut = is_left ? taken.left : taken.right;
    const Dim& whole = is_left ? taken.right : taken.left;
    const Dim extra = rest - Dim(term) - whole;
    if (cut.is_constant() && extra.is_constant() && is_at_most(extra, count))
      return min(cut + count - extra, whole) + Dim(term) + extra;
  }
  return std::nullopt;
}

std::string operand_text(const Dim& dim) {
  const bool bare = dim.is_constant() || dim.as_atom() != nullptr;
  return bare ? to_string(dim) : fmt::format("({})", dim);
}

std::string atom_text(const Atom& atom) {
  switch (atom.kind) {
    case Atom::Kind::size:
      if (atom.is_measured()) return fmt::format("k{}", Dim::steps_id - 1 - atom.id);
      if (!atom.name.empty()) return atom.name;
      return atom.id == Dim::steps_id ? "steps" : fmt::format("s{}", atom.id);
    case Atom::Kind::axis: return fmt::format("i{}", atom.id);
    case Atom::Kind::loaded: return fmt::format("%{}", atom.id);
    case Atom::Kind::quotient:
      return fmt::format("({} // {})", operand_text(atom.left), operand_text(atom.right));
    case Atom::Kind::minimum: return fmt::format("min({}, {})", atom.left, atom.right);
    case Atom::Kind::maximum: return fmt::format("max({}, {})", atom.left, atom.right);
    case Atom::Kind::power: return fmt::format("exp2({})", atom.left);
    case Atom::Kind::logarithm: return fmt::format("log2({})", atom.left);
  }
  runtime::unreachable("an atom of no kind");
}

}  // namespace

Dim::Dim(Atom atom) : Dim(Term{1, {std::make_shared<const Atom>(std::move(atom))}}) {}

Dim::Dim(Term term) : Dim(0, {std::move(term)}) {}

Dim::Dim(std::int64_t constant, std::vector<Term> terms) : constant_(constant) {
  std::ranges::sort(terms, [](const Term& a, const Term& b) { return compare_factors(a, b) < 0; });
  std::vector<Term> merged;
  for (Term& term : terms) {
    if (term.factors.empty()) {
      constant_ = checked_sum(constant_, term.coefficient);
    } else if (!merged.empty() && compare_factors(merged.back(), term) == 0) {
      merged.back().coefficient = checked_sum(merged.back().coefficient, term.coefficient);
    } else {
      merged.push_back(std::move(term));
    }
  }
  std::erase_if(merged, [](const Term& term) { return term.coefficient == 0; });
  if (!merged.empty()) terms_ = std::make_shared<const std::vector<Term>>(std::move(merged));
}

Dim Dim::size(int id, std::string_view name) {
  const bool is_numbered = name.size() > 1 && name.find_first_of("ski") == 0 &&
                           name.find_first_not_of("0123456789", 1) == std::string_view::npos;
  const bool is_taken = is_numbered || name == "steps" || name == "min" || name == "max";
  return Dim(Atom{Atom::Kind::size, id, 0, 0, std::string(is_taken ? "" : name)});
}

Dim Dim::axis(int id, const Dim& bound) { return Dim(Atom{Atom::Kind::axis, id, bound, 0}); }
Dim Dim::loaded(int id, const Dim& bound) { return Dim(Atom{Atom::Kind::loaded, id, bound, 0}); }

const Atom* Dim::as_atom() const {
  if (constant_ != 0 || terms().size() != 1) return nullptr;
  const Term& term = terms().front();
  return term.coefficient == 1 && term.factors.size() == 1 ? term.factors.front().get() : nullptr;
}

Dim Dim::add(const Dim& a, const Dim& b) {
  if (a.is_constant() || b.is_constant()) {
    Dim sum = a.is_constant() ? b : a;
    sum.constant_ = checked_sum(a.constant_, b.constant_);
    return sum;
  }
  std::vector<Term> terms = *a.terms_;
  terms.insert(terms.end(), b.terms_->begin(), b.terms_->end());
  return {checked_sum(a.constant_, b.constant_), std::move(terms)};
}

Dim Dim::multiply(const Dim& a, const Dim& b) {
  const std::int64_t constant = checked_product(a.constant_, b.constant_);
  if (a == 1) return b;
  if (b == 1) return a;
  std::vector<Term> terms;
  for (const Term& y : b.terms()) {
    if (a.constant_ != 0) terms.push_back({checked_product(a.constant_, y.coefficient), y.factors});
  }
  for (const Term& x : a.terms()) {
    if (b.constant_ != 0) terms.push_back({checked_product(x.coefficient, b.constant_), x.factors});
    for (const Term& y : b.terms()) {
      Term& product = terms.emplace_back(Term{checked_product(x.coefficient, y.coefficient), {}});
      std::ranges::merge(x.factors, y.factors, std::back_inserter(product.factors), atom_less);
    }
  }
  return {constant, std::move(terms)};
}

std::strong_ordering Dim::compare(const Dim& a, const Dim& b) {
  if (a.constant_ != b.constant_ || a.terms_ == b.terms_) return a.constant_ <=> b.constant_;
  return std::lexicographical_compare_three_way(
      a.terms().begin(), a.terms().end(), b.terms().begin(), b.terms().end(),
      [](const Term& x, const Term& y) {
        const auto order = compare_factors(x, y);
        return order != 0 ? order : x.coefficient <=> y.coefficient;
      });
}

Dim floor_div(const Dim& a, const Dim& b) {
  if (b == 0) return 0;  // the result belongs to an empty array, and is never used
  if (b == 1) return a;
  if (a == b) return 1;

  Dim whole = b.is_constant() ? floor_quotient(a.constant(), b.constant()) : 0;
  for (const Term& term : a.terms()) {
    if (const std::optional<Dim> quotient = exact_quotient(term, b)) whole = whole + *quotient;
  }
  const Dim rest = a - whole * b;
  if (rest == 0 || is_within(rest, b)) return whole;
  if (const std::optional<Range> range = range_of(rest);
      range && b.is_constant() && range->low.is_constant() && range->high.is_constant()) {
    const std::int64_t low = floor_quotient(range->low.constant(), b.constant());
    if (low == floor_quotient(range->high.constant(), b.constant())) return whole + low;
  }
  return whole + Dim(Atom{Atom::Kind::quotient, 0, rest, b});
}

Dim ceil_div(const Dim& a, const Dim& b) { return floor_div(a + b - 1, b); }

Dim round_up(const Dim& a, const Dim& multiple) { return ceil_div(a, multiple) * multiple; }

Dim min(const Dim& a, const Dim& b) {
  if (is_at_most(a, b)) return a;
  if (is_at_most(b, a)) return b;
  if (a.is_constant() || b.is_constant()) {
    if (const auto folded = a.is_constant() ? further_cut(a, b) : further_cut(b, a)) return *folded;
  }
  return commutative(Atom::Kind::minimum, a, b);
}

Dim max(const Dim& a, const Dim& b) {
  if (is_at_most(a, b)) return b;
  return is_at_most(b, a) ? a : commutative(Atom::Kind::maximum, a, b);
}

Dim is_below(const Dim& a, const Dim& b) { return min(max(b - a, 0), 1); }

Dim power_of_two(const Dim& exponent) {
  if (!exponent.is_constant()) return Dim(Atom{Atom::Kind::power, 0, exponent, 0});
  std::int64_t power = 1;
  for (std::int64_t i = 0; i < exponent.constant(); ++i) power = checked_product(power, 2);
  return power;
}

Dim ceil_log2(const Dim& a) {
  if (!a.is_constant()) return Dim(Atom{Atom::Kind::logarithm, 0, a, 0});
  return static_cast<std::int64_t>(
      std::bit_width<std::uint64_t>(std::max<std::int64_t>(a.constant(), 1) - 1));
}

std::string to_string(const Dim& dim) {
  std::string text;
  const auto append = [&](std::int64_t coefficient, const std::string& product) {
    if (text.empty()) {
      text = coefficient < 0 ? "-" : "";
    } else {
      text += coefficient < 0 ? " - " : " + ";
    }
    const std::uint64_t magnitude = coefficient < 0 ? 0 - static_cast<std::uint64_t>(coefficient)
                                                    : static_cast<std::uint64_t>(coefficient);
    text += magnitude == 1 && !product.empty() ? product.substr(1)
                                               : fmt::format("{}{}", magnitude, product);
  };
  for (const Term& term : dim.terms()) {
    std::string product;
    for (const AtomPointer& factor : term.factors) product += "*" + atom_text(*factor);
    append(term.coefficient, product);
  }
  if (dim.constant() != 0 || text.empty()) append(dim.constant(), "");
  return text;
}

}  // namespace jit::ir
