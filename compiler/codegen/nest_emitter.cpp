// Kept axes become the outer loops and reduced axes the inner ones, which carry the accumulators.
//
// A long float sum is cut into short runs. A run is added up plainly, and then joins a total that
// is kept together with its own rounding error. The error bound therefore does not grow with the
// length, and is no worse than pairwise summation's, along any axis and in any loop order.
#include "compiler/codegen/nest_emitter.h"

#include <algorithm>
#include <limits>

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/elementwise.h"
#include "compiler/codegen/lanes.h"
#include "compiler/codegen/team.h"
#include "compiler/codegen/tile.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/dim_analysis.h"

namespace jit::codegen {
namespace {

using ir::Axis;
using ir::Dim;
using ir::Instruction;
using ir::InstructionId;

constexpr std::int64_t sum_run = 16;  // terms to an accumulator, as in NumPy's base case
constexpr std::int64_t matmul_run = 512;

/// A load of the element that the step before stored, and the value that was stored there.
struct Recurrence {
  InstructionId load;
  InstructionId stored;
};

/// Finds that of a running total along a nest's last axis.
std::optional<Recurrence> find_recurrence(const ir::Nest& nest) {
  const Axis& axis = nest.axes.back();
  const Instruction& store = nest.body.back();
  if (axis.role != Axis::Role::sequential || nest.is_scatter || store.guard != ir::no_instruction ||
      std::ranges::count(nest.body, Instruction::Kind::store, &Instruction::kind) != 1 ||
      std::ranges::any_of(nest.axes, &Axis::is_reduced))
    return std::nullopt;
  const Dim before = ir::substitute(store.index, axis.variable, ir::max(axis.variable - 1, 0));
  for (InstructionId id = 0; id + 1 < std::ssize(nest.body); ++id) {
    const Instruction& load = nest.body[id];
    if (load.buffer == store.buffer && load.index == before && before != store.index)
      return Recurrence{id, store.operands[0]};
  }
  return std::nullopt;
}

using Continuation = std::function<Codes(const Codes&)>;

/// Turns a run's accumulators into a total every `tiles` steps of a loop.
struct Runs {
  std::int64_t tiles = 0;  ///< 0 for a loop that has no runs
  Continuation close{};
};

class NestEmitter {
 public:
  NestEmitter(const Scope& scope, const ir::Nest& nest)
      : scope_(scope),
        builder_(scope.builder),
        nest_(nest),
        varies_(ir::dependences(nest)),
        spans_(nest.axes.size()) {
    for (std::size_t axis = 0; axis < nest.axes.size(); ++axis) {
      (nest.axes[axis].is_reduced() ? reduced_ : kept_).push_back(axis);
      if (nest.axes[axis].lanes > 1) vector_ = &nest.axes[axis];
    }
    for (InstructionId id = 0; id < std::ssize(nest.body); ++id) {
      if (nest.body[id].kind == Instruction::Kind::reduce) reductions_.push_back(id);
    }
    plan_runs();
  }

  void emit() {
    if (nest_.waits) builder_.barrier();
    if (nest_.runs == 1 || has_team()) {
      kept_loops(0);
    } else {
      builder_.when(runs(), [&] { kept_loops(0); });
    }
  }

 private:
  /// Then even a thread with no part in the nest must join in its shuffles and barriers.
  [[nodiscard]] bool has_team() const { return nest_.team.size > 1; }
  [[nodiscard]] Code runs() const { return not_equal(scope_.evaluate(nest_.runs), 0); }

  void kept_loops(std::size_t depth) {
    if (depth == kept_.size()) {
      emit_outer_tile();
      return;
    }
    if (const std::optional<Recurrence> found = recurrence_along(depth)) {
      emit_recurrence(*found);
      return;
    }
    sweep(kept_[depth], {}, {}, [&](const Codes& nothing) {
      kept_loops(depth + 1);
      return nothing;
    });
  }

