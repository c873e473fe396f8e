#pragma once

#include <unordered_map>

#include "compiler/codegen/cpu/host_calls.h"
#include "compiler/codegen/scope.h"
#include "compiler/ir/program.h"

namespace jit::codegen::cpu {

/// The symbolic sizes at one place in the entry point: their values, and a table of them for
/// kernels.
struct Sizes {
  /// Reads a table of sizes, which `Dim::steps()` follows inside a `recompute`.
  Sizes(Code entries, int size_count);

  [[nodiscard]] Sizes with_steps(Code steps) const;
  [[nodiscard]] Code evaluate(const ir::Dim& dim) const { return scope.evaluate(dim); }

  Code table;
  int count;
  Scope scope;
};

/// Emits the running of kernels, and a function for each distinct one that is not inlined.
class KernelEmitter {
 public:
  KernelEmitter(CodeBuilder& builder, HostCalls& host) : builder_(builder), host_(host) {}

  void emit(const ir::Kernel& kernel, const ir::Program& program, const Sizes& sizes,
            const std::function<Code(ir::BufferId)>& address_of);

 private:
  const std::string& function_for(const ir::Kernel& kernel, int size_count);
  Code define_unpacker(const ir::Kernel& kernel, const ir::Program& program,
                       const std::string& function, int size_count);

  CodeBuilder& builder_;
  HostCalls& host_;
  std::size_t kernels_ = 0;
  std::unordered_map<std::string, std::string> functions_;  ///< by fingerprint
};

}  // namespace jit::codegen::cpu
