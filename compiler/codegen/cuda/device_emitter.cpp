#include "compiler/codegen/cuda/device_emitter.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/cuda/resident_emitter.h"
#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/kernel_name.h"
#include "compiler/ir/kernel_text.h"

namespace jit::codegen::cuda {
namespace {

using ir::Buffer;
using ir::BufferId;
using ir::Step;

/// Threads that each take a step wait on their own arithmetic, so they are spread thinly.
constexpr int threads_with_a_step_each = 64;

constexpr std::ptrdiff_t most_steps_in_a_launch = 16;

using ir::Steps;

/// Between two such steps a barrier does what would take a launch.
bool needs_one_block(const Step& step) {
  const auto* kernel = std::get_if<ir::Kernel>(&step);
  return std::holds_alternative<ir::Check>(step) ||
         (kernel != nullptr && task_count(*kernel) == 1 && kernel->threads == ir::block_threads);
}

/// The first of the steps, and those that share its launch.
Steps first_launch(Steps steps) {
  const std::ptrdiff_t count = std::ranges::find_if_not(steps, needs_one_block) - steps.begin();
  return steps.first(std::clamp<std::ptrdiff_t>(count, 1, most_steps_in_a_launch));
}

bool writes(const Step& step, BufferId id) {
  if (const auto* control = std::get_if<ir::Control>(&step))
    return std::ranges::count(control->results, id) > 0 ||
           std::ranges::count(control->operands, id) == 0;
  bool found = false;
  if (const auto* kernel = std::get_if<ir::Kernel>(&step)) {
    ir::for_each_nest(kernel->body, [&](const ir::Nest& nest) {
      for (const ir::Instruction& instruction : nest.body)
        found |= instruction.kind == ir::Instruction::Kind::store && instruction.buffer == id;
    });
  }
  return found;
}

/// All that the code of a kernel depends on.
std::string identity_of(const ir::Kernel& kernel, const ir::Program& program,
                        const SizeIds& sizes) {
  std::string text =
      fmt::format("{}{} {}", ir::fingerprint(kernel), fmt::join(sizes, ","), kernel.scratch_bytes);
  for (const BufferId id : ir::buffers_of(kernel)) {
    const Buffer& buffer = program.buffers[id];
    text += buffer.kind == Buffer::Kind::scratch ? fmt::format(" {}", buffer.offset)
            : buffer.kind == Buffer::Kind::local ? " local"
                                                 : " given";
  }
  return text;
}

class DeviceEmitter {
 public:
  DeviceEmitter(CodeBuilder& builder, const ir::Program& program)
      : builder_(builder), names_(program), checks_(std::ssize(program.requirements)) {
    ir::for_each_step(
        program, [&](const Step& step) { has_checks_ |= std::holds_alternative<ir::Check>(step); });
  }

  void emit(const ir::Program& program, const SizeIds& sizes) {
    for (Steps rest = program.steps; !rest.empty();) {
      const Steps together = first_launch(rest);
      rest = rest.subspan(together.size());
      const Step& step = together.front();
      const auto* control = std::get_if<ir::Control>(&step);
      if (control != nullptr && control->runner == ir::Runner::host) {
        for (const ir::Program& body : control->bodies) emit(body, sizes_inside(*control, sizes));
      } else if (!std::holds_alternative<ir::Request>(step) &&
                 !std::holds_alternative<ir::Exchange>(step) && !ir::is_in_a_library(step)) {
        add_launch(together, program, sizes);
      }
    }
  }

  DeviceCode code;

