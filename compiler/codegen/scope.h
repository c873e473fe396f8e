#pragma once

#include <functional>
#include <map>

#include "compiler/codegen/code_builder.h"
#include "compiler/ir/kernel.h"

namespace jit::codegen {

/// What the names in a kernel stand for at one place in its code.
struct Scope {
  CodeBuilder& builder;
  std::map<ir::BufferId, Code> buffers{};
  std::map<int, Code> sizes{};
  std::map<int, Code> axes{};

  void bind(const ir::Dim& axis, Code value) { axes[axis.as_atom()->id] = value; }

  /// Gives a variable's value, or nothing to leave it to the scope.
  using Lookup = std::function<Code(const ir::Atom&)>;

  /// An integer expression as an int64, or a vector of them if some variable is one.
  [[nodiscard]] Code evaluate(const ir::Dim& dim, const Lookup& lookup = nullptr) const;
};

}  // namespace jit::codegen
