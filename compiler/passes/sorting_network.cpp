// A bitonic sort. The keys are padded to a power of two of vectors, and each lane is taken as a
// column: a key's rank is `lane * vectors + vector`. So all but a few of the comparisons are
// between whole vectors, with no shuffle, and one transposition at the end puts the keys in order.
//
// Level n merges runs of 2^(n-1) ranks. Its first stage compares them mirrored, so that every stage
// ascends, and padding stays where it is until columns merge. A *pass* does three stages on eight
// vectors in registers. The passes that stay within a *block* run while that is in cache.
#include "compiler/passes/sorting_network.h"

#include <array>
#include <bit>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/register_tile.h"

namespace jit::passes {
namespace {

using namespace ir;
using Statements = std::vector<Statement>;

constexpr std::int64_t block_bytes = 128 << 10;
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

Dim is_zero(const Dim& count) { return 1 - min(count, 1); }

InstructionId lower(Script& s, InstructionId a, InstructionId b) {
  return s.select(s.apply(Op::less, a, b), a, b);
}
InstructionId higher(Script& s, InstructionId a, InstructionId b) {
  return s.select(s.apply(Op::less, b, a), a, b);
}

/// One stage: each register meets the one whose number differs by the bits of `distance`.
void exchange(Script& s, Registers& keys, int distance) {
  for (int i = 0; i < vectors_in_a_pass; ++i) {
    if ((i ^ distance) < i) continue;
    const InstructionId least = lower(s, keys[i], keys[i ^ distance]);
    keys[i ^ distance] = higher(s, keys[i ^ distance], keys[i]);
    keys[i] = least;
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
        block_bits_(min(bits_, log2_of(block_bytes / (lanes_ * itemsize(type_))))),
        vectors_(power_of_two(bits_)),
        block_(power_of_two(block_bits_)),
        room_(length_.is_constant() ? vectors_ * lanes_
                                    : 2 * length_ + lanes_ * (lanes_ + vectors_in_a_pass)),
        work_(scratch()),
        sorted_(scratch()) {}

  Statements statements() {
    const Dim levels_in_columns = bits_ - block_bits_;
    const auto merge = [&](const Dim& step) {
      return merge_blocks(min(block_bits_ + 1 + step, bits_), max(step + 1 - levels_in_columns, 0));
    };
    Statements all = each_block([&](const Dim& block) { return sort_block(block); });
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

  Statements each_block(const Body& body) {
    return loop(power_of_two(bits_ - block_bits_), body, room_, shares_);
  }

  Nest tiled(Nest nest) {
    choose_register_tile(nest, workshop_.target);
    return nest;
  }

  /// How many of a row's positions lie in a block.
  [[nodiscard]] Dim keys_in(const Dim& block) const {
    return min(max(length_ - block * block_ * lanes_, 0), block_ * lanes_);
  }

  Statements sort_block(const Dim& block) {
    const Dim first = block * block_ * lanes_;
    Script fill(workshop_.program, row_.source);
    fill.store(work_, fill.nest.axes.front().variable, row_.key);
    restrict_axis(fill.nest, 0, first, keys_in(block));
    Statements all{tiled(std::move(fill.nest))};

    if (length_ != vectors_ * lanes_) {
      const Axis rest = axis(block_ * lanes_ - keys_in(block), room_);
      Script pad(workshop_.program, {{rest}, {}});
      pad.store(work_, first + keys_in(block) + rest.variable, pad.literal(Scalar::highest(type_)));
      all.emplace_back(tiled(std::move(pad.nest)));
    }
    all.emplace_back(sort_eights(block));
    return join(std::move(all), loop(block_bits_ - stages_in_a_pass, [&](const Dim& step) {
                  return passes_within(block, step + stages_in_a_pass + 1, 1, filled_);
                }));
  }

  /// The first three levels.
  Nest sort_eights(const Dim& block) {
    const Axis group = axis(power_of_two(block_bits_ - stages_in_a_pass), room_);
    const Axis lane = lane_axis();
    Script s(workshop_.program, {{group, lane}, {}});
    const Dim first =
        (block * block_ + group.variable * vectors_in_a_pass) * lanes_ + lane.variable;
    Registers keys;
    for (int i = 0; i < vectors_in_a_pass; ++i) keys[i] = s.load(work_, first + i * lanes_);
    for (const int distance : {1, 3, 1, 7, 2, 1}) exchange(s, keys, distance);
    for (int i = 0; i < vectors_in_a_pass; ++i) s.store(work_, first + i * lanes_, keys[i]);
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
    Statements all;
    const auto when = [&](const Dim& holds, const Body& body) {
      all = join(std::move(all), loop(holds, [&](const Dim&) { return each_block(body); }, 1));
    };
    for (int distance = lanes_ / 2; distance > 0; distance /= 2) {
      const Dim is_later_stage = is_below(log2_of(distance) + 1, lane_bits);
      when(is_below(log2_of(distance), lane_bits) - is_later_stage,
           [&](const Dim& block) -> Statements { return {mirror_columns(block, distance)}; });
      if (2 * distance < lanes_)
        when(is_later_stage,
             [&](const Dim& block) -> Statements { return {exchange_lanes(block, distance)}; });
    }
    const Dim is_in_columns = is_zero(lane_bits);
    const Dim used = is_in_columns * filled_ + (1 - is_in_columns) * vectors_;
    const auto across_blocks = [&](const Dim& step) {
      return each_block([&](const Dim& block) -> Statements {
        return {
            pass(block, bits - (step + 1) * stages_in_a_pass, is_in_columns * is_zero(step), used)};
      });
    };
    if (bits_ != block_bits_)
      all =
          join(std::move(all), loop(ceil_div(bits - block_bits_, stages_in_a_pass), across_blocks));
    return join(std::move(all), each_block([&](const Dim& block) {
                  return passes_within(block, block_bits_, 0, used);
                }));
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

  Nest mirror_columns(const Dim& block, int distance) {
    const Axis pair = axis(power_of_two(block_bits_ - 1), room_);
    const Axis lane = lane_axis();
    Script s(workshop_.program, {{pair, lane}, {}});
    const Dim front = block * pair.extent + pair.variable;
    const Dim back = vectors_ - 1 - front;
    const Dim partner = lane.variable + 2 * distance - 1 - 2 * modulo(lane.variable, 2 * distance);
    const InstructionId for_front = meet(s, front, back, partner, distance);
    s.store(work_, back * lanes_ + lane.variable, meet(s, back, front, partner, distance));
    s.store(work_, front * lanes_ + lane.variable, for_front);
    return std::move(s.nest);
  }

  Nest exchange_lanes(const Dim& block, int distance) {
    const Axis vector = axis(block_, room_);
    const Axis lane = lane_axis();
    Script s(workshop_.program, {{vector, lane}, {}});
    const Dim own = block * block_ + vector.variable;
    const Dim partner =
        lane.variable + distance * (1 - 2 * modulo(floor_div(lane.variable, distance), 2));
    s.store(work_, own * lanes_ + lane.variable, meet(s, own, own, partner, distance));
    return std::move(s.nest);
  }

  Statements transpose(const Dim& block) {
    const Axis square = axis(power_of_two(block_bits_ - log2_of(lanes_)), room_);
    Axis column = axis(lanes_, lanes_);
    column.unroll = lanes_;
    const Axis lane = lane_axis();
    Script s(workshop_.program, {{square, column, lane}, {}});
    const Dim vector = block * block_ + square.variable * lanes_ + lane.variable;
    s.store(sorted_, column.variable * vectors_ + vector,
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
  Dim room_;
  BufferId work_;
  BufferId sorted_;
};

}  // namespace

Dim is_worth_sharing(const Dim& length, dtype key) {
  return is_below(block_bytes / itemsize(key), length);
}

std::vector<Statement> sort_by_network(const NetworkRow& row, const Dim& shares,
                                       Workshop& workshop) {
  return Network(row, shares, workshop).statements();
}

}  // namespace jit::passes
