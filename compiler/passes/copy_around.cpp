#include "compiler/passes/copy_around.h"

#include <utility>

#include "compiler/passes/cost.h"
#include "compiler/passes/nest_edits.h"

namespace jit::passes {
namespace {

using namespace ir;

/// Cuts off the parts of a copy before and after the hole along one axis, and adds them to `parts`.
void cut_off(Nest& copy, std::size_t axis, const std::pair<Dim, Dim>& hole,
             std::vector<Nest>& parts) {
  const auto& [first, count] = hole;
  for (const auto& [begin, end] :
       {std::pair(Dim(0), first), {first + count, copy.axes[axis].extent}}) {
    if (begin != end) restrict_axis(parts.emplace_back(copy), axis, begin, end - begin);
  }
  restrict_axis(copy, axis, first, count);
}

Chain chain_of(std::vector<Nest> nests) {
  Chain chain;
  chain.stages.emplace_back().nests = std::move(nests);
  return chain;
}

/// The ends of a row share cache lines with its middle, so one thread had better write both.
Chain by_rows(std::vector<Nest> nests, const compiler::Target& target) {
  const Nest& update = nests.back();
  const Dim rows = update.axes.front().extent;
  const std::int64_t work = estimate(work_of(update, target));
  if (nests.size() == 1 || update.axes.size() != nests.front().axes.size() ||
      work < parallel_work || estimate(rows) < 4 * target.threads)
    return chain_of(std::move(nests));
  Chain chain;
  chain.row_axes = 1;
  chain.tile = std::max<std::int64_t>(estimate(rows) / (work / task_work), 1);
  for (Nest& nest : nests) chain.stages.emplace_back().nests = {std::move(nest)};
  return chain;
}

}  // namespace

std::vector<Chain> copy_around_updates(std::vector<Chain> chains, const compiler::Target& target) {
  std::vector<Chain> result;
  for (Chain& chain : chains) {
    Stage& stage = chain.stages.front();
    if (stage.hole.empty()) {
      result.push_back(std::move(chain));
      continue;
    }
    std::vector<Nest> whole_rows;
    std::vector<Nest> within_rows;
    for (std::size_t axis = 0; axis < stage.hole.size(); ++axis)
      cut_off(stage.nests.front(), axis, stage.hole[axis], axis == 0 ? whole_rows : within_rows);
    within_rows.push_back(std::move(stage.nests.back()));
    result.push_back(chain_of(std::move(whole_rows)));
    result.push_back(by_rows(std::move(within_rows), target));
  }
  return result;
}

}  // namespace jit::passes
