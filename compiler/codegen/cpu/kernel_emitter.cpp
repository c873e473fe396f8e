// A kernel's function takes its buffers, a pointer to the sizes and a range of tasks. The entry
// point calls a small one directly. For one that may use threads or needs scratch space, it writes
// the pointers into a frame and hands that to the host, with a function that unpacks it.
#include "compiler/codegen/cpu/kernel_emitter.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/cpu/nest_emitter.h"
#include "compiler/ir/kernel_text.h"

namespace jit::codegen::cpu {
namespace {

using ir::Buffer;
using ir::BufferId;
using ir::Dim;
using ir::Kernel;
using Linkage = CodeBuilder::Linkage;

Dim task_count(const Kernel& kernel) {
  Dim count = 1;
  for (const ir::Axis& axis : kernel.grid) count = count * axis.extent;
  return count;
}

void emit_statements(Scope& scope, const std::vector<ir::Statement>& body) {
  for (const ir::Statement& statement : body) {
    const auto* loop = std::get_if<ir::Loop>(&statement);
    if (loop == nullptr) {
      emit_nest(scope, std::get<ir::Nest>(statement));
      continue;
    }
    scope.builder.loop(scope.evaluate(0), scope.evaluate(loop->axis.extent), 1, {},
                       [&](Code step, const Codes& nothing) {
                         scope.bind(loop->axis.variable, step);
                         emit_statements(scope, loop->body);
                         return nothing;
                       });
  }
}

void emit_task(Scope& scope, const Kernel& kernel, Code task) {
  for (std::size_t i = kernel.grid.size(); i-- > 1;) {
    const Code extent = scope.evaluate(kernel.grid[i].extent);
    const Code rest = task / extent;
    scope.bind(kernel.grid[i].variable, task - rest * extent);
    task = rest;
  }
  scope.bind(kernel.grid.front().variable, task);
  emit_statements(scope, kernel.body);
}

}  // namespace

Sizes::Sizes(Code entries, int size_count)
    : table(entries), count(size_count), scope{*entries.builder} {
  // The load of a size that nothing uses is dead, so it does not matter if the table lacks it.
  for (int id = Dim::steps_id; id < count; ++id)
    scope.sizes[id] =
        scope.builder.load(word(table, id == Dim::steps_id ? count : id), integer_type);
}

Sizes Sizes::with_steps(Code steps) const {
  const Code longer = scope.builder.stack_memory((count + std::int64_t{1}) * itemsize(int64));
  for (int id = 0; id < count; ++id) scope.builder.store(word(longer, id), scope.sizes.at(id));
  scope.builder.store(word(longer, count), steps);
  return {longer, count};
}

const std::string& KernelEmitter::function_for(const Kernel& kernel, int size_count) {
  const auto [entry, is_new] =
      functions_.try_emplace(ir::fingerprint(kernel), fmt::format("kernel{}", kernels_));
  if (!is_new) return entry->second;
  const std::vector<BufferId> buffers = ir::buffers_of(kernel);
  const std::vector types =
      ir::join(std::vector(buffers.size() + 1, pointer_type), {integer_type, integer_type});
  builder_.define(entry->second, Linkage::kernel, types, std::nullopt,
                  [&](const Codes& parameters) {
                    Scope scope = Sizes(parameters[buffers.size()], size_count).scope;
                    for (std::size_t i = 0; i < buffers.size(); ++i)
                      scope.buffers[buffers[i]] = parameters[i];
                    if (kernel.grid.empty()) {
                      emit_statements(scope, kernel.body);
                    } else {
                      builder_.loop(parameters[buffers.size() + 1], parameters.back(), 1, {},
                                    [&](Code task, const Codes& nothing) {
                                      emit_task(scope, kernel, task);
                                      return nothing;
                                    });
                    }
                    return Code();
                  });
  return entry->second;
}

/// A `runtime::TaskFunction`. Its frame holds the sizes and then every buffer but the scratch.
Code KernelEmitter::define_unpacker(const Kernel& kernel, const ir::Program& program,
                                    const std::string& function, int size_count) {
  const std::string name = fmt::format("kernel{}_tasks", kernels_);
  const std::vector types{pointer_type, integer_type, integer_type, pointer_type};
  builder_.define(name, Linkage::internal, types, std::nullopt, [&](const Codes& parameters) {
    std::int64_t next = 0;
    const auto unpack = [&] { return builder_.load(word(parameters[0], next++), pointer_type); };
    const Sizes sizes(unpack(), size_count);
    Codes buffers;
    for (const BufferId id : ir::buffers_of(kernel)) {
      const Buffer& buffer = program.buffers[id];
      buffers.push_back(buffer.kind == Buffer::Kind::scratch
                            ? builder_.address(parameters[3], uint8, sizes.evaluate(buffer.offset))
                            : unpack());
    }
    builder_.call(function, ir::join(buffers, {sizes.table, parameters[1], parameters[2]}));
    return Code();
  });
  return builder_.address_of(name);
}

void KernelEmitter::emit(const Kernel& kernel, const ir::Program& program, const Sizes& sizes,
                         const std::function<Code(BufferId)>& address_of) {
  Scope scope = sizes.scope;
  Codes buffers;
  for (const BufferId id : ir::buffers_of(kernel)) {
    if (program.buffers[id].kind != Buffer::Kind::scratch)
      buffers.push_back(scope.buffers[id] = address_of(id));
  }
  if (kernel.is_inlined) {
    emit_statements(scope, kernel.body);
  } else if (const std::string& function = function_for(kernel, sizes.count);
             ir::is_serial(kernel) && kernel.scratch_bytes == 0) {
    builder_.call(function, ir::join(buffers, {sizes.table, sizes.evaluate(0),
                                               sizes.evaluate(task_count(kernel))}));
  } else {
    host_.run_tasks(define_unpacker(kernel, program, function, sizes.count),
                    ir::join({sizes.table}, buffers), sizes.evaluate(task_count(kernel)),
                    sizes.evaluate(kernel.scratch_bytes), sizes.evaluate(kernel.shares));
  }
  ++kernels_;
}

}  // namespace jit::codegen::cpu
