// Every key finds its own place by counting the keys that go before it: one by one within a short
// run, and then, as runs merge four at a time, by a binary search in each of the other three.
#include "compiler/passes/gpu/merge_sort.h"

#include <bit>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/script.h"

namespace jit::passes::gpu {
namespace {

using namespace ir;
using Role = Axis::Role;

constexpr std::int64_t first_run = 64;
constexpr std::int64_t ways = 4;
constexpr std::int64_t longest_row = std::int64_t{1} << 36;  // more than any GPU can hold

/// Keys, and where each was at first.
struct Order {
  BufferId keys;
  BufferId places;
};

class MergeSort {
 public:
  MergeSort(Nest keys, Workshop& workshop)
      : workshop_(workshop),
        length_(keys.axes.back().extent),
        rows_(element_count(drop_back(extents_of(keys.axes), 1))),
        type_(keys.body.back().type),
        result_(keys.body.back().buffer),
        given_(buffer(type_)) {
    keys.is_sort = false;
    keys.body.back().buffer = given_;
    nests_.push_back(std::move(keys));
  }

  /// Where the length is a symbol every pass is there, and those not needed have no rows.
  std::vector<Nest> nests() && {
    Order from{buffer(type_), fits_in(first_run) ? result_ : buffer(int64)};
    count_within_runs(from);
    if (from.places == result_) return std::move(nests_);

    const BufferId first = from.places;
    Order to{buffer(type_), buffer(int64)};
    const BufferId second = to.places;
    Dim passes;
    for (std::int64_t run = first_run; run < longest_row && !fits_in(run); run *= ways) {
      if (length_.is_constant() && fits_in(run * ways)) to.places = result_;
      merge(from, to, run);
      std::swap(from, to);
      passes = passes + is_below(run, length_);
    }
    if (from.places == result_) return std::move(nests_);

    const Axis all = workshop_.axis(rows_ * length_);
    Script s(workshop_.program, {{all}, {}});
    const InstructionId is_even = s.is_zero(modulo(passes, 2));
    const InstructionId in_first = s.load(first, all.variable);
    s.store(result_, all.variable, s.select(is_even, in_first, s.load(second, all.variable)));
    return join(std::move(nests_), {std::move(s.nest)});
  }

 private:
  [[nodiscard]] bool fits_in(std::int64_t run) const {
    const Dim largest = workshop_.largest(length_);
    return largest.is_constant() && largest.constant() <= run;
  }

  BufferId buffer(dtype type) { return workshop_.temporary(type, rows_ * length_, "a sort's"); }

  void count_within_runs(Order to) {
    const Axis row = workshop_.axis(rows_);
    const Axis own = workshop_.axis(length_);
    const Axis other =
        workshop_.axis(length_.is_constant() ? min(length_, first_run) : first_run, Role::reduced);
    const Dim start = floor_div(own.variable, first_run) * first_run;
    const Dim base = row.variable * length_;

    Script s(workshop_.program, {{row, own, other}, {}});
    s.inner = true;
    const InstructionId key = s.load(given_, base + own.variable);
    const InstructionId rival = s.load(given_, base + min(start + other.variable, length_ - 1));
    const InstructionId exists = s.number(is_below(start + other.variable, length_), bool_);
    const InstructionId before = s.goes_before(rival, other.variable, key, own.variable - start);
    const Dim place =
        base + start +
        Dim::loaded(s.count(s.apply(Op::bitwise_and, exists, before), int32), first_run);
    if (to.places != result_) s.store(to.keys, place, s.load(given_, base + own.variable));
    s.store(to.places, place, s.number(own.variable));
    nests_.push_back(std::move(s.nest));
  }

  void merge(Order from, Order to, std::int64_t run) {
    const Axis row = workshop_.axis(rows_ * is_below(run, length_));
    const Axis own = workshop_.axis(length_);
    const Axis step = workshop_.axis(std::bit_width<std::uint64_t>(run), Role::sequential);
    const Dim base = row.variable * length_;
    const Dim group = floor_div(own.variable, run * ways) * (run * ways);
    const Dim own_run = floor_div(own.variable - group, run);
    const dtype counter = fits_in(INT32_MAX / (2 * ways)) ? int32 : int64;
    const BufferId found = workshop_.program.add_buffer(Buffer::Kind::local, counter, ways - 1);

    Script s(workshop_.program, {{row, own, step}, {}});
    const auto number = [&](const Dim& value) { return s.number(value, counter); };
    const auto as_index = [&](InstructionId id) {
      return Dim::loaded(s.convert(id, int64), length_);
    };
    const InstructionId key = s.load(from.keys, base + own.variable);
    const InstructionId whole_run = number(run);
    const InstructionId leap = s.apply(Op::shift_right, whole_run, number(step.variable));
    const InstructionId last = number(length_ - 1);
    InstructionId place = number(group + modulo(own.variable, run));
    for (std::int64_t way = 1; way < ways; ++way) {
      const Dim other_run = modulo(own_run + way, ways);
      const InstructionId is_first = s.is_zero(step.variable);
      const InstructionId none = number(0);
      const InstructionId known = s.select(is_first, none, s.load(found, way - 1));
      const InstructionId tried = s.apply(Op::add, known, leap);
      const InstructionId at = s.apply(Op::add, number(group + other_run * run - 1), tried);
      const InstructionId in_run = s.apply(Op::less_equal, tried, whole_run);
      const InstructionId exists =
          s.apply(Op::bitwise_and, in_run, s.apply(Op::less_equal, at, last));
      const InstructionId rival =
          s.load(from.keys, base + as_index(s.apply(Op::minimum, at, last)));
      const InstructionId before = s.goes_before(rival, other_run, key, own_run);
      const InstructionId count = s.select(s.apply(Op::bitwise_and, exists, before), tried, known);
      s.store(found, way - 1, count);
      place = s.apply(Op::add, place, count);
    }
    const InstructionId is_done = s.is_zero(step.extent - 1 - step.variable);
    const Dim target = base + as_index(place);
    if (to.places != result_) s.store(to.keys, target, key, is_done);
    s.store(to.places, target, s.load(from.places, base + own.variable), is_done);
    nests_.push_back(std::move(s.nest));
  }

  Workshop& workshop_;
  Dim length_;
  Dim rows_;
  dtype type_;
  BufferId result_;
  BufferId given_;
  std::vector<Nest> nests_;
};

}  // namespace

std::vector<Nest> merge_sort(Nest keys, Workshop& workshop) {
  return MergeSort(std::move(keys), workshop).nests();
}

}  // namespace jit::passes::gpu
