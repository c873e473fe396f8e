// Each operand first sheds what concerns it alone: axes of size 1, diagonals, and sums over labels
// that no other has. What is left is contracted two at a time.
#include <jit/products.h>

#include <jit/matrices.h>

#include <algorithm>

#include "frontend/composite.h"
#include "frontend/movement.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/contraction.h"
#include "frontend/numpy/contraction_order.h"
#include "frontend/numpy/subscripts.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Axes;

LabelSet set_of(const Axes& labels) {
  LabelSet set;
  for (const int label : labels) set.set(label);
  return set;
}

/// The labels of `set`, in the order in which the lists first mention them.
Axes in_order(LabelSet set, std::initializer_list<Axes> lists) {
  Axes ordered;
  for (const Axes& list : lists) {
    for (const int label : list) {
      if (set[label]) ordered.push_back(label);
      set.reset(label);
    }
  }
  return ordered;
}

using LabelDims = std::array<ir::Dim, label_count>;

/// An operand may have size 1 where another has more, but not where it repeats a label itself.
LabelDims label_sizes(const Site& site, const std::vector<array>& operands,
                      const Subscripts& subscripts) {
  LabelDims sizes;
  sizes.fill(1);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Axes& labels = subscripts.operands[i];
    const ir::Shape own = type_of(operands[i], site).shape;
    for (std::size_t axis = 0; axis < own.size(); ++axis) {
      const int label = labels[axis];
      const ir::Dim& first = own[std::ranges::find(labels, label) - labels.begin()];
      if (first != own[axis]) {
        require_sizes(
            site, same(first, own[axis]),
            "{} is repeated in operand {}, of shape {}; the axes of a diagonal need one size",
            describe_label(label), i, own);
      }
      const std::optional<ir::Shape> common = common_shape({sizes[label]}, {own[axis]});
      if (!common) {
        site.fail<shape_error>(
            "{} has size {} in operand {}, of shape {}, but {} in an earlier one; its sizes must "
            "be equal or 1",
            describe_label(label), own[axis], i, own, sizes[label]);
      }
      sizes[label] = (*common)[0];
    }
  }
  return sizes;
}

/// Without its axes of size 1, an operand broadcasts simply by lacking their labels. The others
/// take their labels' sizes.
Labelled squeezed(const Site& site, const array& x, const Axes& labels, const LabelDims& sizes) {
  ir::Shape shape = type_of(x, site).shape;
  Axes left;
  ir::Shape kept;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    left.push_back(labels[axis]);
    kept.push_back(shape[axis] = sizes[labels[axis]]);
  }
  const array fitted = with_shape(site, x, shape);
  return {left == labels ? fitted : reshaped(site, {fitted, site}, kept), left};
}

Labelled with_diagonals_taken(Labelled x) {
  const int rank = static_cast<int>(x.labels.size());
  for (int axis = 0; axis < rank; ++axis) {
    const int label = x.labels[axis];
    const int first = static_cast<int>(std::ranges::find(x.labels, label) - x.labels.begin());
    if (first == axis) continue;
    const Axes others = ir::pick(x.labels, ir::other_axes({first, axis}, rank));
    return with_diagonals_taken({diagonal(x.values, 0, first, axis), ir::join(others, {label})});
  }
  return x;
}

}  // namespace

array einsum(const detail::located<std::string_view>& subscripts,
             const std::vector<array>& operands) {
  const Composite call("einsum", subscripts.where);
  const Site& site = call.site;
  std::vector<int> ranks;
  for (const array& x : operands) ranks.push_back(Argument(x, site).rank());
  const Subscripts parsed = parse_subscripts(subscripts.value, ranks, site);
  const LabelDims sizes = label_sizes(site, operands, parsed);
  shape result;
  for (const int label : parsed.result) result.push_back(users_dim(sizes[label]));
  checked_shape(result, site);

  // 16-bit floats are rounded once, by the last step.
  const Precision last = precision_for(call.result_type(operands));
  const Precision earlier{last.computed, last.computed};
  std::vector<Labelled> terms;
  LabelSet seen;
  LabelSet needed = set_of(parsed.result);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const array strong = settled(site, {operands[i], site}, last.gives);
    terms.push_back(with_diagonals_taken(squeezed(site, strong, parsed.operands[i], sizes)));
    needed |= seen & set_of(terms.back().labels);
    seen |= set_of(terms.back().labels);
  }
  std::vector<LabelSet> sets;
  for (Labelled& term : terms) {
    term = summed(site, term, in_order(needed, {term.labels}), terms.size() == 1 ? last : earlier);
    sets.push_back(set_of(term.labels));
  }
  LabelSizes guesses;
  std::ranges::transform(sizes, guesses.begin(), typical);
  const std::vector<ContractionStep> steps =
      contraction_order(sets, set_of(parsed.result), guesses);
  for (const ContractionStep& step : steps) {
    const Labelled a = std::move(terms[step.left]);
    const Labelled b = std::move(terms[step.right]);
    const bool is_last = &step == &steps.back();
    const Axes kept = in_order(step.kept, {is_last ? parsed.result : Axes(), a.labels, b.labels});
    terms.push_back(contracted(site, a, b, kept, is_last ? last : earlier));
  }
  return arranged(site, terms.back(), parsed.result);
}

}  // namespace jit
