// A bitonic sort. The keys are padded to a power of two of vectors, and each lane is taken as a
// column: a key's rank is `lane * height + vector`. So all but a few of the comparisons are
// between whole vectors, with no shuffle, and one transposition at the end puts the keys in order.
//
// Level n merges runs of 2^(n-1) ranks. Its first stage compares them mirrored, so that every stage
// ascends, and padding stays where it is until columns merge. A *pass* does three stages on eight
// vectors in registers. The passes that stay within a *block* run while that is in cache.
//
// A column's *height* is only as many eighths of the vectors as hold keys. Sorting across the
// eighths of a bitonic column leaves them in order, and each bitonic, however many there are.
#include "compiler/passes/sorting_network.h"

#include <array>
#include <bit>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/register_tile.h"

namespace jit::passes {
namespace {

using namespace ir;
using Statements = std::vector<Statement>;

constexpr std::int64_t smallest_block_bytes = 32 << 10;
constexpr std::int64_t largest_block_bytes = 128 << 10;
constexpr int stages_in_a_pass = 3;
constexpr int vectors_in_a_pass = 1 << stages_in_a_pass;
constexpr std::int64_t most_levels = 56;

using Registers = std::array<InstructionId, vectors_in_a_pass>;

std::int64_t log2_of(std::int64_t power) { return std::countr_zero<std::uint64_t>(power); }

/// A short row takes narrower vectors, so that it fills the fewest that a sort works on.
int lanes_for(const Dim& length, dtype key, const compiler::Target& target) {
  int lanes = target.vector_bytes / itemsize(key);
  while (lanes > 4 && is_at_most(2 * length, lanes * std::max(lanes, vectors_in_a_pass)))
    lanes /= 2;
  return lanes;
}

/// Blocks grow only once there are eight, for threads to share and for one pass to span.
Dim block_bits_for(const Dim& bits, int vector_bytes) {
  return min(max(bits - stages_in_a_pass, log2_of(smallest_block_bytes / vector_bytes)),
             min(bits, log2_of(largest_block_bytes / vector_bytes)));
}

Dim is_zero(const Dim& count) { return 1 - min(count, 1); }

InstructionId lower(Script& s, InstructionId a, InstructionId b) {
  return s.select(s.apply(Op::less, a, b), a, b);
}
InstructionId higher(Script& s, InstructionId a, InstructionId b) {
  return s.select(s.apply(Op::less, b, a), a, b);
}

void order(Script& s, InstructionId& first, InstructionId& second) {
  const InstructionId least = lower(s, first, second);
  second = higher(s, second, first);
  first = least;
}

/// One stage: each register meets the one whose number differs by the bits of `distance`.
void exchange(Script& s, Registers& keys, int distance) {
  for (int i = 0; i < vectors_in_a_pass; ++i) {
    if (i < (i ^ distance)) order(s, keys[i], keys[i ^ distance]);
  }
}

/// Batcher's odd-even merge sort, which takes the fewest comparisons for up to eight keys.
void sort_registers(Script& s, std::span<InstructionId> keys) {
  const int count = static_cast<int>(keys.size());
  for (int run = 1; run < count; run *= 2) {
    for (int distance = run; distance > 0; distance /= 2) {
      for (int i = 0; i + distance < count; ++i) {
        const bool is_one_merge = i / (2 * run) == (i + distance) / (2 * run);
        if (is_one_merge && ((i & distance) == 0) == (distance == run))
          order(s, keys[i], keys[i + distance]);
      }
    }
  }
}

class Network {
 public:
  Network(const NetworkRow& row, Dim shares, Workshop& workshop)
      : row_(row),
        workshop_(workshop),
        shares_(std::move(shares)),
        type_(row.source.body[row.key].type),
        length_(row.source.axes.front().extent),
        lanes_(lanes_for(length_, type_, workshop.target)),
        filled_(ceil_div(length_, lanes_)),
        bits_(max(ceil_log2(filled_), std::max<std::int64_t>(stages_in_a_pass, log2_of(lanes_)))),
        block_bits_(block_bits_for(bits_, lanes_ * itemsize(type_))),
        vectors_(power_of_two(bits_)),
        block_(power_of_two(block_bits_)),
        height_(round_up(filled_, power_of_two(max(bits_ - stages_in_a_pass, log2_of(lanes_))))),
        room_(length_.is_constant() ? vectors_ * lanes_
                                    : 2 * length_ + lanes_ * (lanes_ + vectors_in_a_pass)),
        work_(scratch()),
        sorted_(scratch()) {}

