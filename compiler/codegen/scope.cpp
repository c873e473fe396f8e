#include "compiler/codegen/scope.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/ir/dim_analysis.h"

namespace jit::codegen {
namespace {

using Kind = ir::Atom::Kind;

/// An expression shares its atoms, and would be many times as long if each mention were emitted.
class Evaluation {
 public:
  Evaluation(const Scope& scope, const Scope::Lookup& lookup) : scope_(scope), lookup_(lookup) {}

  Code of(const ir::Dim& dim) {
    Code sum;
    for (const ir::Term& term : dim.terms()) {
      Code product;
      for (const auto& atom : term.factors) {
        Code& factor = known_[atom.get()];
        if (!factor) factor = of_atom(*atom);
        product = product ? product * factor : factor;
      }
      if (term.coefficient != 1) product = product * term.coefficient;
      sum = sum ? sum + product : product;
    }
    if (!sum) return scope_.builder.constant(dim.constant());
    return dim.constant() == 0 ? sum : sum + dim.constant();
  }

 private:
  Code of_atom(const ir::Atom& atom) {
    if (atom.is_variable()) {
      if (const Code value = lookup_ ? lookup_(atom) : Code()) return value;
      return (atom.kind == Kind::size ? scope_.sizes : scope_.axes).at(atom.id);
    }
    const Code left = of(atom.left);
    if (atom.kind == Kind::power) return 1 << left;
    if (atom.kind == Kind::logarithm)
      return 64 - scope_.builder.op("math.ctlz", left.type, {greater(left, 1) - 1});
    if (const ir::Atom* by = atom.right.as_atom();
        atom.kind == Kind::quotient && by != nullptr && by->kind == Kind::power)
      return left >> of(by->left);
    const Code right = of(atom.right);
    if (atom.kind == Kind::minimum) return lesser(left, right);
    if (atom.kind == Kind::maximum) return greater(left, right);
    // A divisor is 0 only for an empty array, whose offsets are unused but must not trap.
    const Code divisor = atom.right.is_constant() ? right : greater(right, 1);
    if (!ir::is_nonnegative(atom.left)) return floor_quotient(left, divisor);
    const Code dividend = bit_cast(left, uint64);
    return bit_cast(dividend / bit_cast(divisor, uint64), int64);
  }

  const Scope& scope_;
  const Scope::Lookup& lookup_;
  std::map<const ir::Atom*, Code> known_;
};

}  // namespace

Code Scope::evaluate(const ir::Dim& dim, const Lookup& lookup) const {
  return Evaluation(*this, lookup).of(dim);
}

}  // namespace jit::codegen
