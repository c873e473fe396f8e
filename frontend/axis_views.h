// Inputs for bodies that work along some axes and treat all the others alike. An eager body sees
// those others merged, so that its variants are few. The inputs have one rank, and broadcast.
#pragma once

#include <initializer_list>

#include "frontend/map_op.h"

namespace jit::frontend {

/// Adds inputs whose sizes may differ along `axes`. The body finds those, in order, in its `axes`.
void add_along(OpCall& call, std::initializer_list<Converted> inputs, const ir::Axes& axes);

/// Adds inputs whose sizes agree along `axes`, which ascend and may merge with one another too.
void add_reducing(OpCall& call, std::initializer_list<Converted> inputs, const ir::Axes& axes);

}  // namespace jit::frontend
