// Every rank must run the same collectives in the same order. So no pass drops, merges, hoists or
// reorders one, since what allowed that on one rank might not hold on another.
#pragma once

#include "compiler/ir/builder.h"

namespace jit::ir {

/// A collective among the same ranks as `like`. A sum takes numbers, and a maximum real ones.
inline Value collective(Pattern pattern, Value x, Collective like) {
  like.pattern_number = static_cast<std::int64_t>(pattern);
  return x.builder().add(Op::collective, {x}, like);
}

}  // namespace jit::ir
