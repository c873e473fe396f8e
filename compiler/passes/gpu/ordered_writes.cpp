#include "compiler/passes/gpu/ordered_writes.h"

#include <algorithm>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/script.h"

namespace jit::passes::gpu {
namespace {

using namespace ir;
using Kind = Instruction::Kind;
using Role = Axis::Role;

constexpr std::int64_t few_updates = 8;
constexpr std::int64_t piece = 32;

void tidy(Nest& nest) {
  edit_body(nest, [](InstructionId, Instruction instruction, auto& body) {
    return append(body, std::move(instruction));
  });
}

/// A script that goes on from a nest in place of its last instruction, a store.
Script without_store(Nest nest, const Workshop& workshop) {
  nest.body.pop_back();
  return {workshop.program, std::move(nest)};
}

/// Only the places that updates go to are ever touched in the buffer of winners.
std::vector<Nest> elect_last_writes(const Nest& scatter, const std::vector<Axis>& ordered,
                                    Workshop& workshop) {
  const Instruction& write = scatter.body.back();
  const Dim number = flatten(variables_of(ordered), extents_of(ordered));
  const dtype type = is_at_most(element_count(extents_of(ordered)), INT32_MAX) ? int32 : int64;
  const BufferId winners = workshop.temporary(type, workshop.program.buffers[write.buffer].count,
                                              "the last update to each place");
  std::vector<Nest> nests;
  for (const Dim& vote : {Dim(0), number}) {
    Script s = without_store(scatter, workshop);
    s.store(winners, write.index, s.number(vote, type));
    s.nest.body.back().is_atomic = vote != 0;
    s.nest.body.back().op = Op::maximum;
    nests.push_back(std::move(s.nest));
  }
  Script s = without_store(scatter, workshop);
  const InstructionId winner = s.load(winners, write.index);
  s.store(write.buffer, write.index, write.operands[0],
          s.apply(Op::equal, winner, s.number(number, type)));
  nests.push_back(std::move(s.nest));
  for (Nest& nest : nests) tidy(nest);
  return nests;
}

/// A map whose last instruction stores each term where the total up to it belongs.
class Totals {
 public:
  Totals(Nest terms, std::size_t along, Op combiner, Workshop& workshop)
      : terms_(std::move(terms)), along_(along), combiner_(combiner), workshop_(workshop) {}

  std::vector<Nest> nests() {
    const Dim& length = terms_.axes[along_].extent;
    const std::int64_t columns = workshop_.typical(points_of(terms_)) / workshop_.typical(length);
    // A piece of a product could overflow where the running product, already 0, would not.
    const bool must_keep_order = combiner_ == Op::multiply && is_floating(type());
    if (workshop_.typical(length) <= 2 * piece || 4 * columns >= workshop_.enough_threads() ||
        must_keep_order)
      return {walk(terms_, terms_.axes[along_].variable, std::nullopt)};

    // Only whole pieces come before another.
    Shape counts = extents_of(terms_.axes);
    counts[along_] = floor_div(length, piece);
    const BufferId sums =
        workshop_.temporary(type(), element_count(counts), "the pieces of a running total");
    const BufferId starts = workshop_.temporary(type(), element_count(counts), "where those start");
    const Nest summing = sum_pieces(counts, sums);

    Script again(workshop_.program, {axes_that_are(summing, Role::parallel), {}});
    const Dim place = flatten(variables_of(again.nest.axes), counts);
    again.store(starts, place, again.load(sums, place));
    return join(
        join({summing}, Totals(std::move(again.nest), along_, combiner_, workshop_).nests()),
        {walk_pieces(counts, starts)});
  }

 private:
  [[nodiscard]] dtype type() const { return terms_.body.back().type; }

