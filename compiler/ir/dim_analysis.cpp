#include "compiler/ir/dim_analysis.h"

#include <algorithm>

#include "runtime/diagnostics.h"

namespace jit::ir {
namespace {

using Kind = Atom::Kind;

bool same_variable(const Atom& atom, const Dim& variable) {
  return atom.kind == variable.as_atom()->kind && atom.id == variable.as_atom()->id;
}

bool varies(const Dim& dim) {
  return any_atom(dim,
                  [](const Atom& a) { return a.kind == Kind::axis || a.kind == Kind::loaded; });
}

bool is_nonnegative(const Atom& atom) {
  switch (atom.kind) {
    case Kind::quotient: return is_nonnegative(atom.left);
    case Kind::minimum: return is_nonnegative(atom.left) && is_nonnegative(atom.right);
    case Kind::maximum: return is_nonnegative(atom.left) || is_nonnegative(atom.right);
    default: return true;
  }
}

Dim apply(Kind kind, const Dim& left, const Dim& right) {
  switch (kind) {
    case Kind::quotient: return floor_div(left, right);
    case Kind::minimum: return min(left, right);
    case Kind::maximum: return max(left, right);
    case Kind::power: return power_of_two(left);
    case Kind::logarithm: return ceil_log2(left);
    default: runtime::unreachable("a variable applied to operands");
  }
}

std::optional<Range> range_of(const std::shared_ptr<const Atom>& atom) {
  const Dim self(Term{1, {atom}});
  if (!varies(self)) return Range{self, self};
  const std::optional<Range> left = range_of(atom->left);
  const std::optional<Range> right = range_of(atom->right);
  if (!left || !right) return std::nullopt;
  if (atom->is_variable()) return Range{0, left->high - 1};
  if (atom->kind == Kind::quotient && varies(atom->right)) return std::nullopt;
  return Range{apply(atom->kind, left->low, right->low),
               apply(atom->kind, left->high, right->high)};
}

std::optional<Range> range_of(const Term& term) {
  Range product{1, 1};
  for (const auto& factor : term.factors) {
    const std::optional<Range> range = range_of(factor);
    if (!range || (term.factors.size() > 1 && !is_nonnegative(*factor))) return std::nullopt;
    product = {product.low * range->low, product.high * range->high};
  }
  if (term.coefficient < 0) std::swap(product.low, product.high);
  return Range{product.low * term.coefficient, product.high * term.coefficient};
}

bool has_no_negative_part(const Dim& dim) {
  return dim.constant() >= 0 && std::ranges::all_of(dim.terms(), [](const Term& term) {
           return term.coefficient > 0 && std::ranges::all_of(term.factors, [](const auto& atom) {
                    return is_nonnegative(*atom);
                  });
         });
}

/// Proves a sum of sizes by putting each operand of a minimum or a maximum in its place.
bool is_nonnegative_by_cases(const Dim& dim, int depth) {
  if (has_no_negative_part(dim)) return true;
  // A term for which both operands must do goes first, so that each case may choose its own.
  for (const bool either_will_do : {false, true}) {
    for (const Term& term : dim.terms()) {
      const Atom& atom = *term.factors.front();
      const bool is_extreme = atom.kind == Kind::minimum || atom.kind == Kind::maximum;
      if (depth == 0 || term.factors.size() > 1 || !is_extreme ||
          either_will_do != ((atom.kind == Kind::maximum) == (term.coefficient > 0)))
        continue;
      const auto holds_with = [&](const Dim& operand) {
        return is_nonnegative_by_cases(dim - Dim(term) + operand * term.coefficient, depth - 1);
      };
      return either_will_do ? holds_with(atom.left) || holds_with(atom.right)
                            : holds_with(atom.left) && holds_with(atom.right);
    }
  }
  return false;
}

}  // namespace

std::optional<Range> range_of(const Dim& dim) try {
  Range sum{dim.constant(), dim.constant()};
  for (const Term& term : dim.terms()) {
    const std::optional<Range> range = range_of(term);
    if (!range) return std::nullopt;
    sum = {sum.low + range->low, sum.high + range->high};
  }
  return sum;
} catch (const limit_error&) {  // bounds are loose, and can overflow where no value does
  return std::nullopt;
}

bool is_nonnegative(const Dim& dim) {
  if (has_no_negative_part(dim)) return true;
  if (!varies(dim)) return is_nonnegative_by_cases(dim, 3);
  const std::optional<Range> range = range_of(dim);
  return range && has_no_negative_part(range->low);
}

bool is_at_most(const Dim& a, const Dim& b) {
  return a.is_constant() && b.is_constant() ? a.constant() <= b.constant() : is_nonnegative(b - a);
}

bool is_within(const Dim& dim, const Dim& bound) {
  return is_nonnegative(dim) && is_at_most(dim + 1, bound);
}

bool is_multiple_of(const Dim& dim, std::int64_t divisor) {
  const auto atom_is_multiple = [&](const auto& atom) {
    return (atom->kind == Kind::minimum || atom->kind == Kind::maximum) &&
           is_multiple_of(atom->left, divisor) && is_multiple_of(atom->right, divisor);
  };
  return dim.constant() % divisor == 0 && std::ranges::all_of(dim.terms(), [&](const Term& term) {
           return term.coefficient % divisor == 0 ||
                  std::ranges::any_of(term.factors, atom_is_multiple);
         });
}

std::optional<std::int64_t> constant_bound(const Dim& dim) {
  if (const Atom* atom = dim.as_atom(); atom != nullptr && atom->kind == Kind::minimum) {
    const std::optional<std::int64_t> left = constant_bound(atom->left);
    const std::optional<std::int64_t> right = constant_bound(atom->right);
    if (left && right) return std::min(*left, *right);
    return left ? left : right;
  }
  const std::optional<Range> range = range_of(dim);
  if (!range || !range->high.is_constant()) return std::nullopt;
  return range->high.constant();
}

bool any_atom(const Dim& dim, const std::function<bool(const Atom&)>& test) {
  for (const Term& term : dim.terms()) {
    for (const auto& atom : term.factors) {
      if (test(*atom)) return true;
      if (!atom->is_variable() && (any_atom(atom->left, test) || any_atom(atom->right, test))) {
        return true;
      }
    }
  }
  return false;
}

std::int64_t count_atoms(const Dim& size) {
  std::int64_t count = 0;
  any_atom(size, [&](const Atom&) { return ++count > most_atoms; });
  return count;
}

bool mentions(const Dim& dim, const Dim& variable) {
  return any_atom(dim, [&](const Atom& atom) { return same_variable(atom, variable); });
}

std::optional<Dim> stride_of(const Dim& dim, const Dim& variable) {
  Dim stride;
  for (Term term : dim.terms()) {
    const auto powers =
        std::erase_if(term.factors, [&](const auto& a) { return same_variable(*a, variable); });
    const Dim others(std::move(term));
    if (powers > 1 || mentions(others, variable)) return std::nullopt;
    if (powers == 1) stride = stride + others;
  }
  return stride;
}

Dim substitute(const Dim& dim, const std::function<std::optional<Dim>(const Atom&)>& replacement) {
  Dim sum = dim.constant();
  for (const Term& term : dim.terms()) {
    Dim product = term.coefficient;
    for (const auto& atom : term.factors) {
      if (atom->is_variable()) {
        product = product * replacement(*atom).value_or(Dim(Term{1, {atom}}));
      } else {
        product = product * apply(atom->kind, substitute(atom->left, replacement),
                                  substitute(atom->right, replacement));
      }
    }
    sum = sum + product;
  }
  return sum;
}

Dim substitute(const Dim& dim, const Dim& variable, const Dim& value) {
  if (!mentions(dim, variable)) return dim;
  return substitute(dim, [&](const Atom& atom) {
    return same_variable(atom, variable) ? std::optional(value) : std::nullopt;
  });
}

}  // namespace jit::ir
