// A short row is sorted by counting, for each key, the keys that go before it: quadratic, but in
// vectors and without a branch. A long one goes through a sorting network. Where positions are
// wanted and cannot ride along in the keys, it gets a radix sort, least significant byte first.
#include "compiler/passes/sort.h"

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/register_tile.h"
#include "compiler/passes/sorting_network.h"

namespace jit::passes {
namespace {

using namespace ir;
using Role = Axis::Role;
using Statements = std::vector<Statement>;

constexpr std::int64_t digit_values = 256;
constexpr std::int64_t work_per_key_byte = 16;
constexpr std::int64_t fewest_rows_to_share = 8;
/// Beside a key of 32 bits, these make a positive, normal float64, which has a fast minimum.
constexpr int position_bits = 29;
/// Up to here, a network for each half of a key of 64 bits beats a pass for each of its bytes.
constexpr std::int64_t longest_sorted_twice = 1 << 17;

class RowSort {
 public:
  RowSort(const Nest& keys, Workshop& workshop)
      : workshop_(workshop),
        length_(keys.axes.back().extent),
        rows_(element_count(drop_back(extents_of(keys.axes), 1))),
        type_(keys.body.back().type),
        result_(keys.body.back().buffer),
        row_(keys.body.back().index - keys.axes.back().variable),
        key_(keys.body.back().operands[0]),
        stores_order_(keys.stores_order),
        uses_network_(!stores_order_ ||
                      (type_ == uint32 && is_at_most(length_, 1 << position_bits)) ||
                      (type_ == uint64 && is_at_most(length_, longest_sorted_twice))),
        longest_counted_row_(uses_network_ ? 24 : 128),
        source_{{keys.axes.back()}, drop_back(keys.body, 1)} {}

  /// Threads share either the rows, or the work on each of a few long ones.
  [[nodiscard]] Dim shares_of_a_row() const {
    if (!uses_network_) return 0;
    return is_below(rows_, fewest_rows_to_share) *
           is_worth_sharing(length_, stores_order_ ? float64 : type_);
  }

  [[nodiscard]] Dim shares_of_the_rows() const {
    const Dim work = rows_ * length_ * (work_per_key_byte * itemsize(type_));
    return floor_div(work, parallel_work) * (1 - shares_of_a_row());
  }