 private:
  void add_launch(Steps steps, const ir::Program& program, const SizeIds& sizes) {
    const Step& step = steps.front();
    Launch& launch = code.launches[&step] = {std::ssize(code.kernels), 1, {}, steps};
    for (const Step& each : steps) {
      code.launches.try_emplace(&each, Launch{launch.kernel, 0, {}});
      for (const BufferId id : ir::buffers_of(each)) {
        const Buffer::Kind kind = program.buffers[id].kind;
        if (kind != Buffer::Kind::scratch && kind != Buffer::Kind::local &&
            std::ranges::count(launch.buffers, id) == 0)
          launch.buffers.push_back(id);
      }
    }

    int threads = 1;
    if (steps.size() > 1) {
      threads = ir::block_threads;
    } else if (const auto* kernel = std::get_if<ir::Kernel>(&step)) {
      threads = kernel->threads;
      launch.blocks = task_count(*kernel);
      launch.kernel =
          numbers_.try_emplace(identity_of(*kernel, program, sizes), launch.kernel).first->second;
      if (launch.kernel < std::ssize(code.kernels)) return;
    } else if (const auto* control = std::get_if<ir::Control>(&step)) {
      const bool has_blocks = control->runner == ir::Runner::block;
      if (control->is_parallel) {
        threads = threads_with_a_step_each;
        launch.blocks = ceil_div(control->region->length, has_blocks ? 1 : threads);
      }
      if (has_blocks) threads = ir::block_threads;
    }
    define(steps, program, sizes, launch, describe(steps, threads));
  }

  const runtime::GpuKernel& describe(Steps steps, int threads) {
    runtime::GpuKernel made{names_.of(steps), threads, 0, false};
    if (std::ranges::count(code.kernels, made.name, &runtime::GpuKernel::name) > 0)
      made.name += fmt::format("_{}", code.kernels.size());
    ir::for_each_step(steps, [&](const Step& part) {
      if (const auto* kernel = std::get_if<ir::Kernel>(&part))
        made.shared_bytes = std::max(made.shared_bytes, kernel->scratch_bytes.constant());
      const auto* control = std::get_if<ir::Control>(&part);
      made.reports |= std::holds_alternative<ir::Check>(part) ||
                      (has_checks_ && control != nullptr && control->op == ir::Op::while_loop);
    });
    if (made.reports)
      made.shared_bytes = std::max<std::int64_t>(made.shared_bytes, itemsize(int64));
    return code.kernels.emplace_back(std::move(made));
  }

  void define(Steps steps, const ir::Program& program, const SizeIds& sizes, const Launch& launch,
              const runtime::GpuKernel& kernel) {
    const auto buffer_count = std::ssize(launch.buffers);
    const auto size_count = std::ssize(sizes);
    std::vector types =
        ir::join(std::vector(buffer_count, pointer_type), std::vector(size_count, integer_type));
    if (kernel.reports) types = ir::join(types, {pointer_type, integer_type, pointer_type});

    builder_.define(kernel.name, CodeBuilder::Linkage::exported, types, std::nullopt,
                    [&](const Codes& parameters) {
                      const auto values = parameters.begin() + buffer_count;
                      const auto rest = values + size_count;
                      Frame frame{program, {builder_, sizes, {values, rest}}};
                      for (std::size_t i = 0; i < launch.buffers.size(); ++i)
                        frame.known[launch.buffers[i]] = parameters[i];
                      const Code block = builder_.block_number(
                          ir::constant_bound(launch.blocks).value_or(INT32_MAX));
                      std::optional<Reporting> reporting;
                      if (kernel.reports) reporting.emplace(rest[0], rest[1], rest[2], checks_);
                      emit_resident(steps, frame, block, kernel.threads, reporting);
                      return Code();
                    });

    ir::Mask read_only;
    for (const BufferId id : launch.buffers) {
      // A later step's temporary may be in the memory of an earlier one's.
      const bool keeps_its_memory =
          steps.size() == 1 || program.buffers[id].kind == Buffer::Kind::external;
      read_only.push_back(keeps_its_memory && std::ranges::none_of(steps, [&](const Step& step) {
                            return writes(step, id);
                          }));
    }
    builder_.make_launchable(kernel.name, kernel.threads, read_only);
  }

  CodeBuilder& builder_;
  ir::KernelNames names_;
  bool has_checks_ = false;
  std::int64_t checks_;
  std::unordered_map<std::string, std::int64_t> numbers_;
};

}  // namespace

DeviceCode emit_device_code(CodeBuilder& builder, const ir::Program& program) {
  DeviceEmitter emitter(builder, program);
  emitter.emit(program, given_sizes(program));
  return std::move(emitter.code);
}

}  // namespace jit::codegen::cuda