  Statements statements() {
    const Dim levels_in_columns = bits_ - block_bits_;
    const auto merge = [&](const Dim& step) {
      return merge_blocks(min(block_bits_ + 1 + step, bits_), max(step + 1 - levels_in_columns, 0));
    };
    Statements all;
    if (length_ != vectors_ * lanes_)
      all = each_padded_block([&](const Dim& block) { return pad(block); });
    all = join(std::move(all), each_block([&](const Dim& block) { return sort_block(block); }));
    all = join(std::move(all), loop(levels_in_columns + log2_of(lanes_), merge));
    all = join(std::move(all), each_block([&](const Dim& block) { return transpose(block); }));
    return join(std::move(all), each_block([&](const Dim& block) { return deliver(block); }));
  }

 private:
  using Body = std::function<Statements(const Dim&)>;

  BufferId scratch() {
    return workshop_.program.add_buffer(Buffer::Kind::scratch, type_, room_, "a sort's");
  }

  Axis axis(const Dim& extent, const Dim& bound) { return {workshop_.names.fresh(bound), extent}; }

  Axis lane_axis() { return {workshop_.names.fresh(lanes_), lanes_, Axis::Role::parallel, lanes_}; }

  Statements loop(const Dim& extent, const Body& body, const Dim& bound = most_levels,
                  const Dim& shares = 0) {
    if (extent == 0) return {};
    if (extent == 1) return body(0);
    const Axis steps = axis(extent, extent.is_constant() ? extent : bound);
    return {Loop{steps, body(steps.variable), shares}};
  }

  /// Over the blocks that the columns reach.
  Statements each_block(const Body& body) {
    return loop(ceil_div(height_, block_), body, room_, shares_);
  }

  /// Over those and the blocks of padding above, which a group of eight vectors may reach into.
  Statements each_padded_block(const Body& body) {
    return loop(power_of_two(bits_ - block_bits_), body, room_, shares_);
  }

  Statements when(const Dim& holds, const std::function<Statements()>& body) {
    return loop(holds, [&](const Dim&) { return body(); }, 1);
  }

  Nest tiled(Nest nest) {
    choose_register_tile(nest, workshop_.target);
    return nest;
  }

  /// How many of a row's positions lie in a block.
  [[nodiscard]] Dim keys_in(const Dim& block) const {
    return min(max(length_ - block * block_ * lanes_, 0), block_ * lanes_);
  }

  [[nodiscard]] Dim height_in(const Dim& block) const {
    return min(height_ - block * block_, block_);
  }

  Statements pad(const Dim& block) {
    const Axis rest = axis(block_ * lanes_ - keys_in(block), room_);
    Script s(workshop_.program, {{rest}, {}});
    s.store(work_, block * block_ * lanes_ + keys_in(block) + rest.variable,
            s.literal(Scalar::highest(type_)));
    return {tiled(std::move(s.nest))};
  }

  Statements sort_block(const Dim& block) {
    Script fill(workshop_.program, row_.source);
    fill.store(work_, fill.nest.axes.front().variable, row_.key);
    restrict_axis(fill.nest, 0, block * block_ * lanes_, keys_in(block));
    const Dim eights = ceil_div(height_in(block), vectors_in_a_pass);
    Statements all{tiled(std::move(fill.nest)),
                   sort_groups(block * block_, eights, vectors_in_a_pass, vectors_in_a_pass, 1)};
    return join(std::move(all), loop(block_bits_ - stages_in_a_pass, [&](const Dim& step) {
                  return passes_within(block, step + stages_in_a_pass + 1, 1, filled_);
                }));
  }

  /// Sorts `count` groups of `size` vectors that lie `apart`. The groups start `stride` apart.
  Nest sort_groups(const Dim& start, const Dim& count, const Dim& stride, std::int64_t size,
                   const Dim& apart) {
    const Axis group = axis(count, room_);
    const Axis lane = lane_axis();
    Script s(workshop_.program, {{group, lane}, {}});
    const auto place = [&](int i) {
      return (start + group.variable * stride + i * apart) * lanes_ + lane.variable;
    };
    std::vector<InstructionId> keys(size);
    for (int i = 0; i < size; ++i) keys[i] = s.load(work_, place(i));
    sort_registers(s, keys);
    for (int i = 0; i < size; ++i) s.store(work_, place(i), keys[i]);
    return std::move(s.nest);
  }

