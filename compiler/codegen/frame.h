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

/// The ids of the sizes that have values at some place, in the order in which they are passed.
using SizeIds = std::vector<int>;

SizeIds given_sizes(const ir::Program& program);
/// Those that have values in the bodies of `control`.
SizeIds sizes_inside(const ir::Control& control, SizeIds outside);

/// The symbolic sizes at one place in the code.
struct Sizes {
  Sizes(CodeBuilder& builder, SizeIds which, Codes sizes, Code in_table = {});
  static Sizes read(Code table, SizeIds which);

  /// The same sizes, in a function that is passed their table.
  [[nodiscard]] Sizes read_again(Code passed) const { return read(passed, ids); }
  /// Those inside a `recompute` whose first operand is `value`.
  [[nodiscard]] Sizes inside(const ir::Control& recompute, Code value) const;
  [[nodiscard]] Code evaluate(const ir::Dim& dim) const { return scope.evaluate(dim); }

  SizeIds ids;
  Codes values;
  Code table;
  Scope scope;
};

struct Frame {
  const ir::Program& program;
  Sizes sizes;
  Code workspace{};
  Code table{};  ///< of pointers, for the slots that are not at hand
  std::map<int, Code> slots{};
  std::map<ir::BufferId, Code> known{};  ///< local buffers, and a GPU kernel's parameters

  /// Of any buffer but one in scratch space.
  Code address_of(ir::BufferId id);
};

}  // namespace jit::codegen
