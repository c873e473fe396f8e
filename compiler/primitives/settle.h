#pragma once

#include <map>

#include "compiler/ir/region.h"
#include "compiler/primitives/primitive.h"

namespace jit::primitives {

/// Grows masks of a region's operands and results until its bodies agree with them and with each
/// other, and so do the two ends of each carry. `transform(body)` is to give a transformed body,
/// and a mask that holds at least `results`. Returns what it gave last for each body.
template <class Transform>
auto settle(const Node& node, Mask& operands, Mask& results, const Transform& transform) {
  // Each round would otherwise repeat every round of the regions inside.
  using Masks = std::pair<Mask, Mask>;
  using Settled = std::map<std::pair<ir::RegionPointer, Masks>, Masks>;
  static constinit thread_local Settled* outermost = nullptr;
  Settled own;
  const std::unique_ptr<Settled, decltype([](Settled* table) {
                          if (outermost == table) outermost = nullptr;
                        })>
      forgets(&own);
  if (outermost == nullptr) outermost = &own;

  const Region& region = node.region();
  results.resize(region.results.size());
  const Masks given{operands, results};
  Masks& settled =
      outermost->try_emplace({node.get<ir::RegionPointer>(), given}, given).first->second;
  std::tie(operands, results) = settled;
  const std::vector<Region::Carry> carries = region.carries();
  for (;;) {
    for (const auto [operand, result] : carries)
      operands[operand] = results[result] = operands[operand] || results[result];
    std::vector<decltype(transform(region.bodies.front()).first)> bodies;
    bool agree = true;
    for (const Graph& body : region.bodies) {
      auto [transformed, mask] = transform(body);
      agree &= bodies.empty() || mask == results;
      results = std::move(mask);
      bodies.push_back(std::move(transformed));
    }
    for (const auto [operand, result] : carries) agree &= operands[operand] == results[result];
    if (!agree) continue;
    settled = {operands, results};
    return bodies;
  }
}

}  // namespace jit::primitives
