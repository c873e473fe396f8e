// A short row is sorted by counting, for each key, the keys that go before it: quadratic, but in
// vectors and without a branch. A long row gets a radix sort, least significant byte first.
#include "compiler/passes/sort.h"

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/register_tile.h"
#include "compiler/passes/script.h"

namespace jit::passes {
namespace {

using namespace ir;
using Role = Axis::Role;

constexpr std::int64_t longest_counted_row = 128;
constexpr std::int64_t digit_values = 256;
constexpr std::int64_t work_per_key_byte = 16;

class RowSort {
 public:
  RowSort(Nest& keys, Workshop& workshop) : workshop_(workshop), length_(keys.axes.back().extent) {
    Instruction& store = keys.body.back();
    type_ = store.type;
    result_ = store.buffer;
    row_ = store.index - keys.axes.back().variable;
    store.buffer = keys_ = scratch(type_, 2 * length_);
    store.index = keys.axes.back().variable;
  }

  [[nodiscard]] Dim work() const { return length_ * (work_per_key_byte * itemsize(type_)); }

  /// Where the length is a symbol both ways are there, and one of them runs zero times.
  std::vector<Statement> statements() {
    const Dim is_long = min(floor_div(length_, longest_counted_row + 1), 1);
    if (is_long == 1) return by_digits();
    if (is_long == 0) return {by_counting()};
    return {Loop{axis(1 - is_long, 1), {by_counting()}}, Loop{axis(is_long, 1), by_digits()}};
  }

 private:
  BufferId scratch(dtype type, const Dim& count) {
    return workshop_.program.add_buffer(Buffer::Kind::scratch, type, count, "a sort's");
  }
  Axis axis(const Dim& extent, const Dim& bound, Role role = Role::parallel) {
    return {workshop_.names.fresh(bound), extent, role};
  }

  Nest tiled(Script& script) {
    choose_register_tile(script.nest, workshop_.target);
    return std::move(script.nest);
  }

  /// A nest of one loop.
  template <class Body>
  Nest each(const Dim& count, Role role, const Body& body) {
    const Axis only = axis(count, count, role);
    Script script(workshop_.program, {{only}, {}});
    body(script, only.variable);
    return tiled(script);
  }

  Nest by_counting() {
    const Dim count = min(length_, longest_counted_row);
    const Axis own = axis(count, longest_counted_row);
    const Axis other = axis(count, longest_counted_row, Role::reduced);
    Script s(workshop_.program, {{own, other}, {}});
    s.inner = true;
    const InstructionId key = s.load(keys_, own.variable);
    const InstructionId rival = s.load(keys_, other.variable);
    const InstructionId rank = s.count(s.goes_before(rival, other.variable, key, own.variable),
                                       type_ == uint64 ? int64 : int32);
    s.store(result_, row_ + Dim::loaded(rank, length_), s.number(own.variable));
    return tiled(s);
  }

  /// Keys and their positions go back and forth between the halves of their buffers.
  std::vector<Statement> by_digits() {
    const int bytes = itemsize(type_);
    const dtype position_type = is_at_most(length_, std::int64_t{1} << 31) ? uint32 : int64;
    const BufferId positions = scratch(position_type, 2 * length_);
    const BufferId starts = scratch(int64, digit_values + 1);
    const Axis pass = axis(bytes, bytes);
    const Dim from = (pass.variable - 2 * floor_div(pass.variable, 2)) * length_;
    const Dim to = length_ - from;
    const auto digit_of = [&](Script& s, InstructionId key) {
      const InstructionId shifted =
          s.apply(Op::shift_right, key, s.number(8 * pass.variable, type_));
      return Dim::loaded(s.convert(s.convert(shifted, uint8), int64), digit_values);
    };

    const auto number = [&](Script& s, const Dim& i) {
      s.store(positions, i, s.number(i, position_type));
    };
    const auto clear = [&](Script& s, const Dim& i) { s.store(starts, i, s.number(0, int64)); };
    const auto count = [&](Script& s, const Dim& i) {
      s.increment(starts, digit_of(s, s.load(keys_, from + i)) + 1);
    };
    const auto accumulate = [&](Script& s, const Dim& i) {
      const InstructionId before = s.load(starts, i);
      s.store(starts, i + 1, s.apply(Op::add, before, s.load(starts, i + 1)));
    };
    const auto deal = [&](Script& s, const Dim& i) {
      const InstructionId key = s.load(keys_, from + i);
      const Dim place = to + Dim::loaded(s.increment(starts, digit_of(s, key)), length_);
      s.store(keys_, place, key);
      s.store(positions, place, s.load(positions, from + i));
    };
    const auto deliver = [&](Script& s, const Dim& i) {
      s.store(result_, row_ + i, s.convert(s.load(positions, (bytes % 2) * length_ + i), int64));
    };
    return {
        each(length_, Role::parallel, number),
        Loop{pass,
             {each(digit_values + 1, Role::parallel, clear), each(length_, Role::sequential, count),
              each(digit_values, Role::sequential, accumulate),
              each(length_, Role::sequential, deal)}},
        each(length_, Role::parallel, deliver)};
  }

  Workshop& workshop_;
  Dim length_;
  dtype type_;
  BufferId keys_;
  BufferId result_;
  Dim row_;  ///< where this task's row starts in the result
};

}  // namespace

Kernel sort_kernel(Nest keys, Workshop& workshop) {
  RowSort sort(keys, workshop);
  Kernel kernel;
  kernel.grid = drop_back(keys.axes, 1);
  Dim work = sort.work();
  for (const Axis& rows : kernel.grid) work = work * rows.extent;
  kernel.shares = floor_div(work, parallel_work);

  keys.axes = {keys.axes.back()};
  keys.is_sort = false;
  choose_register_tile(keys, workshop.target);
  kernel.body = join({std::move(keys)}, sort.statements());
  return kernel;
}

}  // namespace jit::passes
