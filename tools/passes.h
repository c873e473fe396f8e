// The transforms and passes that `jitc opt` offers.
#pragma once

#include "compiler/ir/parser.h"
#include "compiler/target.h"
#include "tools/commands.h"

namespace jit::tools {

/// A line for each.
std::string pass_list();

/// Throws `UsageError` unless `request` is "name" or "name=parameter,...".
void check_pass(std::string_view request);

/// Applies them in order. `batch` is the length of the axis that vmap adds.
void apply_passes(const Words& requests, ir::Parsed& program, const compiler::Target& target,
                  const std::string& batch);

}  // namespace jit::tools