  [[nodiscard]] std::optional<Recurrence> recurrence_along(std::size_t depth) const {
    if (depth + 1 != nest_.axes.size() || builder_.target().is_gpu()) return std::nullopt;
    return find_recurrence(nest_);
  }

  /// The innermost loop hands what it stored to its next step in registers.
  void emit_recurrence(const Recurrence& recurrence) {
    const std::size_t last = nest_.axes.size() - 1;
    spans_[last] = {number(0)};
    const auto step = [&](const Codes& previous) {
      Tile tile(scope_, nest_, varies_, spans_, false);
      Codes next;
      for (std::size_t i = 0; i < previous.size(); ++i)
        tile.value(recurrence.load, tile.points()[i]) = previous[i];
      for (const Point& point : tile.points()) {
        tile.evaluate(point);
        next.push_back(splat(tile.value(recurrence.stored, point), tile.lanes_at(point).width));
      }
      tile.store_results();
      return next;
    };
    const Code extent = scope_.evaluate(nest_.axes[last].extent);
    builder_.when(extent > 0, [&] {
      Codes state = step({});
      const auto steps = [&](Code begin, Code end, int count) {
        state = builder_.loop(begin, end, count, state, [&](Code first, Codes previous) {
          for (int i = 0; i < count; ++i) {
            // The maximum lets a test for the first step fold away.
            spans_[last] = {greater(first + i, 1)};
            previous = step(previous);
          }
          return previous;
        });
      };
      // A loop of a few instructions cannot turn as fast as integers add.
      const int count = is_integer(nest_.body.back().type) ? 4 : 1;
      const Code rest = count == 1 ? number(1) : extent - ((extent - 1) & (count - 1));
      if (count > 1) steps(number(1), rest, count);
      steps(rest, extent, 1);
    });
  }

  Code number(std::int64_t value) { return builder_.constant(value); }

  /// Covers an axis with whole tiles, and then what is left with one smaller tile, or with single
  /// steps if its size is not known. `body` finds the tile in `spans_`.
  Codes sweep(std::size_t which, Codes state, const Runs& runs, const Continuation& body) {
    const Axis& axis = nest_.axes[which];
    const auto tile_at = [&](Code start, int count, ActiveLanes last, const Codes& carried) {
      spans_[which] = {start, count, last};
      return body(carried);
    };
    const auto whole_tile = [&](Code start, const Codes& carried) {
      return tile_at(start, axis.unroll, {axis.lanes}, carried);
    };
    const auto close_run = [&](const Codes& carried) {
      return runs.tiles > 0 ? runs.close(carried) : carried;
    };

    const int step = axis.step();
    const bool divides = ir::is_multiple_of(axis.extent, step);
    const Dim whole = divides ? axis.extent : ir::floor_div(axis.extent, step) * step;
    Code end = scope_.evaluate(whole);
    if (whole == step) {
      state = close_run(whole_tile(number(0), state));
    } else if (whole != 0 && runs.tiles > 0) {
      const std::int64_t length = runs.tiles * step;
      state = builder_.loop(number(0), end, length, state, [&](Code begin, const Codes& carried) {
        return close_run(
            builder_.loop(begin, lesser(begin + length, end), step, carried, whole_tile));
      });
    } else if (whole != 0) {
      state = builder_.loop(number(0), end, step, state, whole_tile);
    }
    if (divides) return state;

    if (axis.extent.is_constant()) {
      const int rest = static_cast<int>(axis.extent.constant() % step);
      const int count = (rest + axis.lanes - 1) / axis.lanes;
      return close_run(tile_at(end, count, {axis.lanes, rest - ((count - 1) * axis.lanes)}, state));
    }
    if (nest_.is_matmul && !axis.is_reduced() && axis.lanes == 1 && step % 2 == 0 && step > 2) {
      // One row has too few accumulators to hide their latency, so two take hardly longer.
      const Code first = std::exchange(end, scope_.evaluate(ir::floor_div(axis.extent, 2) * 2));
      state = builder_.loop(first, end, 2, state, [&](Code start, const Codes& carried) {
        return tile_at(start, 2, {1}, carried);
      });
    }
    const Code extent = scope_.evaluate(axis.extent);
    return close_run(
        builder_.loop(end, extent, axis.lanes, state, [&](Code start, const Codes& carried) {
          ActiveLanes lanes{axis.lanes};
          if (!ir::is_multiple_of(axis.extent, axis.lanes)) {
            lanes.mask = builder_.lane_numbers(int32, axis.lanes) < cast(extent - start, int32);
          }
          return tile_at(start, 1, lanes, carried);
        }));
  }

