#pragma once

#include <map>

#include "compiler/ir/region.h"
#include "compiler/primitives/primitive.h"

namespace jit::primitives {

/// What the regions inside an outermost call of `settle` have settled on. Without it, each round
/// would repeat every round of the regions inside.
class SettledMasks {
 public:
  using Masks = std::pair<Mask, Mask>;

  /// `outermost` is a variable of this thread, which holds the first of these while that lives.
  explicit SettledMasks(SettledMasks*& outermost) : outermost_(outermost) {
    if (outermost_ == nullptr) outermost_ = this;
  }
  SettledMasks(const SettledMasks&) = delete;
  SettledMasks& operator=(const SettledMasks&) = delete;
  ~SettledMasks() {
    if (outermost_ == this) outermost_ = nullptr;
  }

  /// What `given` has grown to so far.
  Masks& of(const Node& node, const Masks& given) {
    return outermost_->table_.try_emplace({node.get<ir::RegionPointer>(), given}, given)
        .first->second;
  }

 private:
  SettledMasks*& outermost_;
  std::map<std::pair<ir::RegionPointer, Masks>, Masks> table_;
};

/// Grows masks of a region's operands and results until its bodies agree with them and with each
/// other, and so do the two ends of each carry. `transform(body)` is to give a transformed body,
/// and a mask that holds at least `results`. Returns what it gave last for each body.
template <class Transform>
auto settle(const Node& node, Mask& operands, Mask& results, const Transform& transform) {
  static constinit thread_local SettledMasks* outermost = nullptr;  // one for each transform
  SettledMasks known(outermost);

  const Region& region = node.region();
  results.resize(region.results.size());
  SettledMasks::Masks& settled = known.of(node, {operands, results});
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
