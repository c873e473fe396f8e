#pragma once

#include <map>

#include "compiler/codegen/host_calls.h"

namespace jit::codegen::cpu {

/// Emits the running of kernels, and a function for each distinct one that is not inlined.
class KernelEmitter {
 public:
  KernelEmitter(CodeBuilder& builder, HostCalls& host) : builder_(builder), host_(host) {}

  void emit(const ir::Kernel& kernel, Frame& frame);

 private:
  const std::string& function_for(const ir::Kernel& kernel, const Sizes& sizes);
  Code define_unpacker(const ir::Kernel& kernel, const ir::Program& program,
                       const std::string& function, const Sizes& sizes);

  CodeBuilder& builder_;
  HostCalls& host_;
  std::size_t kernels_ = 0;
  /// By fingerprint, and by the order of the table of sizes that they read.
  std::map<std::pair<std::string, SizeIds>, std::string> functions_;
};

}  // namespace jit::codegen::cpu
