#pragma once

#include <vector>

#include "compiler/target.h"
#include "runtime/aot/description.h"

namespace jit::aot {

/// What a processor must have to run a target's code, beyond the least of its architecture.
std::vector<glue::Feature> features_needed_by(const compiler::Target& target);

}  // namespace jit::aot
