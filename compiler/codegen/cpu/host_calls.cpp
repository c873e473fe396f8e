#include "compiler/codegen/cpu/host_calls.h"

#include <cstddef>

#include "compiler/codegen/arithmetic.h"

namespace jit::codegen::cpu {

using runtime::Host;
using runtime::Status;

Code word(Code table, std::int64_t i) {
  return table.builder->address(table, int64, table.builder->constant(i));
}

Code HostCalls::status(Status value) { return builder_.constant(static_cast<std::int32_t>(value)); }

Code HostCalls::call(std::size_t member, const Codes& arguments,
                     const std::optional<CodeType>& result) {
  const Code function =
      builder_.load(builder_.address(host_, uint8, builder_.constant(member)), pointer_type);
  return builder_.call(function, ir::join({host_}, arguments), result);
}

/// Calls are made one at a time, so they share the stack space.
Code HostCalls::table_of(const Codes& words) {
  if (std::ssize(words) > table_words_) {
    table_words_ = (2 * std::ssize(words)) + 1;
    table_ = builder_.stack_memory(table_words_ * itemsize(int64));
  }
  for (std::int64_t i = 0; i < std::ssize(words); ++i) builder_.store(word(table_, i), words[i]);
  return table_;
}

Code HostCalls::allocate_workspace(Code bytes) {
  const Code memory = call(offsetof(Host, allocate_workspace), {bytes}, pointer_type);
  builder_.return_if(equal(builder_.op("llvm.ptrtoint", integer_type, {memory}), 0),
                     [&] { return status(Status::out_of_memory); });
  return memory;
}

void HostCalls::release_workspace() { call(offsetof(Host, release_workspace), {}); }

void HostCalls::run_tasks(Code function, const Codes& frame, Code tasks, Code scratch_bytes,
                          Code parallel) {
  const Code outcome =
      call(offsetof(Host, run_tasks), {function, table_of(frame), tasks, scratch_bytes, parallel},
           status_type);
  builder_.return_if(not_equal(outcome, status(Status::success)), [&] { return outcome; });
}

void HostCalls::fail_if(Code fails, const std::function<Codes()>& details) {
  builder_.return_if(fails, [&] {
    const Codes shown = details();
    call(offsetof(Host, report),
         {builder_.constant(checks_++), table_of(shown), builder_.constant(std::ssize(shown))});
    return status(Status::check_failed);
  });
}

void HostCalls::perform(const Codes& operands) {
  call(offsetof(Host, perform), {builder_.constant(effects_++), table_of(operands)});
}

}  // namespace jit::codegen::cpu
