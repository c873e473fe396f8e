// Who is to run a loop on a GPU. A step that is launched from the host costs microseconds, one that
// a block takes costs a barrier, and one that a thread takes costs only its arithmetic.
#pragma once

#include "compiler/ir/program.h"

namespace jit::passes::gpu {

/// Whether a control is a scan that carries nothing from step to step.
bool has_independent_steps(const ir::Control& control);

/// The narrowest runner that is wide enough for a control whose bodies are planned for one thread.
ir::Runner runner_for(const ir::Control& control);

/// Whether a graph that scans over the elements of a batch does little enough at a time for each.
bool suits_a_thread_each(const ir::Graph& scan);

}  // namespace jit::passes::gpu
