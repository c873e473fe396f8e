#include "compiler/codegen/scope.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/ir/dim_analysis.h"

namespace jit::codegen {
namespace {

using Kind = ir::Atom::Kind;

Code evaluate_atom(const Scope& scope, const ir::Atom& atom, const Scope::Lookup& lookup) {
  if (atom.is_variable()) {
    if (const Code value = lookup ? lookup(atom) : Code()) return value;
    return (atom.kind == Kind::size ? scope.sizes : scope.axes).at(atom.id);
  }
  const Code left = scope.evaluate(atom.left, lookup);
  if (atom.kind == Kind::power) return 1 << left;
  if (atom.kind == Kind::logarithm)
    return 64 - scope.builder.op("math.ctlz", left.type, {greater(left, 1) - 1});
  if (const ir::Atom* by = atom.right.as_atom();
      atom.kind == Kind::quotient && by != nullptr && by->kind == Kind::power)
    return left >> scope.evaluate(by->left, lookup);
  const Code right = scope.evaluate(atom.right, lookup);
  if (atom.kind == Kind::minimum) return lesser(left, right);
  if (atom.kind == Kind::maximum) return greater(left, right);
  // A divisor is 0 only for an empty array, whose offsets are unused but must not trap.
  const Code divisor = atom.right.is_constant() ? right : greater(right, 1);
  if (!ir::is_nonnegative(atom.left)) return floor_quotient(left, divisor);
  const Code dividend = bit_cast(left, uint64);
  return bit_cast(dividend / bit_cast(divisor, uint64), int64);
}

}  // namespace

Code Scope::evaluate(const ir::Dim& dim, const Lookup& lookup) const {
  Code sum;
  for (const ir::Term& term : dim.terms()) {
    Code product;
    for (const auto& atom : term.factors) {
      const Code factor = evaluate_atom(*this, *atom, lookup);
      product = product ? product * factor : factor;
    }
    if (term.coefficient != 1) product = product * term.coefficient;
    sum = sum ? sum + product : product;
  }
  if (!sum) return builder.constant(dim.constant());
  return dim.constant() == 0 ? sum : sum + dim.constant();
}

}  // namespace jit::codegen