  /// The last `stages` of a level. Where they do not come out even, the last pass repeats one or
  /// two.
  Statements passes_within(const Dim& block, const Dim& stages, const Dim& mirrors,
                           const Dim& used) {
    return loop(ceil_div(stages, stages_in_a_pass), [&](const Dim& step) -> Statements {
      return {pass(block, max(stages - (step + 1) * stages_in_a_pass, 0), mirrors * is_zero(step),
                   used)};
    });
  }

  /// A block's share of the stages whose vectors are 4, 2 and 1 times 2^`bits` apart. From vector
  /// `used` on there is only padding.
  Nest pass(const Dim& block, const Dim& bits, const Dim& mirrors, const Dim& used) {
    const Dim apart = power_of_two(bits);
    const Dim share = power_of_two(block_bits_ - stages_in_a_pass);
    const Dim groups = ceil_div(used, power_of_two(bits + stages_in_a_pass)) * apart;
    const Axis group = axis(min(max(groups - block * share, 0), share), room_);
    const Axis lane = lane_axis();
    Script s(workshop_.program, {{group, lane}, {}});

    // Kept as instructions, these are shared by all the offsets, and what is constant is hoisted.
    const auto in_keys = [&](const Dim& vectors) { return s.number(vectors * lanes_); };
    const auto place = [&](InstructionId start, const Dim& steps) {
      return Dim::loaded(s.apply(Op::add, start, in_keys(steps * apart)), room_) + lane.variable;
    };
    const InstructionId number = in_keys(block * share + group.variable);
    const InstructionId last = s.apply(Op::subtract, in_keys(apart), in_keys(1));
    const InstructionId within = s.apply(Op::bitwise_and, number, last);
    const InstructionId start =
        s.apply(Op::shift_left, s.apply(Op::subtract, number, within), s.number(stages_in_a_pass));
    const InstructionId low = s.apply(Op::add, start, within);
    const InstructionId high =
        s.apply(Op::bitwise_xor, low, s.apply(Op::multiply, last, s.number(mirrors)));

    // A bitonic run is still one when reversed, so only the loads need to be mirrored.
    constexpr int half = vectors_in_a_pass / 2;
    Registers keys;
    for (int i = 0; i < half; ++i) {
      keys[i] = s.load(work_, place(low, i));
      keys[half + i] = s.load(work_, place(high, half + i + mirrors * (half - 1 - (2 * i))));
    }
    for (int distance = half; distance > 0; distance /= 2) exchange(s, keys, distance);
    for (int i = 0; i < vectors_in_a_pass; ++i)
      s.store(work_, place(i < half ? low : high, i), keys[i]);
    return std::move(s.nest);
  }

  /// A level beyond those of a block, which merges `bits` of a column and `lane_bits` across them.
  Statements merge_blocks(const Dim& bits, const Dim& lane_bits) {
    const Dim is_in_columns = is_zero(lane_bits);
    const Dim is_short = (1 - is_in_columns) * is_below(height_, vectors_);
    const Dim used = is_in_columns * filled_ + (1 - is_in_columns) * height_;
    const Dim stages = bits - is_short * stages_in_a_pass;
    const Dim far_passes = ceil_div(max(stages - block_bits_, 0), stages_in_a_pass);

    const auto lanes = [&](const Dim& block) { return across_lanes(block, lane_bits); };
    const auto eighths = [&](const Dim& block) -> Statements {
      const Dim share = power_of_two(block_bits_ - stages_in_a_pass);
      const Dim eighth = power_of_two(bits_ - stages_in_a_pass);
      const std::int64_t size =
          length_.is_constant() ? floor_div(height_, eighth).constant() : vectors_in_a_pass;
      return {sort_groups(block * share, share, 1, size, eighth)};
    };
    const auto far = [&](const Dim& step) {
      return each_padded_block([&](const Dim& block) -> Statements {
        return {pass(block, stages - (step + 1) * stages_in_a_pass, is_in_columns * is_zero(step),
                     used)};
      });
    };
    const auto near = [&](const Dim& block) {
      return passes_within(block, stages - far_passes * stages_in_a_pass, 0, used);
    };
    Statements all = when(1 - is_in_columns, [&] { return each_block(lanes); });
    all = join(std::move(all), when(is_short, [&] { return each_padded_block(eighths); }));
    all = join(std::move(all), loop(far_passes, far));
    return join(std::move(all), each_block(near));
  }

