// A reduction that the threads of a GPU's block share.
#pragma once

#include "compiler/codegen/scope.h"

namespace jit::codegen {

/// Whether this thread is the first of its team.
Code leads(const Scope& scope, const ir::Team& team);

/// Combines the values of a team's threads, for the first of them. The whole block must get here.
Code fold_team(const Scope& scope, const ir::Team& team, Code value,
               const std::function<Code(Code, Code)>& combine);

}  // namespace jit::codegen
