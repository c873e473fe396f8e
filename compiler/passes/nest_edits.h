#pragma once

#include <functional>
#include <vector>

#include "compiler/ir/kernel.h"

namespace jit::passes {

/// Hands out loop variables that no nest of a kernel has yet.
class AxisNames {
 public:
  ir::Dim fresh(const ir::Dim& bound) { return ir::Dim::axis(next_++, bound); }

 private:
  int next_ = (2 * max_rank) + 1;  // above those that `NestBuilder` gives, and a thread's number
};

std::vector<ir::Axis> axes_that_are(const ir::Nest& nest, ir::Axis::Role role);
ir::Shape extents_of(std::span<const ir::Axis> axes);
ir::Shape variables_of(std::span<const ir::Axis> axes);

/// Takes axis `i` out of a nest; `value` stands for its variable.
void fix_axis(ir::Nest& nest, std::size_t i, const ir::Dim& value);

/// An axis that counts the tiles of `axis`. If there is only one, its variable is the constant 0.
ir::Axis tiles_of(const ir::Axis& axis, const ir::Dim& tile, AxisNames& names);

/// Narrows axis `i` of a nest to the tile that `tiles` is at. The last tile may be shorter.
void narrow_axis(ir::Nest& nest, std::size_t i, const ir::Axis& tiles, const ir::Dim& tile);

/// `tiles_of` and `narrow_axis` together.
ir::Axis split_axis(ir::Nest& nest, std::size_t i, const ir::Dim& tile, AxisNames& names);

/// Narrows axis `i` of a nest to `extent` steps from `first` on.
void restrict_axis(ir::Nest& nest, std::size_t i, const ir::Dim& first, const ir::Dim& extent);

/// Gives a nest the fewest axes in which its offsets are affine: drops axes of one step, splits
/// those that an offset divides, and merges neighbours that every offset walks as one.
void simplify_axes(ir::Nest& nest, AxisNames& names);

/// `body` in a loop along each of the axes, outermost first.
std::vector<ir::Statement> looped(const std::vector<ir::Axis>& axes,
                                  std::vector<ir::Statement> body);

/// Replaces each loop that is known to run once by its body.
void unwrap_single_steps(std::vector<ir::Statement>& body);

/// Appends an instruction to a body.
ir::InstructionId append(std::vector<ir::Instruction>& body, ir::Instruction instruction);

/// Is given an instruction's old number and the instruction with its inputs renumbered. Appends
/// what it becomes to the new body, and returns what stands for its value.
using BodyEdit = std::function<ir::InstructionId(ir::InstructionId id, ir::Instruction instruction,
                                                 std::vector<ir::Instruction>& body)>;

/// Rebuilds a nest's body through `edit`, and then drops what no store needs.
void edit_body(ir::Nest& nest, const BodyEdit& edit);

/// For a nest that stores its reductions as they are: unless `step` is 0, each is first combined
/// with what the earlier steps left there.
void accumulate_over(ir::Nest& nest, const ir::Dim& step);

/// Leaves a nest with one store, of `value`, and with only what that needs.
void keep_only_store_of(ir::Nest& nest, ir::InstructionId value, ir::BufferId buffer,
                        const ir::Dim& offset);

/// Replaces an instruction by a load, and drops what only it needed.
void replace_by_load(ir::Nest& nest, ir::InstructionId value, ir::BufferId buffer,
                     const ir::Dim& offset);

ir::Instruction load_of(ir::BufferId buffer, dtype type, const ir::Dim& offset, bool inner = false);
ir::Instruction store_of(ir::BufferId buffer, dtype type, const ir::Dim& offset,
                         ir::InstructionId value);

}  // namespace jit::passes
