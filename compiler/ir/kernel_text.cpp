#include "compiler/ir/kernel_text.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "compiler/ir/matrices.h"
#include "compiler/ir/scanner.h"
#include "compiler/ir/text.h"
#include "compiler/primitives/primitive.h"

namespace jit::ir {
namespace {

std::string axis_text(const Axis& axis) {
  std::string text = fmt::format("{} < {}", axis.variable, axis.extent);
  if (axis.role != Axis::Role::parallel) text += axis.is_reduced() ? " reduced" : " in order";
  if (axis.lanes > 1) text += fmt::format(" lanes {}", axis.lanes);
  if (axis.unroll > 1) text += fmt::format(" unroll {}", axis.unroll);
  return text;
}

std::string axes_text(const std::vector<Axis>& axes) {
  std::vector<std::string> texts(axes.size());
  std::ranges::transform(axes, texts.begin(), axis_text);
  return fmt::format("({})", fmt::join(texts, ", "));
}

std::string comment_on(const Location& location) {
  return location ? "  # " + short_text(location) : "";
}

class KernelPrinter {
 public:
  /// With `renumbered`, prints what the code depends on and nothing else.
  explicit KernelPrinter(const std::vector<BufferId>* renumbered = nullptr)
      : renumbered_(renumbered) {}

  std::string print(const Kernel& kernel) {
    if (!kernel.grid.empty()) text_ = fmt::format("tasks {} ", axes_text(kernel.grid));
    if (kernel.threads > 1)
      text_ += fmt::format("threads ({} < {}) ", thread_variable(kernel.threads), kernel.threads);
    text_ += "{\n";
    print(kernel.body, 1);
    return text_ + "}\n";
  }

 private:
  void line(int depth, std::string_view content) {
    text_ += fmt::format("{:{}}{}\n", "", 2 * depth, content);
  }

  void print(const std::vector<Statement>& body, int depth) {
    for (const Statement& statement : body) {
      if (const auto* loop = std::get_if<Loop>(&statement)) {
        std::string head = "for " + axis_text(loop->axis);
        if (loop->shares != 0) head += fmt::format(" on threads if {}", loop->shares);
        if (loop->condition >= 0) head += " if " + element(loop->condition, 0);
        line(depth, head + " {");
        print(loop->body, depth + 1);
      } else {
        print(std::get<Nest>(statement), depth);
      }
      line(depth, "}");
    }
  }

  void print(const Nest& nest, int depth) {
    if (nest.waits) line(depth, "barrier");
    std::string head = (nest.is_convolution ? "convolution "
                        : nest.is_matmul    ? "matmul "
                                            : "nest ") +
                       axes_text(nest.axes);
    if (nest.team.size > 1)
      head += fmt::format(" in teams of {}, {} apart", nest.team.size, nest.team.spacing);
    if (nest.runs != 1) head += fmt::format(" if {}", nest.runs);
    line(depth, head + " {");
    for (std::size_t id = 0; id < nest.body.size(); ++id) {
      const Instruction& instruction = nest.body[id];
      std::string content = instruction.inner ? "| " : "";
      if (instruction.kind != Instruction::Kind::store) {
        content += fmt::format("%{}: {} = ", id, instruction.type);
      }
      content += expression(instruction);
      if (instruction.guard != no_instruction) content += fmt::format(" if %{}", instruction.guard);
      if (renumbered_ == nullptr) content += comment_on(instruction.location);
      line(depth + 1, content);
    }
  }

  [[nodiscard]] std::string element(BufferId buffer, const Dim& index) const {
    const auto number = renumbered_ != nullptr
                            ? std::ranges::find(*renumbered_, buffer) - renumbered_->begin()
                            : buffer;
    return fmt::format("b{}[{}]", number, index);
  }

  [[nodiscard]] std::string expression(const Instruction& instruction) const {
    const std::string_view op = primitives::primitive(instruction.op).name;
    switch (instruction.kind) {
      case Instruction::Kind::literal:
        return renumbered_ != nullptr ? fmt::format("{:#x}", instruction.literal.bits())
                                      : instruction.literal.text();
      case Instruction::Kind::index: return to_string(instruction.index);
      case Instruction::Kind::load: return element(instruction.buffer, instruction.index);
      case Instruction::Kind::compute:
        return fmt::format("{} %{}", op, fmt::join(instruction.operands, ", %"));
      case Instruction::Kind::reduce:
        return fmt::format("reduce {} %{}", op, fmt::join(instruction.operands, " * %"));
      case Instruction::Kind::store:
        return fmt::format("{} = {}%{}", element(instruction.buffer, instruction.index),
                           instruction.is_atomic ? fmt::format("atomic {} ", op) : "",
                           instruction.operands[0]);
    }
    runtime::unreachable("an instruction of no kind");
  }

