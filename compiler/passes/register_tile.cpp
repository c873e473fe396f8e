#include "compiler/passes/register_tile.h"

#include <algorithm>
#include <bit>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/nest_edits.h"

namespace jit::passes {
namespace {

using namespace ir;

constexpr std::int64_t short_axis = 4;          // unrolled whole
constexpr std::int64_t longest_interleave = 8;  // rows up to this long are shuffled into lanes
constexpr std::int64_t short_row = 16;          // vectors
constexpr int widest_transpose = 16;
constexpr int tile_budget = 512;         // on the cost of an unrolled body, for compile time
constexpr std::int64_t long_run = 2048;  // vectors, which repay four times that budget
constexpr int independent_chains = 8;    // what it takes to keep two 4-cycle adders busy

class TileChooser {
 public:
  TileChooser(Nest& nest, const compiler::Target& target)
      : nest_(nest),
        varies_(dependences(nest)),
        lanes_(lanes_of(nest, target)),
        cost_(std::max(1, body_cost(nest, true) + body_cost(nest, false))),
        is_long_running_(constant_bound(points_of(nest)).value_or(INT64_MAX) >= long_run * lanes_) {
    for (const Axis& axis : nest.axes) extents_.push_back(estimate(axis.extent));
    for (const Instruction& instruction : nest.body) {
      reductions_ += instruction.kind == Instruction::Kind::reduce ? 1 : 0;
    }
    room_ = std::max(1, tile_budget / cost_);
  }

  void run() {
    // Vectors of bytes are too long to be transposed, but shorter ones may still win.
    if (const int whole = lanes_; whole > widest_transpose) {
      const double with_whole = cost_with(cheapest_vector_axis());
      lanes_ = widest_transpose;
      if (with_whole <= cost_with(cheapest_vector_axis())) lanes_ = whole;
    }
    const std::optional<std::size_t> vector = cheapest_vector_axis();
    if (vector) {
      nest_.axes[*vector].lanes = lanes_along(*vector);
      unroll_partners(*vector);
    }
    for (std::size_t axis = nest_.axes.size(); axis-- > 0;) {
      if (axis != vector && (is_constant(axis) || is_tile_of_rows(axis)) &&
          extents_[axis] <= std::min<std::int64_t>(short_axis, room_)) {
        unroll(axis, extents_[axis]);
      }
    }
    if (!vector) return;
    for (std::size_t axis = nest_.axes.size(); axis-- > 0;) {
      if (axis != vector && !nest_.axes[axis].is_reduced() && shares_shuffles(axis, *vector))
        unroll(axis, std::min<std::int64_t>({short_axis, room_, extents_[axis]}));
    }
    if (has_long_reduction()) {
      add_accumulators(*vector);
    } else if (!nest_.axes[*vector].is_reduced() && points_ == 1) {
      // Enough to hide the loop's overhead behind a light body, and the latency of a heavy one.
      const int copies = is_long_running_ ? 4 * tile_budget / cost_ : room_ / 4;
      unroll(*vector, std::min<std::int64_t>(std::bit_floor<unsigned>(std::min(copies, 4)),
                                             vectors_along(*vector)));
    }
    if (reduces_short_rows(*vector)) share_folds(*vector);
  }

 private:
  [[nodiscard]] bool is_constant(std::size_t axis) const {
    return nest_.axes[axis].extent.is_constant();
  }

  /// A few of a named number of rows: all tiles but the last are whole.
  [[nodiscard]] bool is_tile_of_rows(std::size_t axis) const {
    return nest_.axes[axis].bound() == extents_[axis];
  }

  [[nodiscard]] bool is_free(std::size_t axis) const {
    return nest_.axes[axis].role != Axis::Role::sequential;
  }

  [[nodiscard]] int lanes_along(std::size_t axis) const {
    return static_cast<int>(
        std::min<std::uint64_t>(lanes_, std::bit_ceil<std::uint64_t>(extents_[axis])));
  }

  [[nodiscard]] std::int64_t vectors_along(std::size_t axis) const {
    return (extents_[axis] + lanes_along(axis) - 1) / lanes_along(axis);
  }

