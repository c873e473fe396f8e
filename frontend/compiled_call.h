#pragma once

#include <jit/detail/function_core.h>

#include "frontend/signature.h"
#include "frontend/trace.h"

namespace jit::frontend {

/// A function's code, with all that follows from the types of a call's arguments.
class CompiledCall {
 public:
  /// Code with symbolic shapes needs its `extents`.
  CompiledCall(const Closure& closure, const runtime::Executable& executable, std::size_t arguments,
               std::optional<Extents> extents);

  /// The call's leaves must all be concrete.
  void run(const detail::flat_call& call, const Site& site, detail::flat_results& results) const;

 private:
  void run_in_context(const detail::flat_call& call, const Site& site,
                      detail::flat_results& results) const;

  const Closure& closure_;
  const runtime::Executable& executable_;
  std::optional<Extents> extents_;
  /// It only reads its arguments, on the CPU, and makes each result in new memory.
  bool is_pure_;
};

}  // namespace jit::frontend
