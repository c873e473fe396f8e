#pragma once

#include "compiler/codegen/frame.h"
#include "runtime/host.h"

namespace jit::codegen {

/// The one exported symbol, a `runtime::EntryFunction`.
inline constexpr std::string_view entry_symbol = "arrayjit_entry";

/// The entry point's side of `runtime::Host`. A call that fails makes the entry point return.
class HostCalls {
 public:
  explicit HostCalls(Code host) : builder_(*host.builder), host_(host) {}

  [[nodiscard]] Code table() const { return host_; }
  Code status(runtime::Status value);

  Code allocate_workspace(Code bytes);
  void release_workspace();
  void run_tasks(Code function, const Codes& frame, Code tasks, Code scratch_bytes, Code parallel);

  // Checks and effects are numbered in the order of these calls.
  void fail_if(Code fails, const std::function<Codes()>& details);
  void perform(const ir::Request& request, Frame& frame);

  void call_library(const ir::LibraryCall& library, Frame& frame);
  void exchange(const ir::Exchange& exchange, Frame& frame);
  void launch(std::int64_t kernel, Code blocks, const Codes& parameters);
  void copy(Code to, Code from, Code bytes);
  void multiply(const ir::Product& product, Frame& frame);
  Code read(Code pointer, dtype type);

  /// Defines a function of some pointers, in which these calls work too, and calls it.
  void call_section(const Codes& pointers, const std::function<void(const Codes&)>& emit);

  void start_clock();
  void stop_clock(std::int64_t kernel, Code bytes, Code flops);

 private:
  Code call(std::size_t member, const Codes& arguments,
            const std::optional<CodeType>& result = std::nullopt);
  Code table_of(const Codes& words);
  void return_unless_success(Code outcome);

  CodeBuilder& builder_;
  Code host_;
  Code table_;
  std::int64_t table_words_ = -1;
  std::int64_t checks_ = 0;
  std::int64_t effects_ = 0;
  std::int64_t sections_ = 0;
};

/// Has threads share tasks that need no scratch space, which cannot fail, from inside a kernel.
void share_tasks(Code host, Code function, Code frame, Code tasks);

/// Defines the entry point. A workspace of up to `stack_bytes` is on its stack.
void define_entry(CodeBuilder& builder, const ir::Program& program, std::int64_t stack_bytes,
                  const std::function<void(HostCalls&, Frame&)>& emit_steps);

}  // namespace jit::codegen
