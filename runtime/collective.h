// What compiled code asks of a group of processes. `runtime/distributed` answers, if it is linked.
#pragma once

#include <memory>
#include <span>

#include <jit/device.h>
#include <jit/dtype.h>
#include <jit/shape.h>

#include "runtime/diagnostics.h"

namespace jit::runtime {

/// What each rank gets, of the operands of all.
enum class Pattern : std::uint8_t {
  sum,
  max,
  gather,       ///< all of them, along a new first axis
  sum_scatter,  ///< its own row of their sum
  broadcast,    ///< that of rank `argument`
  sum_to_root,  ///< their sum on rank `argument`, and zeros elsewhere
  shift_up,     ///< that of the rank `argument` below it, or zeros
  shift_down,   ///< that of the rank `argument` above it, or zeros
  rotate,       ///< that of the rank `argument` below it, counting round
};

std::string_view name_of(Pattern pattern);

constexpr bool reduces(Pattern pattern) {
  return pattern <= Pattern::max || pattern == Pattern::sum_scatter ||
         pattern == Pattern::sum_to_root;
}

/// How a transform makes one collective from another.
enum class Derivation : std::uint8_t { repeat = 1, tangent, transpose };

/// No part of it depends on the rank, so all ranks share their compiled code. Generated code writes
/// it word by word.
struct Collective {
  std::int64_t pattern_number;
  std::int64_t group;
  std::int64_t ranks;
  std::int64_t argument;
  std::int64_t stated_number;  ///< the `dtype` that the user gave, which the ranks must agree on
  /// The latest derivations that led here from the user's call, as digits in base 4. The ranks must
  /// agree on these too, or one's cotangent could be added to what another computes again.
  std::int64_t lineage = 0;

  [[nodiscard]] Collective derived(Derivation step) const {
    Collective next = *this;
    next.lineage = ((4 * lineage) + static_cast<int>(step)) % (1 << 30);
    return next;
  }
  [[nodiscard]] Pattern pattern() const { return static_cast<Pattern>(pattern_number); }
  [[nodiscard]] dtype stated() const { return static_cast<dtype>(stated_number); }
  bool operator==(const Collective&) const = default;
};

/// Generated code writes this, and then the operand's sizes.
struct ExchangeRequest {
  Collective collective;
  std::int64_t type_number;
  std::int64_t rank;
  std::int64_t is_joined;  ///< to the next, which follows at once, and which it may wait for
  const std::byte* from;
  std::byte* to;
};

/// One collective of an exchange. A sum is of float32, float64, int32 or int64, and a maximum of
/// the last two.
struct Part {
  Collective collective;
  dtype type;
  shape sizes;
  std::int64_t bytes;  ///< of the operand
  const std::byte* from;
  std::byte* to;

  [[nodiscard]] Pattern pattern() const { return collective.pattern(); }
  /// For a shift or a rotation: whom `rank` hears from, or with a `direction` of -1 whom it tells.
  /// It is -1 past an end.
  [[nodiscard]] int partner_of(int rank, int direction = 1) const;
};

class Group {
 public:
  virtual ~Group() = default;
  [[nodiscard]] virtual int size() const = 0;
  /// The parts are independent of each other. On a GPU the work is only queued.
  virtual void exchange(std::span<const Part> parts, device place, const Site& caller) = 0;
};

/// Keeps a group for good, and gives its number, which counts from 1.
std::int64_t add_group(std::unique_ptr<Group> group);

void request_exchange(const ExchangeRequest& request, device place, const Site& caller);

/// Counts a call that failed, and so may have left collectives out. Ranks whose counts differ are
/// out of step, although their next collectives may look alike.
void note_interruption();
std::int64_t interruptions();

}  // namespace jit::runtime
