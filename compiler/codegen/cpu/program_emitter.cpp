// A kernel's function takes its buffers, a pointer to the sizes and a range of tasks. The entry
// point calls a small one directly. For one that may use threads or needs scratch space, it writes
// the pointers into a frame and hands that to the host, with a function that unpacks it.
#include "compiler/codegen/cpu/program_emitter.h"

#include <cstddef>
#include <unordered_map>

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/cpu/nest_emitter.h"
#include "compiler/ir/kernel_text.h"
#include "runtime/host.h"

namespace jit::codegen::cpu {
namespace {

using ir::Buffer;
using ir::BufferId;
using ir::Dim;
using ir::Kernel;
using runtime::Host;
using runtime::Status;
using Linkage = CodeBuilder::Linkage;

constexpr std::int64_t largest_stack_workspace = 16 << 10;
constexpr CodeType integer_type{int64};
constexpr CodeType status_type{int32};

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

class ProgramEmitter {
 public:
  ProgramEmitter(CodeBuilder& builder, const ir::Program& program)
      : builder_(builder), program_(program) {}

  void emit() {
    builder_.define(entry_symbol, Linkage::exported, std::vector(3, pointer_type), status_type,
                    [&](const Codes& parameters) {
                      host_ = parameters[0];
                      externals_ = parameters[1];
                      sizes_ = parameters[2];
                      const Scope scope = scope_with(sizes_);
                      find_workspace(scope);
                      for (const ir::Step& step : program_.steps) {
                        std::visit([&](const auto& which) { emit_step(scope, which); }, step);
                      }
                      return status(Status::success);
                    });
  }

 private:
  Code number(std::size_t value) { return builder_.constant(static_cast<std::int64_t>(value)); }
  Code status(Status value) { return builder_.constant(static_cast<std::int32_t>(value)); }
  Code word(Code table, std::size_t i) { return builder_.address(table, int64, number(i)); }

  Code call_host(std::size_t member, const Codes& arguments,
                 const std::optional<CodeType>& result) {
    const Code function =
        builder_.load(builder_.address(host_, uint8, number(member)), pointer_type);
    return builder_.call(function, ir::join({host_}, arguments), result);
  }

  Scope scope_with(Code sizes) {
    Scope scope{builder_};
    for (int id = 0; id < program_.size_count; ++id)
      scope.sizes[id] = builder_.load(word(sizes, id), integer_type);
    return scope;
  }

  void find_workspace(const Scope& scope) {
    const Dim& bytes = program_.workspace_bytes;
    if (bytes == 0) return;
    if (bytes.is_constant() && bytes.constant() <= largest_stack_workspace) {
      workspace_ = builder_.stack_memory(bytes.constant());
      return;
    }
    workspace_ =
        call_host(offsetof(Host, allocate_workspace), {scope.evaluate(bytes)}, pointer_type);
    builder_.return_if(equal(builder_.op("llvm.ptrtoint", integer_type, {workspace_}), 0),
                       [&] { return status(Status::out_of_memory); });
  }

  Code address_of(const Scope& scope, BufferId id) {
    const Buffer& buffer = program_.buffers[id];
    if (buffer.kind == Buffer::Kind::external)
      return builder_.load(word(externals_, buffer.slot), pointer_type);
    return builder_.address(workspace_, uint8, scope.evaluate(buffer.offset));
  }

  [[nodiscard]] bool is_scratch(BufferId id) const {
    return program_.buffers[id].kind == Buffer::Kind::scratch;
  }

