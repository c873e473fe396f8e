// The graphs behind random numbers. They are plain integer and float ops, so they fuse with
// whatever uses them.
#pragma once

#include <array>

#include "compiler/ir/builder.h"

namespace jit::frontend {

/// Two uint32 arrays of one shape.
using Words = std::array<ir::Value, 2>;

/// Threefry-2x32 with 20 rounds (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3").
/// The key's words are scalars.
Words threefry(const Words& key, Words counter);

/// The high and low halves of integers.
Words halves_of(ir::Value x);

/// An unsigned array of random bits. Element `i`, in row-major order, comes from counter `i`.
ir::Value random_bits(const Words& key, const ir::Shape& shape, dtype type);

/// The inverse error function on (-1, 1) (Giles, "Approximating the erfinv function").
ir::Value inverse_erf(ir::Value x);

}  // namespace jit::frontend
