#include "compiler/ir/work.h"

#include "compiler/ir/dim_analysis.h"

namespace jit::ir {
namespace {

using Kind = Instruction::Kind;

int flops_of(const Instruction& instruction) {
  if (!is_floating(instruction.type)) return 0;
  if (instruction.kind == Kind::reduce) return static_cast<int>(instruction.operands.size());
  if (instruction.is_atomic) return 1;
  // The elementwise primitives before `add` only move or convert.
  if (instruction.kind != Kind::compute || instruction.op < Op::add) return 0;
  return instruction.op == Op::fma ? 2 : 1;
}

Dim points_along(const Nest& nest, AxisSet axes) {
  const auto is_axis = [](const Atom& atom) { return atom.kind == Atom::Kind::axis; };
  Dim points = 1;
  for (std::size_t i = 0; i < nest.axes.size(); ++i) {
    const Axis& axis = nest.axes[i];
    if (has_axis(axes, i))
      points = points * (any_atom(axis.extent, is_axis) ? axis.bound() : axis.extent);
  }
  return points;
}

Work work_of(const Kernel& kernel, const Program& program) {
  Work work;
  std::map<std::pair<BufferId, Kind>, Dim> accesses;
  for (const Nest& nest : kernel.origins) {
    const std::vector<AxisSet> varies = dependences(nest);
    for (std::size_t id = 0; id < nest.body.size(); ++id) {
      const Instruction& instruction = nest.body[id];
      const Dim points =
          points_along(nest, instruction.kind == Kind::reduce ? ~AxisSet() : varies[id]);
      work.flops = work.flops + points * flops_of(instruction);
      if (!instruction.is_access()) continue;
      Dim& count = accesses[{instruction.buffer, instruction.kind}];
      count = count + points;
    }
  }
  for (const auto& [access, count] : accesses) {
    const Buffer& buffer = program.buffers[access.first];
    if (buffer.kind == Buffer::Kind::external || buffer.kind == Buffer::Kind::temporary)
      work.bytes = work.bytes + min(count, buffer.count) * itemsize(buffer.element);
  }
  return work;
}

Work work_of(const Product& product, const Program& program) {
  const auto& [left, right, result] = product.operands;
  const auto bytes = [&](const Product::Matrices& matrices, const Dim& elements) {
    const Buffer& buffer = program.buffers[matrices.buffer];
    return min(product.batches * elements, buffer.count) * itemsize(buffer.element);
  };
  const Dim results = product.rows * product.columns;
  return {bytes(left, product.rows * product.depth) +
              bytes(right, product.depth * product.columns) + bytes(result, results),
          2 * product.batches * results * product.depth};
}

}  // namespace

std::optional<Work> work_of(std::span<const Step> steps, const Program& program) {
  Work total;
  const auto add = [&](const Work& work, const Dim& times) {
    total = {total.bytes + work.bytes * times, total.flops + work.flops * times};
  };
  for (const Step& step : steps) {
    if (const auto* kernel = std::get_if<Kernel>(&step)) {
      add(work_of(*kernel, program), 1);
    } else if (const auto* product = std::get_if<Product>(&step)) {
      add(work_of(*product, program), 1);
    } else if (std::holds_alternative<LibraryCall>(step)) {
      return std::nullopt;
    } else if (const auto* control = std::get_if<Control>(&step)) {
      const Program& body = control->bodies.front();
      const std::optional<Work> each = work_of(body.steps, body);
      if (control->op != Op::scan || !each) return std::nullopt;
      add(*each, control->region->length);
    }
  }
  return total;
}

}  // namespace jit::ir
