// Moving vectors between registers and memory, by the cheapest means that their addresses allow.
#pragma once

#include <optional>

#include "compiler/codegen/code_builder.h"

namespace jit::codegen {

/// The lanes of a vector that hold elements. They are always the first ones.
struct ActiveLanes {
  int width = 1;
  int count = width;  ///< when it is known at compile time
  Code mask{};        ///< when it is not

  [[nodiscard]] bool all() const { return !mask && count == width; }
  /// As a mask, whichever way they are given.
  [[nodiscard]] Code as_mask(CodeBuilder& builder) const;
};

/// The elements of a buffer that a scalar or a vector occupies.
struct Access {
  Code base;
  dtype element;
  Code offset;    ///< of lane 0, or a vector with the offset of every lane
  Code stride{};  ///< between lanes, with a scalar offset
  std::optional<std::int64_t> constant_stride{};
  ActiveLanes lanes{};
};

/// Lanes that are inactive, or where `guard` is false, are zero and touch no memory of their own.
Code load(const Access& access, Code guard = {});
void store(const Access& access, Code value);
/// Combines a scalar with its element, in one step that no other thread can come between.
void store_atomically(const Access& access, ir::Op op, Code value);

/// Whether `count` strided vectors that start at consecutive elements can move as contiguous
/// vectors and shuffles: they interleave without gaps, or they form a square.
bool can_move_together(const Access& first, int count);
Codes load_together(const Access& first, int count);
void store_together(const Access& first, const Codes& values);

}  // namespace jit::codegen
