// The transforms, and checks of their rules that use only the interpreter.
#pragma once

#include "tests/hunt/program.h"

namespace tests::hunt {

// `variant` chooses the parameters that are differentiated or batched, and the size of the batch.

Program under_jvp(const Program& program, int variant);
Program under_grad(const Program& program, int variant);
Program under_vmap(const Program& program, int variant);

/// Against finite differences, in extended precision.
Verdict check_jvp(const Program& program, int variant);
/// Against the jvp, by their inner products.
Verdict check_grad(const Program& program, int variant);
/// Against a loop.
Verdict check_vmap(const Program& program, int variant);

}  // namespace tests::hunt