  [[nodiscard]] bool is_float_sum(InstructionId id) const {
    return nest_.body[id].op == ir::Op::add && is_floating(nest_.body[id].type);
  }

  /// Finds the loop, counting from the inside, at which an accumulator has taken too many terms.
  void plan_runs() {
    if (std::ranges::none_of(reductions_, [&](InstructionId id) { return is_float_sum(id); }))
      return;
    const std::int64_t limit = nest_.is_matmul ? matmul_run : sum_run;
    std::int64_t terms = 1;
    for (std::size_t depth = reduced_.size(); depth-- > 0;) {
      const Axis& axis = nest_.axes[reduced_[depth]];
      const std::int64_t per_tile = axis.lanes > 1 ? 1 : axis.unroll;
      const std::optional<std::int64_t> last = ir::constant_bound(axis.variable);
      const std::int64_t tiles = last ? (*last / axis.step()) + 1 : limit + 1;
      if (tiles * per_tile * terms > limit) {
        run_depth_ = depth;
        run_tiles_ = std::max<std::int64_t>(1, limit / (per_tile * terms));
        return;
      }
      terms *= tiles * per_tile;
    }
  }

  // The loops carry the accumulators, and with runs also a total and an error for each. They are
  // ordered by reduction, then by kept point, then by copy along a reduced vector axis.

  [[nodiscard]] bool lanes_are_reduced() const {
    return vector_ != nullptr && vector_->is_reduced();
  }
  [[nodiscard]] std::size_t copies() const { return lanes_are_reduced() ? vector_->unroll : 1; }

  [[nodiscard]] std::size_t accumulator(std::size_t reduction, const Point& point) const {
    std::size_t slot = reduction;
    for (const std::size_t axis : kept_) slot = (slot * spans_[axis].count) + point[axis];
    return (slot * copies()) + (lanes_are_reduced() ? point[vector_ - nest_.axes.data()] : 0);
  }

  [[nodiscard]] InstructionId reduction_of(std::size_t slot, std::size_t slots) const {
    return reductions_[slot / (slots / reductions_.size())];
  }

  Code identity(InstructionId id) {
    const Instruction& reduction = nest_.body[id];
    return builder_.constant(ir::identity_of(reduction.op, reduction.type),
                             vector_ != nullptr ? vector_->lanes : 1);
  }

  [[nodiscard]] Code combine(InstructionId id, Code a, Code b) const {
    return emit_combination(nest_.body[id].op, a, b);
  }

  Codes close_run(Codes state) {
    const std::size_t slots = state.size() / 3;
    for (std::size_t slot = 0; slot < slots; ++slot) {
      const InstructionId id = reduction_of(slot, slots);
      if (!is_float_sum(id)) continue;
      Code& run = state[slot];
      Code& total = state[slots + slot];
      Code& error = state[(2 * slots) + slot];
      const Code sum = total + run;  // Knuth's two-sum
      const Code from_run = sum - total;
      const Code lost_of_total = total - (sum - from_run);
      error = error + (lost_of_total + (run - from_run));
      total = sum;
      run = identity(id);
    }
    return state;
  }

  Codes reduce_loops(std::size_t depth, const Codes& state) {
    if (depth == reduced_.size()) return emit_inner_tile(state);
    Runs runs;
    if (depth == run_depth_)
      runs = {run_tiles_, [&](const Codes& carried) { return close_run(carried); }};
    return sweep(reduced_[depth], state, runs,
                 [&](const Codes& carried) { return reduce_loops(depth + 1, carried); });
  }

