// What can be proved about integer expressions. Every predicate errs towards false.
#pragma once

#include <functional>
#include <optional>

#include "compiler/ir/dim.h"

namespace jit::ir {

/// Inclusive bounds, in terms of sizes alone.
struct Range {
  Dim low;
  Dim high;
};

/// The values that `dim` takes as its loop variables and loaded values range over theirs.
std::optional<Range> range_of(const Dim& dim);

bool is_nonnegative(const Dim& dim);
bool is_at_most(const Dim& a, const Dim& b);
/// Whether 0 <= dim < bound.
bool is_within(const Dim& dim, const Dim& bound);
bool is_multiple_of(const Dim& dim, std::int64_t divisor);

/// The largest value of `dim`, if a constant bounds it.
std::optional<std::int64_t> constant_bound(const Dim& dim);

/// Whether `test` holds for any atom, however deeply nested. Variables' bounds are not searched.
bool any_atom(const Dim& dim, const std::function<bool(const Atom&)>& test);
bool mentions(const Dim& dim, const Dim& variable);

/// An expression can grow exponentially with the program or the text that asks for it.
inline constexpr std::int64_t most_atoms = 4096;
/// Stops counting just past that limit.
std::int64_t count_atoms(const Dim& size);

/// How much `dim` grows when `variable` grows by one; none unless that is the same everywhere.
std::optional<Dim> stride_of(const Dim& dim, const Dim& variable);

/// `dim`, simplified again, with each variable that `replacement` has a value for replaced.
Dim substitute(const Dim& dim, const std::function<std::optional<Dim>(const Atom&)>& replacement);
Dim substitute(const Dim& dim, const Dim& variable, const Dim& value);

}  // namespace jit::ir
