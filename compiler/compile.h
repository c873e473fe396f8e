// The compiler's front door: a graph goes in, and text or an executable comes out.
#pragma once

#include <string>

#include "compiler/ir/program.h"
#include "compiler/target.h"
#include "runtime/executable.h"

namespace jit::compiler {

enum class Stage : std::uint8_t { graph, optimized, fused, mlir, llvm, assembly };

/// A graph, taken as far as its kernels.
struct Lowered {
  Lowered(ir::Graph traced, Target for_target, const ir::Arguments& arguments = {});

  [[nodiscard]] std::string text(Stage stage) const;

  Target target;
  ir::Graph graph;
  ir::Graph optimized;
  ir::Program program;
  ir::Arguments arguments;
};

/// Generates machine code, or finds it in the disk cache, and loads it. The host must be able to
/// run the target's instructions.
/// With `JIT_DUMP` set, also writes every stage there, in files named after `name`.
runtime::Executable compile(const ir::Graph& graph, std::string_view name,
                            const Target& target = host_target(),
                            const ir::Arguments& arguments = {});

}  // namespace jit::compiler