  Codes emit_inner_tile(Codes state) {
    Tile tile(scope_, nest_, varies_, spans_, true);
    for (const Point& point : tile.points()) {
      tile.evaluate(point);
      const ActiveLanes lanes = tile.lanes_at(point);
      for (std::size_t i = 0; i < reductions_.size(); ++i) {
        const Instruction& reduction = nest_.body[reductions_[i]];
        builder_.set_location(reduction.location);
        Code& so_far = state[accumulator(i, point)];
        const Code term = tile.value(reduction.operands[0], point);
        const Code next = reduction.operands.size() == 2
                              ? multiply_add(term, tile.value(reduction.operands[1], point), so_far)
                              : combine(reductions_[i], term, so_far);
        so_far = lanes_are_reduced() && !lanes.all() ? select(lanes.as_mask(builder_), next, so_far)
                                                     : next;
      }
    }
    tile.store_results();
    return state;
  }

  /// The final value of every accumulator.
  Codes run_reductions(std::size_t points) {
    Codes state;
    for (const InstructionId id : reductions_)
      state.insert(state.end(), points * copies(), identity(id));
    const std::size_t slots = state.size();
    if (run_depth_) state = ir::join(state, ir::join(state, state));
    state = has_team() ? builder_.when(runs(), state, [&] { return reduce_loops(0, state); })
                       : reduce_loops(0, state);
    for (std::size_t slot = 0; run_depth_ && slot < slots; ++slot) {
      if (!is_float_sum(reduction_of(slot, slots))) continue;
      // Once the total is infinite its error is NaN, and means nothing.
      const Code total = state[slots + slot];
      const Code error = state[(2 * slots) + slot];
      state[slot] =
          select(absolute(error) < std::numeric_limits<double>::infinity(), total + error, total);
    }
    return state;
  }

  /// Gives reduction `i` its value at each point of the tile.
  void finish_reduction(std::size_t i, const Codes& accumulators, Tile& tile) {
    const auto both = [&](Code a, Code b) { return combine(reductions_[i], a, b); };
    builder_.set_location(nest_.body[reductions_[i]].location);
    Codes results;
    for (const Point& point : tile.points()) {
      const std::size_t first = accumulator(i, point);
      Code& result = results.emplace_back(accumulators[first]);
      for (std::size_t copy = 1; copy < copies(); ++copy)
        result = both(result, accumulators[first + copy]);
    }
    if (lanes_are_reduced()) results = fold_each(std::move(results), both);
    for (std::size_t point = 0; point < results.size(); ++point) {
      tile.value(reductions_[i], tile.points()[point]) =
          has_team() ? fold_team(scope_, nest_.team, results[point], both) : results[point];
    }
  }

  void emit_outer_tile() {
    Tile tile(scope_, nest_, varies_, spans_, false);
    const Codes accumulators = reductions_.empty() ? Codes() : run_reductions(tile.points().size());
    for (std::size_t i = 0; i < reductions_.size(); ++i) finish_reduction(i, accumulators, tile);
    const auto finish = [&] {
      for (const Point& point : tile.points()) tile.evaluate(point);
      tile.store_results();
    };
    if (has_team()) {
      builder_.when(runs() & leads(scope_, nest_.team), finish);
    } else {
      finish();
    }
  }

  const Scope& scope_;
  CodeBuilder& builder_;
  const ir::Nest& nest_;
  std::vector<ir::AxisSet> varies_;
  std::vector<Span> spans_;
  std::vector<std::size_t> kept_;
  std::vector<std::size_t> reduced_;
  const Axis* vector_ = nullptr;
  std::vector<InstructionId> reductions_;
  std::optional<std::size_t> run_depth_;
  std::int64_t run_tiles_ = 0;
};

}  // namespace

void emit_nest(const Scope& scope, const ir::Nest& nest) { NestEmitter(scope, nest).emit(); }

}  // namespace jit::codegen