  [[nodiscard]] std::optional<Dim> stride(InstructionId id, std::size_t axis) const {
    return stride_along(nest_, varies_, id, axis);
  }

  [[nodiscard]] bool is_contiguous(InstructionId id, std::size_t axis) const {
    const std::optional<Dim> step = stride(id, axis);
    return step == Dim(0) || step == Dim(1) || step == Dim(-1);
  }

  struct Partner {
    std::size_t axis;
    std::int64_t unroll;
  };

  /// An axis that, unrolled, lets a strided access be done as contiguous vectors and shuffles.
  [[nodiscard]] std::optional<Partner> partner_of(InstructionId id, std::size_t vector) const {
    const std::optional<Dim> step = stride(id, vector);
    if (!step || nest_.body[id].guard != no_instruction) return std::nullopt;
    for (std::size_t axis = 0; axis < nest_.axes.size(); ++axis) {
      if (axis == vector || !is_free(axis) || stride(id, axis) != Dim(1)) continue;
      if (is_constant(axis) && *step == extents_[axis] && extents_[axis] <= longest_interleave) {
        return Partner{axis, extents_[axis]};
      }
      const int lanes = lanes_along(vector);
      if (extents_[axis] >= lanes && lanes <= widest_transpose) return Partner{axis, lanes};
    }
    return std::nullopt;
  }

  [[nodiscard]] double cost_each(InstructionId id, std::optional<std::size_t> vector) const {
    const Instruction& instruction = nest_.body[id];
    const double plain = cost_of(instruction);
    if (!vector || !instruction.is_access() || is_contiguous(id, *vector)) return plain;
    if (partner_of(id, *vector)) return plain + 3;
    const Dim step = stride(id, *vector).value_or(0);
    const bool is_spaced = instruction.kind == Instruction::Kind::load &&
                           instruction.guard == no_instruction && step.is_constant() &&
                           is_short_stride(step.constant(), lanes_along(*vector));
    return (plain + 1) * (is_spaced ? static_cast<double>(step.constant()) : lanes_along(*vector));
  }

  [[nodiscard]] double cost_with(std::optional<std::size_t> vector) const {
    double total = 0;
    for (InstructionId id = 0; id < std::ssize(nest_.body); ++id) {
      const bool reduces = nest_.body[id].kind == Instruction::Kind::reduce;
      double kept = 1;
      double reduced = 1;
      double sharing = 1;  // by unrolling an axis that the value does not depend on
      for (std::size_t axis = 0; axis < nest_.axes.size(); ++axis) {
        const auto steps =
            static_cast<double>(axis == vector ? vectors_along(axis) : extents_[axis]);
        const bool is_reduced = nest_.axes[axis].is_reduced();
        if (is_reduced && !nest_.body[id].inner && !reduces) continue;
        (is_reduced ? reduced : kept) *= steps;
        if (!reduces && !has_axis(varies_[id], axis)) sharing = std::min(sharing * steps, 4.0);
      }
      total += cost_each(id, vector) * kept * reduced / sharing;
      if (reduces && vector && nest_.axes[*vector].is_reduced()) {
        // Across the lanes, where the rows of a matmul's tile share the work.
        total +=
            kept * (nest_.is_matmul ? 1.5 : 3) * std::bit_width<unsigned>(lanes_along(*vector));
      }
    }
    return total;
  }

  [[nodiscard]] std::optional<std::size_t> cheapest_vector_axis() const {
    std::optional<std::size_t> best;
    double least = cost_with(std::nullopt);
    for (std::size_t axis = nest_.axes.size(); axis-- > 0;) {
      if (!is_free(axis) || extents_[axis] == 1) continue;
      if (const double cost = cost_with(axis); cost < least) {
        least = cost;
        best = axis;
      }
    }
    return best;
  }

