#include "compiler/codegen/statement_emitter.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/nest_emitter.h"
#include "compiler/codegen/vector_memory.h"

namespace jit::codegen {

void emit_steps(const Scope& scope, const ir::Loop& loop, Code begin, Code end,
                const LoopSharer& share) {
  scope.builder.loop(begin, end, 1, {}, [&](Code step, const Codes& nothing) {
    Scope inner = scope;
    if (!loop.axis.variable.is_constant()) inner.bind(loop.axis.variable, step);
    emit_statements(inner, loop.body, share);
    return nothing;
  });
}

void emit_statements(const Scope& scope, const std::vector<ir::Statement>& body,
                     const LoopSharer& share) {
  for (const ir::Statement& statement : body) {
    const auto* loop = std::get_if<ir::Loop>(&statement);
    if (loop == nullptr) {
      emit_nest(scope, std::get<ir::Nest>(statement));
    } else if (loop->shares != 0) {
      share(scope, *loop);
    } else {
      Code end = scope.evaluate(loop->axis.extent);
      if (loop->condition >= 0)
        end = select(load({scope.buffers.at(loop->condition), bool_, scope.evaluate(0)}), end, 0);
      emit_steps(scope, *loop, scope.evaluate(0), end, share);
    }
  }
}

void emit_task(Scope& scope, const ir::Kernel& kernel, Code task, const LoopSharer& share) {
  for (std::size_t i = kernel.grid.size(); i-- > 1;) {
    const Code extent = scope.evaluate(kernel.grid[i].extent);
    const Code rest = task / extent;
    scope.bind(kernel.grid[i].variable, task - rest * extent);
    task = rest;
  }
  if (!kernel.grid.empty()) scope.bind(kernel.grid.front().variable, task);
  emit_statements(scope, kernel.body, share);
}

}  // namespace jit::codegen
