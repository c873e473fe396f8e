#pragma once

#include <mutex>

#include <jit/variable.h>

#include "frontend/array_access.h"

namespace jit::detail {

struct variable_state {
  explicit variable_state(ir::Type held);

  /// What it holds, outside any trace. The caller holds `mutex`.
  tensor& contents(const runtime::Site& site);

  const std::int64_t number;  ///< unlike any other variable's
  const ir::Type type;
  std::mutex mutex;
  tensor value;  ///< none until the traced code that creates it has run
};

struct variable_access {
  /// Throws unless the handle refers to a variable.
  static const std::shared_ptr<variable_state>& state_of(const variable& handle,
                                                         const runtime::Site& site);
};

}  // namespace jit::detail

namespace jit::frontend {

using Variable = std::shared_ptr<detail::variable_state>;
using Variables = std::vector<Variable>;

/// What a variable holds, in the current trace if there is one. Tapes take note of it.
array read_variable(const Variable& variable, const Site& site);

}  // namespace jit::frontend
