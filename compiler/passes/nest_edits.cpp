#include "compiler/passes/nest_edits.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/dim_analysis.h"

namespace jit::passes {
namespace {

using namespace ir;

void replace_variable(Nest& nest, const Dim& variable, const Dim& value) {
  for (Instruction& instruction : nest.body) {
    instruction.index = substitute(instruction.index, variable, value);
  }
  for (Axis& axis : nest.axes) axis.extent = substitute(axis.extent, variable, value);
}

Dim with_bound(const Axis& axis, const Dim& bound) {
  return Dim::axis(axis.variable.as_atom()->id, bound);
}

/// A constant that some offset divides `axis` by, and that divides its extent.
std::optional<std::int64_t> divisor_of(const Nest& nest, const Axis& axis) {
  std::optional<std::int64_t> found;
  if (!axis.extent.is_constant()) return found;
  const auto divides_axis = [&](const Atom& atom) {
    if (atom.kind != Atom::Kind::quotient || !atom.right.is_constant()) return false;
    const std::optional<Dim> stride = stride_of(atom.left, axis.variable);
    if (!stride || !stride->is_constant() || stride->constant() <= 0 ||
        atom.right.constant() % stride->constant() != 0) {
      return false;
    }
    const std::int64_t divisor = atom.right.constant() / stride->constant();
    const std::int64_t extent = axis.extent.constant();
    if (divisor > 1 && divisor < extent && extent % divisor == 0) found = divisor;
    return found.has_value();
  };
  for (const Instruction& instruction : nest.body) {
    if (any_atom(instruction.index, divides_axis)) break;
  }
  return found;
}

bool walk_as_one(const Nest& nest, const Axis& outer, const Axis& inner) {
  const auto depends = [&](const Axis& axis) {
    return mentions(axis.extent, outer.variable) || mentions(axis.extent, inner.variable);
  };
  return outer.role == inner.role && std::ranges::none_of(nest.axes, depends) &&
         std::ranges::all_of(nest.body, [&](const Instruction& instruction) {
           const std::optional<Dim> long_stride = stride_of(instruction.index, outer.variable);
           const std::optional<Dim> short_stride = stride_of(instruction.index, inner.variable);
           return long_stride && short_stride && *long_stride == *short_stride * inner.extent;
         });
}

Instruction renumbered(Instruction instruction, const std::vector<InstructionId>& became) {
  for (InstructionId& operand : instruction.operands) operand = became[operand];
  if (instruction.guard != no_instruction) instruction.guard = became[instruction.guard];
  instruction.index = substitute(instruction.index, [&](const Atom& atom) -> std::optional<Dim> {
    if (atom.kind != Atom::Kind::loaded) return std::nullopt;
    return Dim::loaded(became[atom.id], atom.left);
  });
  return instruction;
}

void rebuild(Nest& nest, const BodyEdit& edit) {
  std::vector<Instruction> body;
  std::vector<InstructionId> became;
  for (Instruction& instruction : nest.body) {
    const auto id = static_cast<InstructionId>(became.size());
    became.push_back(edit(id, renumbered(std::move(instruction), became), body));
  }
  nest.body = std::move(body);
}

}  // namespace

std::vector<Axis> axes_that_are(const Nest& nest, Axis::Role role) {
  std::vector<Axis> axes = nest.axes;
  std::erase_if(axes, [&](const Axis& axis) { return axis.role != role; });
  return axes;
}

Shape extents_of(std::span<const Axis> axes) {
  Shape extents;
  for (const Axis& axis : axes) extents.push_back(axis.extent);
  return extents;
}

Shape variables_of(std::span<const Axis> axes) {
  Shape variables;
  for (const Axis& axis : axes) variables.push_back(axis.variable);
  return variables;
}

void fix_axis(Nest& nest, std::size_t i, const Dim& value) {
  replace_variable(nest, nest.axes[i].variable, value);
  nest.axes.erase(nest.axes.begin() + static_cast<std::ptrdiff_t>(i));
}

Axis tiles_of(const Axis& axis, const Dim& tile, AxisNames& names) {
  if (is_at_most(axis.bound(), tile)) return {0, 1};
  // An empty reduction still has a result to write, so it gets one tile, an empty one.
  const Dim least = axis.is_reduced() ? 1 : 0;
  return {names.fresh(max(ceil_div(axis.bound(), tile), least)),
          max(ceil_div(axis.extent, tile), least)};
}

void narrow_axis(Nest& nest, std::size_t i, const Axis& tiles, const Dim& tile) {
  if (tiles.variable == 0) return;
  Axis& axis = nest.axes[i];
  const Dim first = tiles.variable * tile;
  const Dim narrow = with_bound(axis, tile);
  replace_variable(nest, axis.variable, first + narrow);
  axis.variable = narrow;
  axis.extent = tile == 1 && !axis.is_reduced() ? 1 : min(tile, axis.extent - first);
}

Axis split_axis(Nest& nest, std::size_t i, const Dim& tile, AxisNames& names) {
  Axis tiles = tiles_of(nest.axes[i], tile, names);
  narrow_axis(nest, i, tiles, tile);
  return tiles;
}

void restrict_axis(Nest& nest, std::size_t i, const Dim& first, const Dim& extent) {
  Axis& axis = nest.axes[i];
  const bool varies =
      any_atom(extent, [](const Atom& atom) { return atom.kind == Atom::Kind::axis; });
  const Dim narrow = varies ? axis.variable : with_bound(axis, extent);
  replace_variable(nest, axis.variable, first + narrow);
  axis.variable = narrow;
  axis.extent = extent;
}

void simplify_axes(Nest& nest, AxisNames& names) {
  for (std::size_t i = nest.axes.size(); i-- > 0;) {
    if (nest.axes[i].extent == 1) fix_axis(nest, i, 0);
  }
  for (std::size_t i = 0; i < nest.axes.size();) {
    if (const std::optional<std::int64_t> divisor = divisor_of(nest, nest.axes[i])) {
      Axis outer = split_axis(nest, i, *divisor, names);
      outer.role = nest.axes[i].role;
      nest.axes.insert(nest.axes.begin() + static_cast<std::ptrdiff_t>(i), std::move(outer));
    } else {
      ++i;
    }
  }
  for (std::size_t i = nest.axes.size(); i-- > 1;) {
    Axis& inner = nest.axes[i];
    const Axis& outer = nest.axes[i - 1];
    if (!walk_as_one(nest, outer, inner)) continue;
    const Dim merged = with_bound(inner, outer.bound() * inner.bound());
    replace_variable(nest, inner.variable, merged);
    inner = {merged, outer.extent * inner.extent, inner.role};
    fix_axis(nest, i - 1, 0);
  }
}

std::vector<Statement> looped(const std::vector<Axis>& axes, std::vector<Statement> body) {
  for (std::size_t i = axes.size(); i-- > 0;) body = {Loop{axes[i], std::move(body)}};
  return body;
}

void unwrap_single_steps(std::vector<Statement>& body) {
  std::vector<Statement> flat;
  for (Statement& statement : body) {
    auto* loop = std::get_if<Loop>(&statement);
    if (loop != nullptr) unwrap_single_steps(loop->body);
    if (loop != nullptr && loop->axis.variable.is_constant()) {
      std::ranges::move(loop->body, std::back_inserter(flat));
    } else {
      flat.push_back(std::move(statement));
    }
  }
  body = std::move(flat);
}

InstructionId append(std::vector<Instruction>& body, Instruction instruction) {
  body.push_back(std::move(instruction));
  return static_cast<InstructionId>(body.size()) - 1;
}

void edit_body(Nest& nest, const BodyEdit& edit) {
  rebuild(nest, edit);
  Mask needed(nest.body.size());
  for (std::size_t id = nest.body.size(); id-- > 0;) {
    if (nest.body[id].kind == Instruction::Kind::store) needed[id] = true;
    if (!needed[id]) continue;
    for (const InstructionId input : inputs_of(nest.body[id])) needed[input] = true;
  }
  rebuild(nest, [&](InstructionId id, Instruction instruction, std::vector<Instruction>& body) {
    return needed[id] ? append(body, std::move(instruction)) : no_instruction;
  });
}

void accumulate_over(Nest& nest, const Dim& step) {
  using Kind = Instruction::Kind;
  if (step == 0) return;
  edit_body(nest, [&](InstructionId, Instruction instruction, auto& body) {
    if (instruction.kind == Kind::store && !instruction.inner) {
      const auto compute = [&](Op op, dtype type, const NodeIds& operands) {
        return append(body, {.kind = Kind::compute, .type = type, .op = op, .operands = operands});
      };
      const dtype type = instruction.type;
      const InstructionId own = instruction.operands[0];
      const Op combiner = body[own].op;
      const InstructionId is_later = compute(
          Op::convert, bool_, {append(body, {.kind = Kind::index, .type = int64, .index = step})});
      // At step 0 this is whatever the memory held, and is dropped.
      const InstructionId earlier =
          append(body, load_of(instruction.buffer, type, instruction.index));
      instruction.operands = {
          compute(Op::select, type, {is_later, compute(combiner, type, {own, earlier}), own})};
    }
    return append(body, std::move(instruction));
  });
}

void keep_only_store_of(Nest& nest, InstructionId value, BufferId buffer, const Dim& offset) {
  edit_body(nest, [&](InstructionId id, Instruction instruction, auto& body) {
    if (instruction.kind == Instruction::Kind::store) return no_instruction;
    const dtype type = instruction.type;
    const InstructionId kept = append(body, std::move(instruction));
    if (id == value) append(body, store_of(buffer, type, offset, kept));
    return kept;
  });
}

void replace_by_load(Nest& nest, InstructionId value, BufferId buffer, const Dim& offset) {
  edit_body(nest, [&](InstructionId id, Instruction instruction, auto& body) {
    if (id == value) instruction = load_of(buffer, instruction.type, offset, instruction.inner);
    return append(body, std::move(instruction));
  });
}

Instruction load_of(BufferId buffer, dtype type, const Dim& offset, bool inner) {
  return {.kind = Instruction::Kind::load,
          .type = type,
          .inner = inner,
          .buffer = buffer,
          .index = offset};
}

Instruction store_of(BufferId buffer, dtype type, const Dim& offset, InstructionId value) {
  return {.kind = Instruction::Kind::store,
          .type = type,
          .operands = {value},
          .buffer = buffer,
          .index = offset};
}

}  // namespace jit::passes
