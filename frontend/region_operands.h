#pragma once

#include "compiler/ir/region.h"
#include "frontend/trace.h"

namespace jit::frontend {

/// The operands of a region whose bodies were traced apart: some of its own, and then whatever any
/// of the bodies takes from its surroundings, once.
class RegionOperands {
 public:
  RegionOperands(Trace& trace, const Arrays& own, const Site& site);

  void add(const Context& context);

  /// Once every context is added: the arguments for one's parameters, out of the last of `x`, which
  /// stand for the operands.
  [[nodiscard]] ir::Values arguments_for(const Context& context, const ir::Values& x) const;

  /// What stands in `x` for a variable's value.
  [[nodiscard]] ir::Value reading(const Variable& variable, const ir::Values& x) const;

  [[nodiscard]] const ir::Values& values() const { return values_; }

  /// The variables that any body writes.
  [[nodiscard]] const Variables& writes() const { return writes_; }

 private:
  std::size_t append(const array& x);
  [[nodiscard]] ir::Value at(std::size_t position, const ir::Values& x) const;

  Trace& trace_;
  const Site& site_;
  ir::Values values_;
  std::map<ir::NodeId, std::size_t> captures_;
  std::optional<std::size_t> key_;
  std::map<Variable, std::size_t> reads_;
  Variables writes_;
};

/// A region whose one body, or each of whose branches, is one of `closures`. Operand 0 is
/// `selector` if there is one. A body that does not write a variable that another does passes it
/// through.
Arrays add_alternatives(Trace& trace, ir::Op op, const Arrays& selector,
                        const std::vector<Closure>& closures, const Site& site);

}  // namespace jit::frontend
