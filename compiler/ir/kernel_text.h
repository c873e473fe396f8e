#pragma once

#include <string>

#include "compiler/ir/program.h"

namespace jit::ir {

/// The program as text: its buffers, with the reason for each temporary, and then its steps.
std::string to_text(const Program& program);

/// Text that is equal for two kernels exactly when one's code serves for both, given the buffers
/// in the order of `buffers_of`.
std::string fingerprint(const Kernel& kernel);

}  // namespace jit::ir
