#pragma once

#include "compiler/codegen/scope.h"

namespace jit::codegen {

/// Emits each nest as loops over register tiles, with partial vectors where an axis ends.
void emit_statements(Scope& scope, const std::vector<ir::Statement>& body);

/// Emits a kernel's body for the point of its grid that has the number `task`.
void emit_task(Scope& scope, const ir::Kernel& kernel, Code task);

}  // namespace jit::codegen
