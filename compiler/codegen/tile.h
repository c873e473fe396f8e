#pragma once

#include <map>
#include <vector>

#include "compiler/codegen/scope.h"
#include "compiler/codegen/vector_memory.h"

namespace jit::codegen {

/// The part of one axis that a register tile covers.
struct Span {
  Code start;
  int count = 1;  ///< of elements, or of vectors on the vector axis
  ActiveLanes last_vector{};
};

/// A place in a tile: along each axis, which element or vector.
using Point = ir::Axes;

/// Straight-line code for one level of a nest's body, inner or outer, over one register tile. An
/// instruction is emitted once for each point of the axes that it depends on, and as a scalar
/// unless it depends on the vector axis. That sharing is all that a matmul's microkernel is.
class Tile {
 public:
  Tile(const Scope& scope, const ir::Nest& nest, const std::vector<ir::AxisSet>& varies,
       std::vector<Span> spans, bool inner);

  /// Every point, with the vector axis changing fastest.
  [[nodiscard]] const std::vector<Point>& points() const { return points_; }
  [[nodiscard]] ActiveLanes lanes_at(const Point& point) const;

  /// Emits, for one point and perhaps the next few, the instructions that are not there yet, stores
  /// aside.
  void evaluate(const Point& point);
  Code& value(ir::InstructionId id, const Point& point);
  /// Emits the stores of all points.
  void store_results();

 private:
  [[nodiscard]] bool is_vector(ir::InstructionId id) const;
  Code emit(ir::InstructionId id, const Point& point);
  Code emit_load(ir::InstructionId id, const Point& point);
  Code load_permuted(ir::InstructionId id, const Point& point);
  void emit_store(ir::InstructionId id, const Point& point, const Access& access, Code value);
  Code index_at(const ir::Dim& index, const Point& point, bool every_lane);
  Code position_at(ir::InstructionId id, const Point& point);
  Access access_at(ir::InstructionId id, const Point& point);
  /// The points, from `point` on, whose accesses can move together; none if there are none.
  [[nodiscard]] std::vector<Point> companions(ir::InstructionId id, const Point& point,
                                              const Access& access) const;

  const Scope& scope_;
  const ir::Nest& nest_;
  const std::vector<ir::AxisSet>& varies_;
  std::vector<Span> spans_;
  bool inner_;
  int vector_axis_ = -1;
  std::vector<Point> points_;
  std::map<std::pair<ir::InstructionId, int>, Code> values_;
};

}  // namespace jit::codegen
