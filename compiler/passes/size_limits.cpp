#include "compiler/passes/size_limits.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/sizes.h"

namespace jit::passes {
namespace {

using namespace ir;

/// So many times a size that is within that limit is still far from overflow.
constexpr double harmless_factor = 256;

double magnitude(std::int64_t coefficient) { return std::abs(static_cast<double>(coefficient)); }

/// It divides the limit by the factors, since their product is what may not fit.
Requirement limit_on(const Term& product) {
  const auto factor = [&](std::size_t i) {
    const Dim size(Term{1, {product.factors[i]}});
    return is_nonnegative(size) ? size : max(size, -size);
  };
  Dim room = std::abs(most_elements / product.coefficient);
  for (std::size_t i = 1; i < product.factors.size(); ++i)
    room = floor_div(room, max(factor(i), 1));
  return {room - factor(0),
          {},
          {Failure::Kind::limit, "jit::function",
           fmt::format("the size {} is more than 2^48, which no memory holds", Dim(product))}};
}

}  // namespace

SizeLimits::SizeLimits(const Graph& graph) {
  for (const NodeId id : join(graph.parameters, graph.outputs)) {
    const Dim count = element_count(graph[id].type.shape);
    if (count.terms().size() == 1 && !is_measured(count)) existing_.push_back(count.terms()[0]);
  }
}

bool SizeLimits::is_bounded(const Term& product) const {
  const double coefficient = magnitude(product.coefficient);
  if (product.factors.size() == 1 && coefficient <= harmless_factor) return true;
  return std::ranges::any_of(existing_, [&](const Term& count) {
    const auto is_less = [](const auto& a, const auto& b) {
      return Dim::compare(Dim(Term{1, {a}}), Dim(Term{1, {b}})) < 0;
    };
    return coefficient <= harmless_factor * magnitude(count.coefficient) &&
           std::ranges::includes(count.factors, product.factors, is_less);
  });
}

std::vector<Requirement> SizeLimits::of(const Node& node) const {
  std::vector<Requirement> limits;
  const auto limit_terms = [&](const Dim& size) {
    for (const Term& product : size.terms()) {
      if (!is_bounded(product)) limits.push_back(limit_on(product));
    }
  };
  const auto look_in = [&](const Dim& size) {
    limit_terms(size);
    any_atom(size, [&](const Atom& atom) {
      limit_terms(atom.left);
      limit_terms(atom.right);
      return false;
    });
  };
  for_each_dim(node, look_in);
  if (node.type.rank() > 1) limit_terms(element_count(node.type.shape));
  return limits;
}

}  // namespace jit::passes
