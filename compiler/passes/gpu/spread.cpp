#include "compiler/passes/gpu/spread.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/split_reduction.h"

namespace jit::passes::gpu {
namespace {

using namespace ir;
using Kind = Instruction::Kind;
using Role = Axis::Role;

constexpr int heavy_body = 64;  // in the units of `cost_of`; copies of such a one cost much code
constexpr int longest_unrolled_axis = 4;
constexpr int loads_in_flight = 4;  // a thread needs as many of 4 bytes to keep the memory busy
constexpr std::int64_t most_unrolled_steps = 8;
constexpr int coalesced_threads = 8;  // whose vectors fill a cache line
constexpr std::int64_t steps_worth_a_launch = 48;

int power_of_two_from(std::int64_t number) {
  return static_cast<int>(
      std::bit_ceil<std::uint64_t>(std::clamp<std::int64_t>(number, 1, 1 << 30)));
}

/// Whether each thread takes all of an axis, in its lanes or unrolled.
bool is_own(const Axis& axis) { return axis.step() > 1; }

bool is_short(const Axis& axis) {
  return axis.extent.is_constant() && axis.extent.constant() > 1 &&
         axis.extent.constant() <= longest_unrolled_axis;
}

/// Leaves a short axis to each thread, and puts it first. Choices by position along it then fold
/// away, and what its points share is computed once.
void unroll_whole(Nest& nest, std::vector<Axis>::iterator axis) {
  axis->unroll = static_cast<int>(axis->extent.constant());
  std::rotate(nest.axes.begin(), axis, axis + 1);
}

/// Of the axes that threads are to share.
Shape extents_to_share(const Nest& nest, Role role) {
  std::vector<Axis> axes = axes_that_are(nest, role);
  std::erase_if(axes, is_own);
  return extents_of(axes);
}

Dim count_of(const Nest& nest, Role role) { return element_count(extents_to_share(nest, role)); }

/// Takes those axes out of a nest. `position` counts through all their points.
void fix_axes(Nest& nest, Role role, const Dim& position) {
  Shape point = unflatten(position, extents_to_share(nest, role));
  for (std::size_t i = nest.axes.size(); i-- > 0;) {
    if (nest.axes[i].role != role || is_own(nest.axes[i])) continue;
    fix_axis(nest, i, point.back());
    point.pop_back();
  }
}

bool is_heavy(const Nest& nest) {
  return body_cost(nest, false) + body_cost(nest, true) > heavy_body;
}

/// The rows of a body's arguments follow each other without padding.
bool starts_aligned(const Buffer& buffer, int lanes, const Workshop& workshop) {
  const bool may_be_a_row = buffer.kind == Buffer::Kind::external && workshop.arguments.may_be_rows;
  return !may_be_a_row || is_multiple_of(buffer.count, lanes);
}

/// The most lanes along an axis with which every access that follows it is one aligned vector, or
/// a few that hold the short rows of an unrolled first axis.
int lanes_along(const Nest& nest, std::size_t axis, bool may_end_early, const Workshop& workshop) {
  const std::vector<AxisSet> varies = dependences(nest);
  int lanes = is_heavy(nest) ? 4 : workshop.target.vector_bytes;
  while (!may_end_early && !is_multiple_of(nest.axes[axis].extent, lanes)) lanes /= 2;
  for (InstructionId id = 0; id < std::ssize(nest.body); ++id) {
    const Instruction& access = nest.body[id];
    if (!has_axis(varies[id], axis) || (!access.is_access() && access.kind != Kind::reduce))
      continue;
    lanes = std::min(lanes, workshop.target.vector_bytes / itemsize(access.type));
    if (access.kind == Kind::reduce) continue;
    const Axis& first = nest.axes.front();
    const bool takes_rows = is_own(first) && stride_along(nest, varies, id, 0) == Dim(1);
    if (access.guard != no_instruction || access.is_atomic ||
        stride_along(nest, varies, id, axis) != (takes_rows ? first.extent : 1))
      return 1;
    Dim start = substitute(access.index, nest.axes[axis].variable, 0);
    if (takes_rows) start = substitute(start, first.variable, 0);
    const auto is_aligned = [&] {
      const int together = lanes * (takes_rows ? first.unroll : 1);
      const int elements = std::gcd(together, workshop.target.vector_bytes / itemsize(access.type));
      return is_multiple_of(start, elements) &&
             starts_aligned(workshop.program.buffers[access.buffer], elements, workshop);
    };
    while (lanes > 1 && !is_aligned()) lanes /= 2;
  }
  return lanes;
}

/// Makes the last axis count vectors, and adds one for their lanes.
void take_lanes(Nest& nest, int lanes, Workshop& workshop) {
  if (lanes == 1) return;
  const Axis whole = nest.axes.back();
  const Axis vectors = workshop.axis(ceil_div(whole.extent, lanes), whole.role);
  const Dim first = vectors.variable * lanes;
  const Dim extent = is_multiple_of(whole.extent, lanes) ? lanes : min(lanes, whole.extent - first);
  const Axis within{workshop.names.fresh(lanes), extent, whole.role, lanes};
  fix_axis(nest, nest.axes.size() - 1, first + within.variable);
  nest.axes = join(std::move(nest.axes), {vectors, within});
}

bool divides(const Dim& divisor, const Dim& number) {
  return divisor.is_constant() && is_multiple_of(number, divisor.constant());
}

/// How many of `first`, `first + stride` and so on are below `end`.
Dim steps_below(const Dim& end, const Dim& first, const Dim& stride) {
  return max(ceil_div(end - first, stride), 0);
}

/// Whether a store goes to one place at every step of an axis, as that of a real value does in the
/// nest of a complex one. Threads that shared the axis would race there.
bool stores_again_along(const Nest& nest, std::size_t axis) {
  return std::ranges::any_of(nest.body, [&](const Instruction& store) {
    return store.kind == Kind::store && !store.is_atomic &&
           !mentions(store.index, nest.axes[axis].variable);
  });
}

Spread spread_map(Nest nest, const Crew& crew, Workshop& workshop) {
  const bool is_ordered = !axes_that_are(nest, Role::sequential).empty();
  const std::int64_t points = workshop.typical(count_of(nest, Role::parallel));
  const std::int64_t busy = crew.has_grid ? workshop.enough_threads() / 16 : crew.size;

  if (!is_ordered && !nest.axes.empty() && !is_own(nest.axes.back())) {
    const std::size_t last = nest.axes.size() - 1;
    int lanes = lanes_along(nest, last, last == 0 && crew.has_grid, workshop);
    while (lanes > 1 && points < lanes * busy) lanes /= 2;
    take_lanes(nest, lanes, workshop);
    if (lanes == 1 && (last > 0 || stores_again_along(nest, last)) && is_short(nest.axes.back()) &&
        !is_own(nest.axes.front()))
      unroll_whole(nest, nest.axes.end() - 1);
  }
  const bool takes_several = std::ranges::any_of(nest.axes, is_own);

  const Dim count = count_of(nest, Role::parallel);
  int unroll = 1;
  if (!is_ordered && !is_heavy(nest) && !crew.has_grid) {
    unroll = static_cast<int>(
        std::min(workshop.typical(ceil_div(count, crew.size)), most_unrolled_steps));
  } else if (!is_ordered && !is_heavy(nest) && !takes_several &&
             points >= workshop.enough_threads()) {
    unroll = loads_in_flight;
  }

  const Axis rounds = workshop.axis(ceil_div(count, crew.size * unroll));
  Dim position = rounds.variable * (crew.size * unroll) + crew.member;
  const Dim steps = divides(crew.size * unroll, count)
                        ? unroll
                        : min(steps_below(count, position, crew.size), unroll);
  const Axis step{workshop.names.fresh(unroll), steps, Role::parallel, 1,
                  steps.is_constant() ? unroll : std::min(unroll, loads_in_flight)};
  if (unroll > 1) position = position + step.variable * crew.size;

  fix_axes(nest, Role::parallel, position);
  if (unroll > 1) {
    nest.axes.insert(nest.axes.begin(), step);
  } else {
    nest.runs = nest.runs * steps;
  }
  return {{rounds}, std::move(nest)};
}

/// The axis along which neighbouring threads had best go: where the fewest inner accesses jump.
std::size_t fastest_axis(const Nest& nest, const Workshop& workshop) {
  const std::vector<AxisSet> varies = dependences(nest);
  const auto rank = [&](std::size_t axis) {
    int jumps = 0;
    for (InstructionId id = 0; id < std::ssize(nest.body); ++id) {
      if (!nest.body[id].is_access() || !nest.body[id].inner) continue;
      const std::optional<Dim> stride = stride_along(nest, varies, id, axis);
      jumps += stride == Dim(0) || stride == Dim(1) ? 0 : 1;
    }
    return std::pair(jumps, -workshop.typical(nest.axes[axis].extent));
  };
  std::size_t best = nest.axes.size() - 1;
  for (std::size_t axis = best; axis-- > 0;) {
    if (!is_own(nest.axes[axis]) && rank(axis) < rank(best)) best = axis;
  }
  return best;
}

/// How many threads share each of `results` reductions of `terms`. Both count vectors.
int team_size(std::int64_t results, std::int64_t terms, bool is_along_rows, const Crew& crew,
              const Workshop& workshop) {
  const std::int64_t enough = crew.has_grid ? workshop.enough_threads() : crew.size;
  const int wanted = power_of_two_from((enough + results - 1) / results);
  if (!is_along_rows) {
    const int columns = std::min({power_of_two_from(results), coalesced_threads, crew.size});
    return std::min({wanted, power_of_two_from(terms / 4), crew.size / columns});
  }
  const int least = std::max(power_of_two_from(terms / most_unrolled_steps), coalesced_threads);
  return std::min({std::max(wanted, least), power_of_two_from(terms), crew.size});
}

/// The one buffer serves every nest of a chain, and grows to suit them.
BufferId exchange_for(const Nest& nest, int lanes, Workshop& workshop) {
  if (!workshop.exchange)
    workshop.exchange =
        workshop.program.add_buffer(Buffer::Kind::scratch, uint8, 0, "a team's exchange");
  Dim& bytes = workshop.program.buffers[*workshop.exchange].count;
  for (const Instruction& instruction : nest.body) {
    if (instruction.kind == Kind::reduce)
      bytes = max(bytes, itemsize(instruction.type) * lanes * workshop.threads);
  }
  return *workshop.exchange;
}

Spread spread_reduction(Nest nest, const Crew& crew, Workshop& workshop) {
  const auto few_results = std::ranges::find_if(
      nest.axes, [](const Axis& axis) { return !axis.is_reduced() && is_short(axis); });
  if (few_results != nest.axes.end() && !is_heavy(nest)) unroll_whole(nest, few_results);
  const int copies = nest.axes.front().unroll;

  const auto fastest =
      nest.axes.begin() + static_cast<std::ptrdiff_t>(fastest_axis(nest, workshop));
  std::rotate(fastest, fastest + 1, nest.axes.end());
  const std::size_t last = nest.axes.size() - 1;
  const bool is_along_rows = nest.axes[last].is_reduced();

  int lanes = lanes_along(nest, last, false, workshop);
  const std::int64_t busy = crew.has_grid ? workshop.enough_threads() : crew.size;
  while (lanes > 1 && workshop.typical(points_of(nest)) < lanes * busy) lanes /= 2;
  const Dim results = floor_div(count_of(nest, Role::parallel), is_along_rows ? 1 : lanes);
  const Dim terms = floor_div(count_of(nest, Role::reduced), is_along_rows ? lanes : 1);
  const int size =
      team_size(workshop.typical(results), workshop.typical(terms), is_along_rows, crew, workshop);
  const int teams = crew.size / size;
  const Axis rounds = workshop.axis(ceil_div(results, teams));

  Spread made{{rounds}, {}};
  Axis chunks{0, 1};
  const Dim chunk_count = max(min(floor_div(terms, size * loads_in_flight),
                                  floor_div(4 * busy / crew.size, max(rounds.extent, 1))),
                              1);
  if (crew.has_grid && workshop.typical(chunk_count) > 2 &&
      workshop.typical(terms) >= size * steps_worth_a_launch) {
    SplitReduction split = in_chunks(nest, chunks = workshop.axis(chunk_count), workshop);
    nest = std::move(split.partial);
    for (Axis& axis : split.total.axes) axis.unroll = 1;
    made = {{chunks, rounds}, {}, std::move(split.total)};
  }
  take_lanes(nest, lanes, workshop);

  const int spacing = is_along_rows ? 1 : teams;
  const Dim team = is_along_rows ? floor_div(crew.member, size) : modulo(crew.member, teams);
  const Dim result = rounds.variable * teams + team;
  const Dim first = chunks.variable * size + modulo(floor_div(crew.member, spacing), size);
  const Dim stride = chunks.extent * size;
  const Dim steps =
      divides(stride, terms) ? floor_div(terms, stride) : steps_below(terms, first, stride);
  const bool are_few = steps.is_constant() && steps.constant() * copies <= most_unrolled_steps;
  const int unroll =
      std::max(are_few ? static_cast<int>(steps.constant()) : loads_in_flight / copies, 1);
  const Axis step{workshop.names.fresh(ceil_div(terms, size)), steps, Role::reduced, 1,
                  is_heavy(nest) ? 1 : unroll};

  fix_axes(nest, Role::parallel, result);
  fix_axes(nest, Role::reduced, first + step.variable * stride);
  nest.axes.insert(nest.axes.begin(), step);
  if (!divides(teams, results)) nest.runs = nest.runs * is_below(result, results);
  nest.team = {size, spacing};
  if (size > 1 && size * spacing > warp_size)
    nest.team.exchange = exchange_for(nest, is_along_rows ? 1 : lanes, workshop);
  made.nest = std::move(nest);
  return made;
}

}  // namespace

Crew block_crew(const Workshop& workshop) {
  return {thread_variable(block_threads), block_threads, workshop.runner == Runner::host};
}

Spread spread(Nest nest, const Crew& crew, Workshop& workshop) {
  const std::vector<Axis> reduced = axes_that_are(nest, Role::reduced);
  if (reduced.size() == 1 && is_short(reduced.front())) {
    unroll_whole(nest, std::ranges::find_if(nest.axes, &Axis::is_reduced));
  } else if (!reduced.empty()) {
    return spread_reduction(std::move(nest), crew, workshop);
  }
  return spread_map(std::move(nest), crew, workshop);
}

}  // namespace jit::passes::gpu
