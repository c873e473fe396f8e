#include "compiler/codegen/tile.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/elementwise.h"
#include "compiler/codegen/lanes.h"
#include "compiler/ir/dim_analysis.h"

namespace jit::codegen {

using ir::Dim;
using ir::Instruction;
using ir::InstructionId;
using Kind = Instruction::Kind;

constexpr std::size_t interleaved_points = 4;

Tile::Tile(const Scope& scope, const ir::Nest& nest, const std::vector<ir::AxisSet>& varies,
           std::vector<Span> spans, bool inner)
    : scope_(scope),
      nest_(nest),
      varies_(varies),
      spans_(std::move(spans)),
      inner_(inner),
      points_{Point(nest.axes.size(), 0)} {
  const auto extend = [&](std::size_t axis) {
    std::vector<Point> extended;
    for (Point point : points_) {
      for (point[axis] = 0; point[axis] < spans_[axis].count; ++point[axis])
        extended.push_back(point);
    }
    points_ = std::move(extended);
  };
  for (std::size_t axis = 0; axis < nest.axes.size(); ++axis) {
    if (nest.axes[axis].is_reduced() && !inner) continue;
    if (nest.axes[axis].lanes > 1) {
      vector_axis_ = static_cast<int>(axis);
    } else {
      extend(axis);
    }
  }
  if (vector_axis_ >= 0) extend(vector_axis_);
}

ActiveLanes Tile::lanes_at(const Point& point) const {
  if (vector_axis_ < 0) return {};
  const Span& span = spans_[vector_axis_];
  return point[vector_axis_] + 1 == span.count ? span.last_vector
                                               : ActiveLanes{span.last_vector.width};
}

bool Tile::is_vector(InstructionId id) const {
  return vector_axis_ >= 0 && ir::has_axis(varies_[id], vector_axis_);
}

Code& Tile::value(InstructionId id, const Point& point) {
  int number = 0;
  for (std::size_t axis = 0; axis < spans_.size(); ++axis) {
    if (ir::has_axis(varies_[id], axis)) number = (number * spans_[axis].count) + point[axis];
  }
  return values_[{id, number}];
}

void Tile::evaluate(const Point& point) {
  // A matmul has no registers to spare, and a GPU hides latency with other threads.
  const bool is_alone = (nest_.is_matmul && inner_) || scope_.builder.target().is_gpu();
  const std::size_t size = is_alone ? 1 : interleaved_points;
  const std::size_t first = std::ranges::find(points_, point) - points_.begin();
  if (first % size != 0) return;
  const auto batch = std::span(points_).subspan(first, std::min(size, points_.size() - first));

  for (InstructionId id = 0; id < std::ssize(nest_.body); ++id) {
    const Instruction& instruction = nest_.body[id];
    if (instruction.inner != inner_ || instruction.kind == Kind::store) continue;
    scope_.builder.set_location(instruction.location);
    const auto emit_at = [&](std::size_t i) {
      if (!value(id, batch[i])) value(id, batch[i]) = emit(id, batch[i]);
    };
    if (instruction.kind == Kind::compute && batch.size() > 1) {
      scope_.builder.interleave(batch.size(), emit_at);
    } else {
      for (std::size_t i = 0; i < batch.size(); ++i) emit_at(i);
    }
  }
  scope_.builder.set_location({});
}

Code Tile::emit(InstructionId id, const Point& point) {
  const Instruction& instruction = nest_.body[id];
  switch (instruction.kind) {
    case Kind::literal: return scope_.builder.constant(instruction.literal);
    case Kind::index: return position_at(id, point);
    case Kind::load: return emit_load(id, point);
    case Kind::compute: {
      Codes operands;
      for (const InstructionId operand : instruction.operands)
        operands.push_back(value(operand, point));
      return emit_elementwise(instruction.op, instruction.type, std::move(operands));
    }
    default: runtime::unreachable("a reduction's result is missing from its epilogue");
  }
}

Code Tile::index_at(const Dim& index, const Point& point, bool every_lane) {
  return scope_.evaluate(index, [&](const ir::Atom& atom) -> Code {
    if (atom.kind == ir::Atom::Kind::loaded) return value(atom.id, point);
    if (atom.kind != ir::Atom::Kind::axis) return {};
    for (std::size_t i = 0; i < spans_.size(); ++i) {
      const ir::Axis& axis = nest_.axes[i];
      if (axis.variable.as_atom()->id != atom.id) continue;
      const Code first = point[i] == 0 ? spans_[i].start : spans_[i].start + point[i] * axis.lanes;
      return every_lane && axis.lanes > 1 ? first + scope_.builder.lane_numbers(int64, axis.lanes)
                                          : first;
    }
    return {};
  });
}

/// Where a position fits in 32 bits, it is computed in them and widened. LLVM then narrows the
/// comparisons and conversions that follow, which few targets can do on 64-bit lanes.
Code Tile::position_at(InstructionId id, const Point& point) {
  const Dim& index = nest_.body[id].index;
  if (!is_vector(id)) return index_at(index, point, false);
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
  const std::optional<Dim> stride = ir::stride_along(nest_, varies_, id, vector_axis_);
  if (!stride || !ir::is_within(index + limit, 2 * limit)) return index_at(index, point, true);
  const Code first = cast(index_at(index, point, false), int32);
  const Code numbers = scope_.builder.lane_numbers(int32, nest_.axes[vector_axis_].lanes);
  return cast(first + numbers * cast(index_at(*stride, point, false), int32), int64);
}

Access Tile::access_at(InstructionId id, const Point& point) {
  const Instruction& instruction = nest_.body[id];
  Access access{scope_.buffers.at(instruction.buffer), instruction.type, {}};
  std::optional<Dim> stride;
  if (is_vector(id)) {
    access.lanes = lanes_at(point);
    stride = ir::stride_along(nest_, varies_, id, vector_axis_);
  }
  access.offset = index_at(instruction.index, point, is_vector(id) && !stride);
  if (stride) access.stride = index_at(*stride, point, false);
  if (stride && stride->is_constant()) access.constant_stride = stride->constant();
  return access;
}

std::vector<Point> Tile::companions(InstructionId id, const Point& point,
                                    const Access& access) const {
  if (nest_.body[id].guard != ir::no_instruction) return {};
  for (int axis = 0; axis < std::ssize(spans_); ++axis) {
    const int count = spans_[axis].count;
    if (axis == vector_axis_ || point[axis] != 0 || !can_move_together(access, count) ||
        ir::stride_along(nest_, varies_, id, axis) != Dim(1)) {
      continue;
    }
    std::vector<Point> points(count, point);
    for (int i = 0; i < count; ++i) points[i][axis] = i;
    return points;
  }
  return {};
}

/// A load that only rearranges the one vector of its axis is that vector and a shuffle.
Code Tile::load_permuted(InstructionId id, const Point& point) {
  const Instruction& instruction = nest_.body[id];
  if (!is_vector(id) || instruction.guard != ir::no_instruction) return {};
  const ir::Axis& axis = nest_.axes[vector_axis_];
  const auto follows_lanes = [&](const ir::Atom& atom) {
    return atom.kind == ir::Atom::Kind::loaded && is_vector(atom.id);
  };
  if (axis.extent != axis.lanes || ir::stride_of(instruction.index, axis.variable) ||
      ir::any_atom(instruction.index, follows_lanes))
    return {};
  const Dim first = ir::substitute(instruction.index, axis.variable, 0);
  std::vector<std::int64_t> places;
  for (int lane = 0; lane < axis.lanes; ++lane) {
    const Dim place = ir::substitute(instruction.index, axis.variable, lane) - first;
    if (!place.is_constant()) return {};
    places.push_back(place.constant());
  }
  const auto [lowest, highest] = std::ranges::minmax(places);
  if (highest - lowest + 1 != axis.lanes) return {};
  const Code whole = load({scope_.buffers.at(instruction.buffer),
                           instruction.type,
                           index_at(first + lowest, point, false),
                           scope_.evaluate(1),
                           1,
                           {axis.lanes}});
  for (std::int64_t& place : places) place -= lowest;
  return scope_.builder.shuffle(whole, whole, places);
}

Code Tile::emit_load(InstructionId id, const Point& point) {
  if (const Code permuted = scope_.builder.target().is_gpu() ? Code() : load_permuted(id, point))
    return permuted;
  const Access access = access_at(id, point);
  const std::vector<Point> together = companions(id, point, access);
  if (together.empty()) {
    const InstructionId guard = nest_.body[id].guard;
    return load(access, guard == ir::no_instruction ? Code() : value(guard, point));
  }
  const Codes loaded = load_together(access, static_cast<int>(together.size()));
  for (std::size_t i = 0; i < together.size(); ++i) value(id, together[i]) = loaded[i];
  return loaded.front();
}

void Tile::emit_store(InstructionId id, const Point& point, const Access& access, Code value) {
  const Instruction& instruction = nest_.body[id];
  if (instruction.is_atomic) {
    store_atomically(access, instruction.op, value);
  } else if (instruction.guard != ir::no_instruction) {
    scope_.builder.when(this->value(instruction.guard, point), [&] { store(access, value); });
  } else {
    store(access, value);
  }
}

void Tile::store_results() {
  for (InstructionId id = 0; id < std::ssize(nest_.body); ++id) {
    const Instruction& instruction = nest_.body[id];
    if (instruction.inner != inner_ || instruction.kind != Kind::store) continue;
    scope_.builder.set_location(instruction.location);
    // A store's own slot in `values_` records that it has been done.
    const auto take = [&](const Point& point) {
      return value(id, point) = value(instruction.operands[0], point);
    };
    for (const Point& point : points_) {
      if (value(id, point)) continue;
      const Access access = access_at(id, point);
      Codes values;
      for (const Point& companion : companions(id, point, access))
        values.push_back(take(companion));
      if (values.empty()) {
        emit_store(id, point, access, take(point));
      } else {
        store_together(access, values);
      }
    }
  }
  scope_.builder.set_location({});
}

}  // namespace jit::codegen
