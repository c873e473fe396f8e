#pragma once

#include "compiler/codegen/scope.h"

namespace jit::codegen {

/// Emits a nest as loops over register tiles, with partial vectors where an axis ends.
void emit_nest(const Scope& scope, const ir::Nest& nest);

}  // namespace jit::codegen