  /// Where the length is a symbol both ways are there, and one of them runs zero times.
  Statements statements() {
    const Dim is_long = is_below(longest_counted_row_, length_);
    Statements all;
    if (is_long.is_constant()) {
      all = is_long == 1 ? of_a_long_row() : by_counting();
    } else {
      all = {Loop{axis(1 - is_long, 1), by_counting()}, Loop{axis(is_long, 1), of_a_long_row()}};
    }
    return is_floating(type_) ? join(std::move(all), restore_ties()) : all;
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

  [[nodiscard]] Script over_keys() const { return {workshop_.program, source_}; }
  [[nodiscard]] const Dim& position() const { return source_.axes.front().variable; }

  /// The key, with infinity for a NaN.
  InstructionId comparable(Script& s) const {
    if (!is_floating(type_)) return key_;
    const InstructionId is_number = s.apply(Op::equal, key_, key_);
    return s.select(is_number, key_, s.literal(Scalar::highest(type_)));
  }

  Nest store_keys(BufferId keys) {
    Script s = over_keys();
    s.store(keys, position(), comparable(s));
    return tiled(s);
  }

  Statements of_a_long_row() {
    if (!stores_order_) return values_by_network();
    return uses_network_ ? order_by_network() : by_digits();
  }

  Statements by_counting() {
    const Dim count = min(length_, longest_counted_row_);
    const BufferId keys = scratch(type_, count);
    const Axis own = axis(count, longest_counted_row_);
    const Axis other = axis(count, longest_counted_row_, Role::reduced);
    Script s(workshop_.program, {{own, other}, {}});
    s.inner = true;
    const InstructionId key = s.load(keys, own.variable);
    const InstructionId rival = s.load(keys, other.variable);
    const InstructionId rank = s.count(s.goes_before(rival, other.variable, key, own.variable),
                                       itemsize(type_) == 8 ? int64 : int32);
    s.store(result_, row_ + Dim::loaded(rank, length_),
            stores_order_ ? s.number(own.variable) : s.load(keys, own.variable));
    return {store_keys(keys), tiled(s)};
  }

  Statements values_by_network() {
    Script s = over_keys();
    const InstructionId key = comparable(s);
    const auto deliver = [&](Script& out, InstructionId sorted, const Dim& place) {
      out.store(result_, row_ + place, sorted);
    };
    return sort_by_network({std::move(s.nest), key, deliver}, shares_of_a_row(), workshop_);
  }

  /// Sorts stably by the low 32 bits of a script's `key`, and delivers where each came from.
  Statements order_by_word(Script s, InstructionId key,
                           const decltype(NetworkRow::deliver)& deliver) {
    const InstructionId word = s.convert(s.convert(key, uint32), int64);
    const InstructionId high = s.apply(Op::shift_left, word, s.number(position_bits));
    const InstructionId low = s.number(position() + (std::int64_t{1} << (32 + position_bits)));
    const InstructionId packed = s.bitcast(s.apply(Op::bitwise_or, high, low), float64);
    const auto unpack = [&](Script& out, InstructionId sorted, const Dim& place) {
      const InstructionId bits = out.bitcast(sorted, int64);
      deliver(out, out.apply(Op::bitwise_and, bits, out.number((1 << position_bits) - 1)), place);
    };
    return sort_by_network({std::move(s.nest), packed, unpack}, shares_of_a_row(), workshop_);
  }

  Statements order_by_network() {
    const auto into = [](BufferId buffer, const Dim& start) {
      return [=](Script& s, InstructionId from, const Dim& place) {
        s.store(buffer, start + place, from);
      };
    };
    if (type_ == uint32) return order_by_word(over_keys(), key_, into(result_, row_));

    const BufferId keys = scratch(type_, length_);
    const BufferId order = scratch(int64, length_);
    Script lows = over_keys();
    lows.store(keys, position(), key_);
    Script highs(workshop_.program, {source_.axes, {}});
    const InstructionId key = highs.load(keys, Dim::loaded(highs.load(order, position()), length_));
    const InstructionId high = highs.apply(Op::shift_right, key, highs.number(32, type_));
    const auto compose = [&](Script& s, InstructionId from, const Dim& place) {
      s.store(result_, row_ + place, s.load(order, Dim::loaded(from, length_)));
    };
    Statements first = order_by_word(std::move(lows), key_, into(order, 0));
    return join(std::move(first), order_by_word(std::move(highs), high, compose));
  }

  /// Zeros and NaNs are the floats that tie without being the same. A row that has a NaN, or a zero
  /// with a sign, gets these written again in the order in which they came.
  Statements restore_ties() {
    const dtype bits = detail::integer_dtype(itemsize(type_), false);
    const auto over_keys_as = [&](Role role) {
      Script s = over_keys();
      s.nest.axes.front().role = role;
      s.inner = role == Role::reduced;
      for (Instruction& instruction : s.nest.body) instruction.inner = s.inner;
      return s;
    };
    const auto zero = [&](Script& s) { return s.literal(Scalar(0).to(type_)); };
    const auto ties = [&](Script& s) {
      const InstructionId is_zero = s.apply(Op::equal, key_, zero(s));
      return s.apply(Op::bitwise_or, is_zero, s.apply(Op::not_equal, key_, key_));
    };

    const BufferId is_needed = scratch(bool_, 1);
    Script look = over_keys_as(Role::reduced);
    const InstructionId pattern = look.bitcast(key_, bits);
    const InstructionId tied = ties(look);
    const InstructionId seen =
        look.reduce(Op::maximum, look.select(tied, pattern, look.number(0, bits)));
    look.store(is_needed, 0, look.convert(seen, bool_));

    const BufferId next = scratch(int64, 2);  // place for a zero, and for a NaN
    Script count = over_keys_as(Role::reduced);
    const InstructionId is_number = count.convert(count.apply(Op::equal, key_, key_), int64);
    count.store(next, 0, count.count(count.apply(Op::less, key_, zero(count)), int64));
    count.store(next, 1, count.reduce(Op::add, is_number));

    Script write = over_keys_as(Role::sequential);
    const InstructionId is_tied = ties(write);
    const Dim which = Dim::loaded(write.convert(write.apply(Op::not_equal, key_, key_), int64), 2);
    const InstructionId place = write.load(next, which);
    write.store(result_, row_ + Dim::loaded(place, length_ + 1), key_, is_tied);
    write.store(next, which, write.apply(Op::add, place, write.number(1)), is_tied);
    return {tiled(look),
            Loop{axis(1, 1), {std::move(count.nest), std::move(write.nest)}, 0, is_needed}};
  }

  /// Keys and their positions go back and forth between the halves of their buffers.
  Statements by_digits() {
    const BufferId keys = scratch(type_, 2 * length_);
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
      s.increment(starts, digit_of(s, s.load(keys, from + i)) + 1);
    };
    const auto accumulate = [&](Script& s, const Dim& i) {
      const InstructionId before = s.load(starts, i);
      s.store(starts, i + 1, s.apply(Op::add, before, s.load(starts, i + 1)));
    };
    const auto deal = [&](Script& s, const Dim& i) {
      const InstructionId key = s.load(keys, from + i);
      const Dim place = to + Dim::loaded(s.increment(starts, digit_of(s, key)), length_);
      s.store(keys, place, key);
      s.store(positions, place, s.load(positions, from + i));
    };
    const auto deliver = [&](Script& s, const Dim& i) {
      s.store(result_, row_ + i, s.convert(s.load(positions, (bytes % 2) * length_ + i), int64));
    };
    return {
        store_keys(keys), each(length_, Role::parallel, number),
        Loop{pass,
             {each(digit_values + 1, Role::parallel, clear), each(length_, Role::sequential, count),
              each(digit_values, Role::sequential, accumulate),
              each(length_, Role::sequential, deal)}},
        each(length_, Role::parallel, deliver)};
  }

  Workshop& workshop_;
  Dim length_;
  Dim rows_;
  dtype type_;
  BufferId result_;
  Dim row_;  ///< where this task's row starts in the result
  InstructionId key_;
  bool stores_order_;
  bool uses_network_;
  std::int64_t longest_counted_row_;
  Nest source_;  ///< computes `key_` along the row
};

}  // namespace

Kernel sort_kernel(const Nest& keys, Workshop& workshop) {
  Kernel kernel;
  kernel.grid = drop_back(keys.axes, 1);
  RowSort sort(keys, workshop);
  kernel.shares = sort.shares_of_the_rows();
  kernel.body = sort.statements();
  return kernel;
}

}  // namespace jit::passes
