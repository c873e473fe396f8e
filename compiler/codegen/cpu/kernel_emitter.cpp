// A kernel's function takes its buffers, the host if it has loops to share, a pointer to the sizes
// and a range of tasks. The entry point calls a small one directly. For one that may use threads or
// needs scratch space, it writes the pointers into a frame and hands that to the host, with a
// function that unpacks it.
#include "compiler/codegen/cpu/kernel_emitter.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/cpu/shared_loops.h"
#include "compiler/ir/kernel_name.h"
#include "compiler/ir/kernel_text.h"

namespace jit::codegen::cpu {
namespace {

using ir::Buffer;
using ir::BufferId;
using ir::Kernel;
using Linkage = CodeBuilder::Linkage;

}  // namespace

const std::string& KernelEmitter::function_for(const Kernel& kernel, const Sizes& sizes) {
  const auto [entry, is_new] = functions_.try_emplace({ir::fingerprint(kernel), sizes.ids},
                                                      ir::kernel_name(kernel, kernels_));
  if (!is_new) return entry->second;
  const std::vector<BufferId> buffers = ir::buffers_of(kernel);
  const bool needs_host = ir::has_shared_loop(kernel.body);
  const std::size_t table = buffers.size() + (needs_host ? 1 : 0);
  const std::vector types =
      ir::join(std::vector(table + 1, pointer_type), {integer_type, integer_type});
  builder_.define(
      entry->second, Linkage::kernel, types, std::nullopt, [&](const Codes& parameters) {
        Scope scope = sizes.read_again(parameters[table]).scope;
        for (std::size_t i = 0; i < buffers.size(); ++i) scope.buffers[buffers[i]] = parameters[i];
        const LoopSharer share =
            needs_host ? loop_sharer(scope, kernel, parameters[table - 1], entry->second) : nullptr;
        if (kernel.grid.empty()) {
          emit_statements(scope, kernel.body, share);
        } else {
          builder_.loop(parameters[table + 1], parameters.back(), 1, {},
                        [&](Code task, const Codes& nothing) {
                          emit_task(scope, kernel, task, share);
                          return nothing;
                        });
        }
        return Code();
      });
  return entry->second;
}

/// A `runtime::TaskFunction`. Its frame holds the sizes, every buffer but the scratch, and any
/// host.
Code KernelEmitter::define_unpacker(const Kernel& kernel, const ir::Program& program,
                                    const std::string& function, const Sizes& outer) {
  const std::string name = ir::kernel_name(kernel, kernels_) + "_tasks";
  const std::vector types{pointer_type, integer_type, integer_type, pointer_type};
  builder_.define(name, Linkage::internal, types, std::nullopt, [&](const Codes& parameters) {
    std::int64_t next = 0;
    const auto unpack = [&] { return builder_.load(word(parameters[0], next++), pointer_type); };
    const Sizes sizes = outer.read_again(unpack());
    Codes buffers;
    for (const BufferId id : ir::buffers_of(kernel)) {
      const Buffer& buffer = program.buffers[id];
      buffers.push_back(buffer.kind == Buffer::Kind::scratch
                            ? builder_.address(parameters[3], uint8, sizes.evaluate(buffer.offset))
                            : unpack());
    }
    if (ir::has_shared_loop(kernel.body)) buffers.push_back(unpack());
    builder_.call(function, ir::join(buffers, {sizes.table, parameters[1], parameters[2]}));
    return Code();
  });
  return builder_.address_of(name);
}

void KernelEmitter::emit(const Kernel& kernel, Frame& frame) {
  const ir::Program& program = frame.program;
  const Sizes& sizes = frame.sizes;
  Scope scope = sizes.scope;
  Codes buffers;
  for (const BufferId id : ir::buffers_of(kernel)) {
    if (program.buffers[id].kind != Buffer::Kind::scratch)
      buffers.push_back(scope.buffers[id] = frame.address_of(id));
  }
  if (ir::has_shared_loop(kernel.body)) buffers.push_back(host_.table());

  const auto call_directly = [&] {
    builder_.call(
        function_for(kernel, sizes),
        ir::join(buffers, {sizes.table, sizes.evaluate(0), sizes.evaluate(task_count(kernel))}));
  };
  const auto call_through_host = [&] {
    host_.run_tasks(define_unpacker(kernel, program, function_for(kernel, sizes), sizes),
                    ir::join({sizes.table}, buffers), sizes.evaluate(task_count(kernel)),
                    sizes.evaluate(kernel.scratch_bytes), sizes.evaluate(kernel.shares));
  };
  if (kernel.is_inlined) {
    emit_statements(scope, kernel.body);
  } else if (kernel.scratch_bytes == 0 && ir::is_serial(kernel)) {
    call_directly();
  } else if (kernel.scratch_bytes == 0 && !kernel.shares.is_constant()) {
    builder_.branch(equal(sizes.evaluate(kernel.shares), 0), call_directly, call_through_host);
  } else {
    call_through_host();
  }
  ++kernels_;
}

}  // namespace jit::codegen::cpu