  const std::vector<BufferId>* renumbered_;
  std::string text_;
};

std::string place_text(const Buffer& buffer) {
  if (buffer.kind == Buffer::Kind::external) return fmt::format("slot {}", buffer.slot);
  if (buffer.kind == Buffer::Kind::scratch) return fmt::format("scratch + {}", buffer.offset);
  if (buffer.kind == Buffer::Kind::local) return "registers";
  return fmt::format("workspace + {}  # {}", buffer.offset, buffer.reason);
}

std::string buffer_list(const std::vector<BufferId>& buffers, const Roles& roles = {}) {
  std::string text;
  for (std::size_t i = 0; i < buffers.size(); ++i)
    text += fmt::format("{} {}b{}", i == 0 ? "" : ",", roles.empty() ? "" : role_text(roles[i]),
                        buffers[i]);
  return text;
}

std::string indented(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c != '\n' && (result.empty() || result.back() == '\n')) result += "  ";
    result += c;
  }
  return result;
}

std::string matrices_text(const Product::Matrices& matrices) {
  return fmt::format("b{}[{}; strides {}, {}, {}]", matrices.buffer, matrices.offset,
                     matrices.batch_stride, matrices.row_stride, matrices.column_stride);
}

std::string_view runner_text(const Control& control) {
  if (control.runner == Runner::host) return " from the host";
  if (control.runner == Runner::block)
    return control.is_parallel ? " a block to a step" : " in one block";
  return control.is_parallel ? " a thread to a step" : "";
}

std::string failure_text(const Failure& failure, const Location& location) {
  return quoted_text(fmt::format("{}: {}", failure.op, failure.problem)) + comment_on(location);
}

std::string request_text(const Request& request) {
  const std::vector<BufferId>& operands = request.operands;
  if (const auto* delivery = std::get_if<Delivery>(&request.effect))
    return fmt::format("deliver b{} as output {}, with its shape in b{}", operands[0],
                       delivery->output, operands[1]);
  if (const auto* assignment = std::get_if<Assignment>(&request.effect))
    return fmt::format("assign b{} to variable {}", operands[0], assignment->variable);
  return "print" + buffer_list(operands);
}

std::string program_text(const Program& program, bool is_body, int& kernels);

std::string step_text(const Step& step, int& kernels) {
  if (const auto* kernel = std::get_if<Kernel>(&step))
    return fmt::format("kernel {} {}", kernels++, KernelPrinter().print(*kernel));
  if (const auto* check = std::get_if<Check>(&step))
    return fmt::format("check b{} {}\n", check->verdict,
                       failure_text(check->failure, check->location));
  if (const auto* request = std::get_if<Request>(&step)) return request_text(*request) + "\n";
  if (const auto* product = std::get_if<Product>(&step)) {
    const auto& [left, right, result] = product->operands;
    return fmt::format("kernel {} cublas ({} of {} by {}, {} deep) {} = {} @ {}{}\n", kernels++,
                       product->batches, product->rows, product->columns, product->depth,
                       matrices_text(result), matrices_text(left), matrices_text(right),
                       comment_on(product->location));
  }
  if (const auto* call = std::get_if<LibraryCall>(&step)) {
    return fmt::format("kernel {} library {} ({} of {} by {}, {}){}{}\n", kernels++,
                       name_of(call->routine), call->batches, call->rows, call->columns, call->type,
                       buffer_list(call->buffers), comment_on(call->location));
  }
  if (const auto* exchange = std::get_if<Exchange>(&step)) {
    return fmt::format("collective {} b{} -> b{}{}\n", name_of(exchange->collective.pattern()),
                       exchange->buffers[0], exchange->buffers[1],
                       exchange->is_joined ? ", sent with the next" : "");
  }
  const auto& control = std::get<Control>(step);
  const Region& region = *control.region;
  std::string text = fmt::format("{}{}{} ->{}", primitives::primitive(control.op).name,
                                 buffer_list(control.operands, region.operands),
                                 region_attributes(control.op, region),
                                 buffer_list(control.results, region.results));
  text += runner_text(control);
  for (const Program& body : control.bodies)
    text += fmt::format(" {{\n{}}}", indented(program_text(body, true, kernels)));
  return text + "\n";
}

std::string program_text(const Program& program, bool is_body, int& kernels) {
  std::string text;
  for (const auto& [requirement, location] : program.requirements) {
    text += fmt::format("require {} >= 0 {}\n", requirement.slack,
                        failure_text(requirement.failure, location));
  }
  text += fmt::format("workspace {} bytes\n", program.workspace_bytes);
  for (std::size_t id = 0; id < program.buffers.size(); ++id) {
    const Buffer& buffer = program.buffers[id];
    if (buffer.kind == Buffer::Kind::unused) continue;
    text +=
        fmt::format("b{}: {}[{}] at {}\n", id, buffer.element, buffer.count, place_text(buffer));
  }
  for (const std::size_t slot : program.overwritten) {
    text += fmt::format("slot {} is overwritten{}\n", slot,
                        is_body ? "" : ", so the call copies it unless it was moved in");
  }
  for (const Step& step : program.steps) text += "\n" + step_text(step, kernels);
  text += "\nreturn";
  for (const BufferId output : program.outputs) text += fmt::format(" b{}", output);
  return text + "\n";
}

}  // namespace

std::string to_text(const Program& program) {
  int kernels = 0;
  return program_text(program, false, kernels);
}

std::string fingerprint(const Kernel& kernel) {
  const std::vector<BufferId> buffers = buffers_of(kernel);
  return KernelPrinter(&buffers).print(kernel);
}

}  // namespace jit::ir
