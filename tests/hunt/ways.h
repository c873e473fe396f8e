// The ways to run a program. Each compares with the interpreter, and `variant` makes its choices.
#pragma once

#include "tests/hunt/program.h"

namespace tests::hunt {

/// As machine code for one of four vector widths, between guard pages.
Verdict check_fenced(const Program& program, int variant);
/// As a `jit::function`. Some arguments are moved in, and results leave by variables and masks.
Verdict check_function(const Program& program, int variant);
/// A node at a time, by the array functions that users call.
Verdict check_eager(const Program& program, int variant);
/// As a C library, with guard pages around its workspace too.
Verdict check_ahead_of_time(const Program& program, int variant);

}  // namespace tests::hunt
