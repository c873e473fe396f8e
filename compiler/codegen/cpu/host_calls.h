#pragma once

#include "compiler/codegen/code_builder.h"
#include "runtime/host.h"

namespace jit::codegen::cpu {

inline constexpr CodeType integer_type{int64};
inline constexpr CodeType status_type{int32};

/// The address of entry `i` of a table of pointers or integers.
Code word(Code table, std::int64_t i);

/// The entry point's side of `runtime::Host`. A call that fails makes the entry point return.
class HostCalls {
 public:
  explicit HostCalls(Code host) : builder_(*host.builder), host_(host) {}

  Code status(runtime::Status value);

  Code allocate_workspace(Code bytes);
  void release_workspace();
  void run_tasks(Code function, const Codes& frame, Code tasks, Code scratch_bytes, Code parallel);

  // Checks and effects are numbered in the order of these calls.
  void fail_if(Code fails, const std::function<Codes()>& details);
  void perform(const Codes& operands);

 private:
  Code call(std::size_t member, const Codes& arguments,
            const std::optional<CodeType>& result = std::nullopt);
  Code table_of(const Codes& words);

  CodeBuilder& builder_;
  Code host_;
  Code table_;
  std::int64_t table_words_ = -1;
  std::int64_t checks_ = 0;
  std::int64_t effects_ = 0;
};

}  // namespace jit::codegen::cpu
