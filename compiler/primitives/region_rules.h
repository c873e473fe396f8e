// The rules of a region are the transforms themselves, applied to its bodies. Those here serve any
// region; `control.cpp` and `markers.cpp` add what is particular to one.
#pragma once

#include "compiler/ir/region.h"
#include "compiler/primitives/primitive.h"
#include "compiler/transforms/split.h"

namespace jit::primitives {

struct RegionCall {
  Builder& builder;
  const Node& node;
  const Values& x;

  [[nodiscard]] const Region& region() const { return node.region(); }
};

struct Duals {
  Values primals;
  Values tangents;  ///< empty where zero
};

struct BatchedValues {
  Values values;
  Mask batched;
};

struct RegionRules {
  Duals (*jvp)(const RegionCall& call, const Values& tangents);
  /// Operands and results are on either side of `stages`. At least one operand is staged.
  Values (*split)(const RegionCall& call, transforms::Stages& stages);
  /// Linear operands are empty in `x`. The rule adds their cotangents to `totals`, so that a loop
  /// that reads a little of a large array at each step adds just as little. Null for a region that
  /// `split` never stages.
  void (*transpose)(const RegionCall& call, const Values& cotangents, Values& totals);
  BatchedValues (*batch)(const RegionCall& call, const Mask& batched, const Dim& size);
};

/// The type rule of a region whose bodies all mirror its operands and results.
Type region_type(const Node& node, const OperandTypes& x);

constexpr Primitive region_row(Op op, std::string_view name, const RegionRules& rules,
                               decltype(Primitive::infer) infer = region_type) {
  return {.op = op,
          .name = name,
          .arity = at_least(is_steered(op) ? 1 : 0),
          .infer = infer,
          .region = &rules};
}

Duals region_jvp(const RegionCall& call, const Values& tangents);
void region_transpose(const RegionCall& call, const Values& cotangents, Values& totals);

/// A region under vmap, before it is appended.
struct BatchedRegion {
  BatchedRegion(const Node& unbatched, Mask batched, const Dim& size);

  [[nodiscard]] BatchedValues add(const RegionCall& call, const Mask& batched, const Dim& size) &&;

  Region region;
  Mask operands;
  Mask results;
};

/// The batching rule of a region that runs alike for every element.
BatchedValues region_batch(const RegionCall& call, const Mask& batched, const Dim& size);

/// Runs any node under vmap as a loop over the elements.
BatchedValues one_at_a_time(const RegionCall& call, const Mask& batched, const Dim& size);

/// Batches a loop by its own rule, inside a `mapped` region that also has it `one_at_a_time`. A GPU
/// may prefer that, since it can give each element a thread.
BatchedValues both_ways(const RegionCall& call, const Mask& batched, const Dim& size);

/// `values`, each with the batch axis whether or not `batched` marks it.
Values all_batched(Values values, const Mask& batched, const Dim& size);

/// Appends the part of a split region that is known, and none of its residuals, with one more carry
/// if `counts_steps`. Returns its results, and marks in `staged` those that it lacks.
Values add_known_part(const RegionCall& call, const transforms::Stages& stages, Mask& staged,
                      bool counts_steps);

/// `known`, with the results that `staged` marks taken from a `recompute` that runs `body` on the
/// region's operands.
Values with_recomputed(const RegionCall& call, transforms::Stages& stages, const Values& known,
                       const Mask& staged, Value steps,
                       const std::function<Values(Builder&, const Values&)>& body);

/// `first`, with the next of `rest` in each place that `mask` marks.
Values merged(const Values& first, const Values& rest, const Mask& mask);

}  // namespace jit::primitives
