#pragma once

#include "compiler/ir/program.h"

namespace jit::passes {

/// Appends instructions to a nest, for passes that expand one operation into several.
class Script {
 public:
  Script(const ir::Program& program, ir::Nest start) : nest(std::move(start)), program_(program) {}

  ir::InstructionId number(const ir::Dim& value, dtype type = int64);
  ir::InstructionId literal(ir::Scalar value);
  ir::InstructionId bitcast(ir::InstructionId x, dtype type);
  ir::InstructionId convert(ir::InstructionId x, dtype type);
  ir::InstructionId apply(ir::Op op, ir::InstructionId a, ir::InstructionId b);
  ir::InstructionId select(ir::InstructionId condition, ir::InstructionId a, ir::InstructionId b);
  /// Whether an expression is 0.
  ir::InstructionId is_zero(const ir::Dim& value);
  /// Whether a stable sort puts `rival` before `key`, given where each was.
  ir::InstructionId goes_before(ir::InstructionId rival, const ir::Dim& rival_place,
                                ir::InstructionId key, const ir::Dim& place);

  ir::InstructionId reduce(ir::Op combiner, ir::InstructionId x);
  /// At how many points of the reduced axes a bool is true, as an int64. `counter` does the adding.
  ir::InstructionId count(ir::InstructionId x, dtype counter);

  ir::InstructionId load(ir::BufferId buffer, const ir::Dim& offset,
                         ir::InstructionId guard = ir::no_instruction);
  void store(ir::BufferId buffer, const ir::Dim& offset, ir::InstructionId x,
             ir::InstructionId guard = ir::no_instruction);
  /// Adds 1 to a counter, and returns what it was.
  ir::InstructionId increment(ir::BufferId buffer, const ir::Dim& offset);

  ir::Nest nest;
  /// Whether the instructions that follow run inside the reduced axes.
  bool inner = false;

 private:
  ir::InstructionId add(ir::Instruction instruction);
  ir::InstructionId compute(ir::Op op, dtype type, ir::NodeIds operands);

  const ir::Program& program_;
};

}  // namespace jit::passes
