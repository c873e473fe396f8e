#pragma once

#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "compiler/ir/kernel.h"

namespace jit::passes {

/// Builds one nest. Asking for a node at an index emits the scalar code for that element, following
/// index maps through movement ops until it meets roots, which are loaded.
class NestBuilder {
 public:
  /// A nest over `domain`. Axes of size 1 get no loop. `roots` is what `choose_roots` gave.
  NestBuilder(const ir::Graph& graph, std::span<const std::string_view> roots,
              const ir::Shape& domain, const ir::Axes& special = {},
              ir::Axis::Role special_role = ir::Axis::Role::reduced);

  /// The loop variables, one for each axis of the domain.
  [[nodiscard]] const ir::Shape& point() const { return point_; }

  /// Whether the instructions that follow run inside the reduced axes.
  void set_inner(bool inner) { inner_ = inner; }

  /// An element of a node, however it is best had.
  ir::InstructionId read(ir::NodeId id, const ir::Shape& index,
                         ir::InstructionId guard = ir::no_instruction);
  /// An element of a node, from its operands.
  ir::InstructionId compute(ir::NodeId id, const ir::Shape& index,
                            ir::InstructionId guard = ir::no_instruction);
  /// Makes later reads of a root use `value`. They must all be of that same element.
  void define(ir::NodeId id, ir::InstructionId value) { defined_[id] = value; }

  /// The place in an array of `shape` that a gather's or a scatter's `indices` point to.
  ir::Shape follow(std::span<const ir::NodeId> indices, const ir::Shape& index,
                   const ir::Shape& shape, ir::InstructionId guard = ir::no_instruction);

  ir::InstructionId position(const ir::Dim& index);
  ir::InstructionId apply(ir::Op op, dtype type, ir::NodeIds operands);
  ir::InstructionId reduce(ir::Op combiner, ir::NodeIds operands);
  ir::InstructionId load(ir::BufferId buffer, dtype type, const ir::Dim& offset,
                         ir::InstructionId guard = ir::no_instruction);
  void store(ir::BufferId buffer, const ir::Dim& offset, ir::InstructionId value);

  ir::Nest finish() { return std::move(nest_); }

  /// Given to the instructions that follow.
  ir::Location location;

 private:
  ir::InstructionId append(ir::Instruction instruction);
  ir::InstructionId literal(ir::Scalar value);
  [[nodiscard]] std::optional<ir::Dim> as_index(ir::InstructionId id, int depth = 0) const;
  // Conditions. `no_instruction` is one that always holds.
  ir::InstructionId at_most(const ir::Dim& a, const ir::Dim& b);
  ir::InstructionId both(ir::InstructionId a, ir::InstructionId b);
  ir::InstructionId concatenated(const ir::Node& node, const ir::Shape& index,
                                 ir::InstructionId guard);
  ir::InstructionId compute_here(const ir::Node& node, const ir::Shape& index,
                                 ir::InstructionId guard);
  ir::InstructionId padded(const ir::Node& node, const ir::Shape& index, ir::InstructionId guard);

  const ir::Graph& graph_;
  std::span<const std::string_view> roots_;
  ir::Nest nest_;
  ir::Shape point_;
  bool inner_ = false;
  std::map<ir::NodeId, ir::InstructionId> defined_;
  /// For a node, a guard and a level, the indices at which it has been read.
  std::map<std::tuple<ir::NodeId, ir::InstructionId, bool>,
           std::vector<std::pair<ir::Shape, ir::InstructionId>>>
      reads_;
};

}  // namespace jit::passes
