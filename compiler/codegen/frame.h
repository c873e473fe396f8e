// Where one run of a program finds its sizes and its memory.
#pragma once

#include "compiler/codegen/scope.h"
#include "compiler/ir/program.h"

namespace jit::codegen {

inline constexpr CodeType integer_type{int64};

/// The address of entry `i` of a table of pointers or integers.
Code word(Code table, std::int64_t i);

/// Stack memory. It is never empty, because a load that is switched off still reads element 0.
Code local_memory(CodeBuilder& builder, const ir::Dim& bytes);

/// The symbolic sizes at one place in the code. Inside a `recompute`, `Dim::steps()` is the last.
struct Sizes {
  Sizes(CodeBuilder& builder, Codes sizes, bool with_steps, Code in_table = {});
  static Sizes read(Code table, std::size_t count, bool with_steps);

  /// The same sizes, in a function that is passed their table.
  [[nodiscard]] Sizes read_again(Code passed) const {
    return read(passed, values.size(), has_steps);
  }
  [[nodiscard]] Sizes with_steps(Code steps) const;
  [[nodiscard]] Code evaluate(const ir::Dim& dim) const { return scope.evaluate(dim); }

  Codes values;
  bool has_steps;
  Code table;
  Scope scope;
};

struct Frame {
  const ir::Program& program;
  Sizes sizes;
  Code workspace{};
  std::map<int, Code> slots{};
  std::map<ir::BufferId, Code> known{};  ///< local buffers, and a GPU kernel's parameters

  /// Of any buffer but one in scratch space.
  Code address_of(ir::BufferId id);
};

}  // namespace jit::codegen
