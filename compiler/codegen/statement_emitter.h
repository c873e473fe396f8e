#pragma once

#include "compiler/codegen/scope.h"

namespace jit::codegen {

/// Emits a loop whose steps threads may share.
using LoopSharer = std::function<void(const Scope&, const ir::Loop&)>;

/// Emits nests, and the loops around them.
void emit_statements(const Scope& scope, const std::vector<ir::Statement>& body,
                     const LoopSharer& share = nullptr);

/// Emits a loop's steps from `begin` to `end`.
void emit_steps(const Scope& scope, const ir::Loop& loop, Code begin, Code end,
                const LoopSharer& share = nullptr);

/// Emits a kernel's body for the point of its grid that has the number `task`.
void emit_task(Scope& scope, const ir::Kernel& kernel, Code task,
               const LoopSharer& share = nullptr);

}  // namespace jit::codegen
