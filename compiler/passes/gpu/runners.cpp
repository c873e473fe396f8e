#include "compiler/passes/gpu/runners.h"

#include <algorithm>

#include "compiler/passes/cost.h"
#include "compiler/passes/expand_linalg.h"

namespace jit::passes::gpu {
namespace {

using namespace ir;

// The most points that one nest of a step may have.
constexpr std::int64_t thread_points = 32;
constexpr std::int64_t points_among_many_threads = 256;
constexpr std::int64_t block_points = 32 << 10;

constexpr std::int64_t many_threads = 1024;

std::int64_t size_of(const Dim& points) {
  return points.is_constant() ? points.constant() : std::numeric_limits<std::int64_t>::max();
}

/// The most that one nest, or one copy of a result, does in a control's bodies.
std::int64_t width_of(const Control& control) {
  std::int64_t width = 0;
  const auto widen = [&](std::int64_t points) { width = std::max(width, points); };
  for (const Program& body : control.bodies) {
    Mask is_in_place(body.outputs.size());
    for (const Region::Carry carry : control.region->carries())
      is_in_place[carry.result] = body.leaves_in_place(carry);
    for (const BufferId output : filter(body.outputs, negated(is_in_place))) {
      if (body.buffers[output].slot < body.argument_count)
        widen(size_of(body.buffers[output].count));
    }

    for (const Step& step : body.steps) {
      if (const auto* kernel = std::get_if<Kernel>(&step))
        for_each_nest(kernel->body, [&](const Nest& nest) { widen(size_of(points_of(nest))); });
      const auto* inner = std::get_if<Control>(&step);
      if (inner == nullptr) continue;
      widen(width_of(*inner));
      // Only the host can run its steps side by side.
      if (has_independent_steps(*inner) && size_of(inner->region->length) > thread_points)
        widen(block_points + 1);
    }
  }
  return width;
}

/// A kernel can neither print, nor allocate, nor call a library.
bool needs_the_host(const Region& region) {
  return has_op(region, Op::print) || has_op(region, Op::deliver) ||
         has_op(region, Op::recompute) || has_op(region, Op::library) ||
         has_op(region, Op::collective);
}

/// As `width_of`, before there is a plan. Stacked results are made a row at a time.
std::int64_t width_of(const Graph& graph) {
  std::int64_t width = 0;
  for_each_node(graph, [&](const Node& node) {
    if (has_value(node.op) && node.op != Op::parameter && node.op != Op::result)
      width = std::max(width, size_of(element_count(node.type.shape)));
  });
  return width;
}

}  // namespace

bool has_independent_steps(const Control& control) {
  return control.op == Op::scan && control.region->carries().empty();
}

Runner runner_for(const Control& control) {
  const Region& region = *control.region;
  if (control.op == Op::recompute || needs_the_host(region)) return Runner::host;
  const bool has_many = control.is_parallel && size_of(region.length) >= many_threads;
  const std::int64_t width = width_of(control);
  if (width <= (has_many ? points_among_many_threads : thread_points) &&
      !has_op(region, Op::argsort))
    return Runner::thread;
  return width <= block_points ? Runner::block : Runner::host;
}

bool suits_a_thread_each(const Graph& scan) {
  const auto found = std::ranges::find(scan.nodes, Op::scan, &Node::op);
  if (found == scan.nodes.end()) return false;
  const Region& each = found->region();
  return !will_call_a_library(each.bodies.front()) && !needs_the_host(each) &&
         width_of(each.bodies.front()) <= thread_points;
}

}  // namespace jit::passes::gpu
