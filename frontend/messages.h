#pragma once

#include "runtime/effect.h"

namespace jit::frontend {

/// What stands in a gap for these elements.
std::string gap_text(const runtime::Message::Gap& gap, const void* elements);

/// Prints a line with the elements at `operands` in its gaps.
void print_message(const runtime::Message& message, const void* const* operands);

}  // namespace jit::frontend
