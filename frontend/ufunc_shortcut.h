#pragma once

#include <span>

#include "frontend/ufunc.h"

namespace jit::frontend {

/// Runs the usual eager ufunc: on arrays of one shape on the CPU, and perhaps a C++ number. Its
/// code is found by dtypes alone, without promoting or broadcasting anew. Empty for any other call.
Tensor try_shortcut(std::string_view name, std::span<const operand* const> operands, Rule rule,
                    Computation computation);

}  // namespace jit::frontend
