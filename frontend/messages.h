#pragma once

#include "runtime/effect.h"

namespace jit::frontend {

/// Prints a line with the elements at `operands` in its gaps.
void print_message(const runtime::Message& message, const void* const* operands);

}  // namespace jit::frontend