  /// The name of the function for `kernel`, which is defined unless an equal one has been.
  const std::string& function_for(const Kernel& kernel) {
    const auto [entry, is_new] =
        functions_.try_emplace(ir::fingerprint(kernel), fmt::format("kernel{}", kernels_));
    if (!is_new) return entry->second;

    const std::vector<BufferId> buffers = ir::buffers_of(kernel);
    const std::vector types =
        ir::join(std::vector(buffers.size() + 1, pointer_type), {integer_type, integer_type});
    builder_.define(entry->second, Linkage::kernel, types, std::nullopt,
                    [&](const Codes& parameters) {
                      Scope scope = scope_with(parameters[buffers.size()]);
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

  static void emit_task(Scope& scope, const Kernel& kernel, Code task) {
    for (std::size_t i = kernel.grid.size(); i-- > 1;) {
      const Code extent = scope.evaluate(kernel.grid[i].extent);
      const Code rest = task / extent;
      scope.bind(kernel.grid[i].variable, task - rest * extent);
      task = rest;
    }
    scope.bind(kernel.grid.front().variable, task);
    emit_statements(scope, kernel.body);
  }

  /// A `runtime::TaskFunction`. Its frame holds the sizes and then every buffer but the scratch.
  Code define_unpacker(const Kernel& kernel, const std::string& function) {
    const std::string name = fmt::format("kernel{}_tasks", kernels_);
    const std::vector types{pointer_type, integer_type, integer_type, pointer_type};
    builder_.define(name, Linkage::internal, types, std::nullopt, [&](const Codes& parameters) {
      std::size_t next = 0;
      const auto unpack = [&] { return builder_.load(word(parameters[0], next++), pointer_type); };
      const Code sizes = unpack();
      const Scope scope = scope_with(sizes);
      Codes buffers;
      for (const BufferId id : ir::buffers_of(kernel)) {
        buffers.push_back(is_scratch(id)
                              ? builder_.address(parameters[3], uint8,
                                                 scope.evaluate(program_.buffers[id].offset))
                              : unpack());
      }
      builder_.call(function, ir::join(buffers, {sizes, parameters[1], parameters[2]}));
      return Code();
    });
    return builder_.address_of(name);
  }

  void emit_step(const Scope& scope, const Kernel& kernel) {
    const std::string& function = function_for(kernel);
    Codes buffers;
    for (const BufferId id : ir::buffers_of(kernel)) {
      if (!is_scratch(id)) buffers.push_back(address_of(scope, id));
    }
    const Code tasks = scope.evaluate(task_count(kernel));
    const bool is_serial = kernel.grid.empty() || kernel.shares == 0;
    if (is_serial && kernel.scratch_bytes == 0) {
      builder_.call(function, ir::join(buffers, {sizes_, number(0), tasks}));
    } else {
      const Codes contents = ir::join({sizes_}, buffers);
      const Code frame = frame_of(contents.size());
      for (std::size_t i = 0; i < contents.size(); ++i) builder_.store(word(frame, i), contents[i]);
      const Code outcome =
          call_host(offsetof(Host, run_tasks),
                    {define_unpacker(kernel, function), frame, tasks,
                     scope.evaluate(kernel.scratch_bytes), scope.evaluate(kernel.shares)},
                    status_type);
      builder_.return_if(not_equal(outcome, status(Status::success)), [&] { return outcome; });
    }
    ++kernels_;
  }

  /// Stack space for `words` pointers. Kernels run one at a time, so they share it.
  Code frame_of(std::size_t words) {
    if (words > frame_words_) {
      frame_words_ = 2 * words;
      frame_ = builder_.stack_memory(static_cast<std::int64_t>(frame_words_ * sizeof(void*)));
    }
    return frame_;
  }

  void emit_step(const Scope& scope, const ir::Check& check) {
    const Code verdict = address_of(scope, check.verdict);
    builder_.return_if(equal(builder_.load(verdict, integer_type), 0), [&] {
      const Code details = scope.evaluate(program_.buffers[check.verdict].count - 1);
      call_host(offsetof(Host, report), {number(checks_), word(verdict, 1), details}, std::nullopt);
      return status(Status::check_failed);
    });
    ++checks_;
  }

  CodeBuilder& builder_;
  const ir::Program& program_;
  Code host_;
  Code externals_;
  Code sizes_;
  Code workspace_;
  Code frame_;
  std::size_t frame_words_ = 0;
  std::size_t kernels_ = 0;
  std::size_t checks_ = 0;
  std::unordered_map<std::string, std::string> functions_;  ///< by fingerprint
};

}  // namespace

void emit_program(CodeBuilder& builder, const ir::Program& program) {
  ProgramEmitter(builder, program).emit();
}

}  // namespace jit::codegen::cpu
