#pragma once

#include <string_view>

#include "compiler/compile.h"

namespace jit::compiler {

bool is_dump_asked();

/// If `JIT_DUMP` names a folder, writes one file there for each stage. Throws `io_error` if it
/// can't.
void dump_if_asked(const Lowered& lowered, std::string_view name);

}  // namespace jit::compiler