  /// The stages of a level that compare lanes, on a block's share of the vectors.
  Statements across_lanes(const Dim& block, const Dim& lane_bits) {
    Statements all;
    for (int distance = lanes_ / 2; distance > 0; distance /= 2) {
      const auto stage = [&](const Dim& holds, bool mirrors) {
        all = join(std::move(all), when(holds, [&]() -> Statements {
                     return {exchange_lanes(block, distance, mirrors)};
                   }));
      };
      const Dim is_later_stage = is_below(log2_of(distance) + 1, lane_bits);
      stage(is_below(log2_of(distance), lane_bits) - is_later_stage, true);
      if (2 * distance < lanes_) stage(is_later_stage, false);
    }
    return all;
  }

  /// Each lane of vector `own` meets one of vector `other`, and keeps the lower key or the higher.
  InstructionId meet(Script& s, const Dim& own, const Dim& other, const Dim& partner,
                     int distance) {
    const Dim lane = s.nest.axes.back().variable;
    const InstructionId key = s.load(work_, own * lanes_ + lane);
    const InstructionId rival = s.load(work_, other * lanes_ + partner);
    const InstructionId least = lower(s, key, rival);
    const InstructionId greatest = higher(s, key, rival);
    return s.select(s.is_zero(modulo(floor_div(lane, distance), 2)), least, greatest);
  }

  /// Works on vectors from both ends of the columns, since mirrored those meet each other.
  Nest exchange_lanes(const Dim& block, int distance, bool mirrors) {
    const Axis pair = axis(floor_div(height_in(block), 2), room_);
    const Axis lane = lane_axis();
    Script s(workshop_.program, {{pair, lane}, {}});
    const Dim front = block * power_of_two(block_bits_ - 1) + pair.variable;
    const Dim back = height_ - 1 - front;
    const Dim partner =
        lane.variable + (mirrors
                             ? 2 * distance - 1 - 2 * modulo(lane.variable, 2 * distance)
                             : distance * (1 - 2 * modulo(floor_div(lane.variable, distance), 2)));
    const InstructionId for_front = meet(s, front, mirrors ? back : front, partner, distance);
    s.store(work_, back * lanes_ + lane.variable,
            meet(s, back, mirrors ? front : back, partner, distance));
    s.store(work_, front * lanes_ + lane.variable, for_front);
    return std::move(s.nest);
  }

  Statements transpose(const Dim& block) {
    const Axis square = axis(floor_div(height_in(block), lanes_), room_);
    Axis column = axis(lanes_, lanes_);
    column.unroll = lanes_;
    const Axis lane = lane_axis();
    Script s(workshop_.program, {{square, column, lane}, {}});
    const Dim vector = block * block_ + square.variable * lanes_ + lane.variable;
    s.store(sorted_, column.variable * height_ + vector,
            s.load(work_, vector * lanes_ + column.variable));
    return {std::move(s.nest)};
  }

  Statements deliver(const Dim& block) {
    const Axis key = axis(keys_in(block), length_);
    Script s(workshop_.program, {{key}, {}});
    const Dim position = block * block_ * lanes_ + key.variable;
    row_.deliver(s, s.load(sorted_, position), position);
    return {tiled(std::move(s.nest))};
  }

  const NetworkRow& row_;
  Workshop& workshop_;
  Dim shares_;
  dtype type_;
  Dim length_;
  int lanes_;
  Dim filled_;  ///< the vectors that hold keys
  Dim bits_;
  Dim block_bits_;
  Dim vectors_;
  Dim block_;
  Dim height_;
  Dim room_;
  BufferId work_;
  BufferId sorted_;
};

}  // namespace

Dim is_worth_sharing(const Dim& length, dtype key) {
  return is_below(2 * smallest_block_bytes / itemsize(key), length);
}

std::vector<Statement> sort_by_network(const NetworkRow& row, const Dim& shares,
                                       Workshop& workshop) {
  return Network(row, shares, workshop).statements();
}

}  // namespace jit::passes
