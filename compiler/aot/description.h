#pragma once

#include "compiler/aot/interface.h"
#include "compiler/codegen/aot/glue.h"
#include "runtime/gpu.h"

namespace jit::aot {

/// What code generation made of a function.
struct Code {
  std::string entry;  ///< its symbol
  std::string object{};
  std::string ptx{};
  std::vector<runtime::GpuKernel> kernels{};
};

/// A function's `glue::Function`, and its C functions. These refer to the program's constants,
/// which must be on the CPU.
codegen::aot::Export describe(const Interface& function, const ir::Program& program,
                              const Code& code, const compiler::Target& target);

}  // namespace jit::aot