  /// The terms, with the axis counting `count` pieces, and a last one for the steps within them.
  Nest in_pieces(const Dim& count, Role role) {
    Nest nest = terms_;
    const Axis pieces = workshop_.axis(count);
    const Dim first = pieces.variable * piece;
    const Dim steps = role == Role::reduced ? piece : min(piece, nest.axes[along_].extent - first);
    nest.axes.push_back({workshop_.names.fresh(piece), steps, role});
    fix_axis(nest, along_, first + nest.axes.back().variable);
    nest.axes.insert(nest.axes.begin() + static_cast<std::ptrdiff_t>(along_), pieces);
    return nest;
  }

  Nest sum_pieces(const Shape& counts, BufferId sums) {
    Script s = without_store(in_pieces(counts[along_], Role::reduced), workshop_);
    for (Instruction& instruction : s.nest.body) instruction.inner = true;
    s.store(sums, flatten(drop_back(variables_of(s.nest.axes), 1), counts),
            s.reduce(combiner_, terms_.body.back().operands[0]));
    return std::move(s.nest);
  }

  struct Start {
    BufferId buffer;
    Dim offset;
    Dim piece_number;
  };

  Nest walk_pieces(const Shape& counts, BufferId starts) {
    const Nest nest = in_pieces(ceil_div(terms_.axes[along_].extent, piece), Role::sequential);
    Shape before = drop_back(variables_of(nest.axes), 1);
    const Dim number = std::exchange(before[along_], before[along_] - 1);
    return walk(nest, nest.axes.back().variable, Start{starts, flatten(before, counts), number});
  }

  /// One thread takes all the steps, with the total so far in a register.
  Nest walk(Nest nest, const Dim& step, const std::optional<Start>& start) {
    std::ranges::find(nest.axes, step, &Axis::variable)->role = Role::sequential;
    const Instruction write = nest.body.back();
    const InstructionId term = write.operands[0];
    const BufferId so_far = workshop_.program.add_buffer(Buffer::Kind::local, type(), 1);
    Script s = without_store(std::move(nest), workshop_);
    InstructionId before = s.load(so_far, 0);
    if (start) {
      const InstructionId earlier =
          s.load(start->buffer, start->offset, s.number(start->piece_number, bool_));
      before = s.select(s.is_zero(step), earlier, before);
    }
    const InstructionId sum = s.apply(combiner_, before, term);
    const InstructionId total =
        s.select(s.is_zero(step + (start ? start->piece_number : 0)), term, sum);
    s.store(so_far, 0, total);
    s.store(write.buffer, write.index, total);
    return std::move(s.nest);
  }

  Nest terms_;
  std::size_t along_;
  Op combiner_;
  Workshop& workshop_;
};

}  // namespace

std::vector<Nest> parallel_scatter(Nest nest, Workshop& workshop) {
  const std::vector<Axis> ordered = axes_that_are(nest, Role::sequential);
  Instruction& write = nest.body.back();
  const Instruction value = nest.body[write.operands[0]];
  const bool combines =
      value.kind == Kind::compute && nest.body[value.operands[0]].buffer == write.buffer;
  // The order of a product's factors would show, and no atomic instruction multiplies.
  if (is_at_most(element_count(extents_of(ordered)), few_updates) ||
      (combines && value.op == Op::multiply))
    return {std::move(nest)};

  for (Axis& axis : nest.axes) axis.role = Role::parallel;
  if (!combines) return elect_last_writes(nest, ordered, workshop);
  write.is_atomic = true;
  write.op = value.op;
  write.operands = {value.operands[1]};
  tidy(nest);
  return {std::move(nest)};
}

std::vector<Nest> parallel_totals(Nest nest, Workshop& workshop) {
  // The nest ends by choosing between the term and its combination with the total before.
  const NodeIds choice = nest.body[nest.body.back().operands[0]].operands;
  const Op combiner = nest.body[choice[2]].op;
  nest.body.back().operands = {choice[1]};
  tidy(nest);
  const auto along = std::ranges::find(nest.axes, Role::sequential, &Axis::role);
  along->role = Role::parallel;
  const auto position = static_cast<std::size_t>(along - nest.axes.begin());
  return Totals(std::move(nest), position, combiner, workshop).nests();
}

}  // namespace jit::passes::gpu