  void unroll(std::size_t axis, std::int64_t factor) {
    if (!is_free(axis) || nest_.axes[axis].unroll > 1 || factor <= 1) return;
    const int count = static_cast<int>(factor);
    nest_.axes[axis].unroll = count;
    room_ = std::max(1, room_ / count);
    points_ *= count;
    if (!nest_.axes[axis].is_reduced()) accumulators_ *= count;
  }

  void unroll_partners(std::size_t vector) {
    for (InstructionId id = 0; id < std::ssize(nest_.body); ++id) {
      if (!nest_.body[id].is_access() || is_contiguous(id, vector)) continue;
      if (const std::optional<Partner> partner = partner_of(id, vector);
          partner && partner->unroll <= 2 * static_cast<std::int64_t>(room_)) {
        unroll(partner->axis, partner->unroll);
      }
    }
  }

  [[nodiscard]] bool has_long_reduction() const {
    for (std::size_t axis = 0; axis < nest_.axes.size(); ++axis) {
      if (nest_.axes[axis].is_reduced() && extents_[axis] > nest_.axes[axis].step()) return true;
    }
    return false;
  }

  /// Whether unrolling `axis` would let several accumulators share a vector load.
  [[nodiscard]] bool shares_loads(std::size_t axis, std::size_t vector) const {
    for (std::size_t id = 0; id < nest_.body.size(); ++id) {
      if (nest_.body[id].inner && nest_.body[id].kind == Instruction::Kind::load &&
          has_axis(varies_[id], vector) && !has_axis(varies_[id], axis)) {
        return true;
      }
    }
    return false;
  }

  /// The same for a load that is not contiguous, which is worth sharing in any nest.
  [[nodiscard]] bool shares_shuffles(std::size_t axis, std::size_t vector) const {
    for (InstructionId id = 0; id < std::ssize(nest_.body); ++id) {
      if (nest_.body[id].kind == Instruction::Kind::load && !has_axis(varies_[id], axis) &&
          !is_contiguous(id, vector) && partner_of(id, vector)) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool reduces_short_rows(std::size_t vector) const {
    const Dim terms = element_count(extents_of(axes_that_are(nest_, Axis::Role::reduced)));
    return nest_.axes[vector].is_reduced() && is_at_most(terms, short_row * lanes_along(vector));
  }

  /// Folding the lanes of a short row costs as much as the row, unless several rows do it together.
  void share_folds(std::size_t vector) {
    if (nest_.is_matmul || !is_long_running_ || accumulators_ > 1) return;
    const std::int64_t chains = std::max(reductions_ * nest_.axes[vector].unroll, 1);
    const std::int64_t rows = std::min<std::int64_t>(independent_chains / chains, room_ / 4);
    for (std::size_t axis = nest_.axes.size(); axis-- > 0;) {
      if (nest_.axes[axis].is_reduced()) continue;
      unroll(axis, std::bit_floor<unsigned>(std::min(rows, extents_[axis])));
      return;
    }
  }

  void add_accumulators(std::size_t vector) {
    const auto wanted = [&]() -> std::int64_t {
      return std::min(independent_chains / (accumulators_ * reductions_), room_ / 4);
    };
    for (std::size_t axis = nest_.axes.size(); axis-- > 0;) {
      if (axis != vector && !nest_.axes[axis].is_reduced() && shares_loads(axis, vector)) {
        unroll(axis, std::min({wanted(), short_axis, extents_[axis]}));
      }
    }
    // Along a reduced axis each further accumulator has to be folded in at the end.
    const std::int64_t most = nest_.axes[vector].is_reduced()
                                  ? std::min(short_axis, vectors_along(vector) / 4)
                                  : vectors_along(vector);
    unroll(vector, std::min(wanted(), most));
  }

  Nest& nest_;
  std::vector<AxisSet> varies_;
  std::vector<std::int64_t> extents_;
  int lanes_;
  int cost_;
  bool is_long_running_;  ///< or may be
  int reductions_ = 0;
  int room_;  ///< how many more times the body may be copied
  int points_ = 1;
  int accumulators_ = 1;
};

}  // namespace

void choose_register_tile(Nest& nest, const compiler::Target& target) {
  TileChooser(nest, target).run();
}

}  // namespace jit::passes
