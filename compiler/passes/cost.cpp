#include "compiler/passes/cost.h"

#include <algorithm>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/sizes.h"
#include "compiler/primitives/primitive.h"

namespace jit::passes {

using namespace ir;

std::int64_t estimate(const Dim& extent, std::span<const std::int64_t> typical_sizes) try {
  constexpr std::int64_t unknown_size = 512;
  const Dim value = substitute(extent, [&](const Atom& atom) -> std::optional<Dim> {
    if (atom.kind != Atom::Kind::size) return 0;
    return atom.id >= 0 && atom.id < std::ssize(typical_sizes) ? typical_sizes[atom.id]
                                                               : unknown_size;
  });
  return std::max<std::int64_t>(value.constant(), 1);
} catch (const limit_error&) {  // a product of many unknown sizes
  return ir::most_elements;
}

bool suits_a_library(const Shape& domain) {
  const auto is_thick = [](const Dim& size) { return estimate(size) >= thinnest_library_product; };
  return domain.size() >= 3 && std::all_of(domain.end() - 3, domain.end(), is_thick) &&
         estimate(element_count(domain)) >= library_products;
}

Dim points_of(const Nest& nest) {
  Dim points = 1;
  for (const Axis& axis : nest.axes) points = points * axis.extent;
  return points;
}

int cost_of(const Instruction& instruction) {
  switch (instruction.kind) {
    case Instruction::Kind::literal: return 0;
    case Instruction::Kind::store: return 2;
    case Instruction::Kind::compute: return primitives::primitive(instruction.op).cost;
    default: return 1;
  }
}

int body_cost(const Nest& nest, bool inner) {
  int cost = 0;
  for (const Instruction& instruction : nest.body) {
    const bool runs_inside = instruction.inner || instruction.kind == Instruction::Kind::reduce;
    if (runs_inside == inner) cost += cost_of(instruction);
  }
  return cost;
}

int lanes_of(const Nest& nest, const compiler::Target& target) {
  constexpr int much_work = 32;  // instructions
  int widest = 1;
  int widest_float = 0;
  const std::vector<AxisSet> varies = dependences(nest);
  for (std::size_t id = 0; id < nest.body.size(); ++id) {
    if (varies[id] == 0) continue;
    const dtype type = nest.body[id].type;
    int& slot = is_floating(type) ? widest_float : widest;
    slot = std::max(slot, itemsize(type));
  }
  const int width = widest_float > 0 ? widest_float : widest;
  // A wide result of much narrow work, as random bits are, had better take two registers.
  int narrow_excess = 0;
  for (std::size_t id = 0; id < nest.body.size(); ++id) {
    const dtype type = nest.body[id].type;
    if (varies[id] != 0 && type != bool_) narrow_excess += itemsize(type) < width ? 1 : -1;
  }
  return target.vector_bytes / width * (narrow_excess > much_work && !target.is_gpu() ? 2 : 1);
}

Dim work_of(const Nest& nest, const compiler::Target& target) {
  Dim kept = 1;
  Dim reduced = 1;
  for (const Axis& axis : nest.axes) {
    Dim& count = axis.is_reduced() ? reduced : kept;
    count = count * axis.extent;
  }
  // A register tile shares a matmul's loads among its multiplies.
  const int inner = nest.is_matmul ? 1 : body_cost(nest, true);
  return floor_div(kept * (reduced * inner + body_cost(nest, false)), lanes_of(nest, target));
}

}  // namespace jit::passes
