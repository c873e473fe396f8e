#include "compiler/passes/registers.h"

#include <algorithm>

#include "compiler/passes/cost.h"

namespace jit::passes {
namespace {

using namespace ir;

constexpr int most_locals = 1024;  // bounds the stack, and LLVM's time
/// Inlined kernels make one block, in whose loads and stores LLVM's time is far from linear.
constexpr std::int64_t most_inlined_accesses = 2048;
constexpr std::int64_t few_points = 4;
constexpr std::int64_t most_scalar_points = 16;
constexpr int heaviest_scalar_op = 8;

/// Each step of a loop waits for the last, so latency counts: scalars need no shuffles, and choices
/// by position fold away. Only a costly function still gains from lanes.
bool is_better_as_scalars(const Nest& nest) {
  if (std::ranges::count(nest.axes, Axis::Role::sequential, &Axis::role) > 0) return false;
  const Dim points = points_of(nest);
  const std::vector<AxisSet> varies = dependences(nest);
  bool uses_position = false;
  for (std::size_t id = 0; id < nest.body.size(); ++id) {
    if (varies[id] == 0) continue;
    if (cost_of(nest.body[id]) > heaviest_scalar_op) return false;
    uses_position |= nest.body[id].kind == Instruction::Kind::index;
  }
  return points.is_constant() && points != 0 &&
         points.constant() <= (uses_position ? most_scalar_points : few_points);
}

bool is_straight_line(const Statement& statement) {
  const auto* nest = std::get_if<Nest>(&statement);
  return nest != nullptr && std::ranges::all_of(nest->axes, [](const Axis& axis) {
           return axis.extent.is_constant() && axis.extent.constant() < 2 * axis.step();
         });
}

/// The loads and stores of straight-line code.
std::int64_t count_accesses(const Kernel& kernel) {
  std::int64_t count = 0;
  for_each_nest(kernel.body, [&](const Nest& nest) {
    const std::vector<AxisSet> varies = dependences(nest);
    for (std::size_t id = 0; id < nest.body.size(); ++id) {
      std::int64_t copies = nest.body[id].is_access() ? 1 : 0;
      for (std::size_t i = 0; i < nest.axes.size(); ++i) {
        if (has_axis(varies[id], i))
          copies *= ceil_div(nest.axes[i].extent, nest.axes[i].lanes).constant();
      }
      count += copies;
    }
  });
  return count;
}

}  // namespace

void keep_in_registers(Program& body, const compiler::Target& target) {
  std::int64_t accesses = 0;
  for (Step& step : body.steps) {
    auto* kernel = std::get_if<Kernel>(&step);
    if (kernel == nullptr || !is_serial(*kernel)) continue;
    for (const BufferId id :
         buffers_of(*kernel)) {  // so that calling it needs no help from the host
      Buffer& buffer = body.buffers[id];
      if (buffer.kind == Buffer::Kind::scratch) buffer.kind = Buffer::Kind::temporary;
    }
    for_each_nest(kernel->body, [](Nest& nest) {
      if (!is_better_as_scalars(nest)) return;
      for (Axis& axis : nest.axes) {
        axis.lanes = 1;
        axis.unroll = static_cast<int>(axis.extent.constant());
      }
    });
    kernel->is_inlined =
        kernel->grid.empty() && std::ranges::all_of(kernel->body, is_straight_line);
    if (!kernel->is_inlined || target.is_gpu()) continue;
    accesses += count_accesses(*kernel);
    kernel->is_inlined = accesses <= most_inlined_accesses;
  }
  if (!target.is_gpu() && is_long(body.steps)) return;
  int locals = 0;
  for (Buffer& buffer : body.buffers) {
    if (buffer.kind == Buffer::Kind::temporary && fits_locally(buffer.bytes()) &&
        locals++ < most_locals)
      buffer.kind = Buffer::Kind::local;
  }
}

}  // namespace jit::passes
