#include "tools/guards.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/region.h"
#include "compiler/ir/sizes.h"
#include "compiler/ir/soundness.h"
#include "compiler/primitives/primitive.h"

namespace jit::tools {
namespace {

using namespace ir;

Failure failure_of(Op op, std::string problem) {
  return {Failure::Kind::shape, std::string(primitives::primitive(op).name), std::move(problem)};
}

/// The sizes in a node that are not those of its type.
Shape other_sizes(const Node& node) {
  if (is_region(node.op)) return {node.region().length};
  if (const auto* size = std::get_if<Dim>(&node.attributes)) return {*size};
  if (const auto* window = std::get_if<Window>(&node.attributes))
    return join(window->starts, window->steps);
  if (const auto* convolution = std::get_if<Convolution>(&node.attributes))
    return convolution->leads;
  const auto* requirement = std::get_if<Requirement>(&node.attributes);
  return requirement != nullptr ? join({requirement->slack}, requirement->details) : Shape();
}

/// A bound on `size` and on every step of its arithmetic, if no computed size exceeds `computed`.
/// A size that a C caller gives counts as 1, since compiled code checks those itself.
double magnitude(const Dim& size, const KnownSizes& known, double computed) {
  const auto of_atom = [&](const Atom& atom) {
    if (!atom.is_variable())
      return std::max(magnitude(atom.left, known, computed),
                      magnitude(atom.right, known, computed));
    return atom.id < 0 ? computed : static_cast<double>(known.at(atom.id).value_or(1));
  };
  double sum = std::abs(static_cast<double>(size.constant()));
  for (const Term& term : size.terms()) {
    double product = std::abs(static_cast<double>(term.coefficient));
    for (const auto& factor : term.factors) product *= std::max(of_atom(*factor), 1.0);
    sum += product;
  }
  return sum;
}

/// The largest value that a `measure` or a `recompute` may give to a size, so that no offset or
/// count of bytes overflows, even with all the graph's arrays side by side.
std::int64_t largest_computed_size(const Graph& graph, const KnownSizes& known) {
  for (std::int64_t largest = ir::most_elements; largest > 0; largest /= 2) {
    const auto bound = [&](const Dim& size) {
      return std::max(magnitude(size, known, static_cast<double>(largest)), 1.0);
    };
    double total = 0;
    for_each_node(graph, [&](const Node& node) {
      double bytes = itemsize(node.type.element);
      for (const Dim& size : node.type.shape) bytes *= bound(size);
      total += bytes;
      for (const Dim& size : other_sizes(node)) total += size.is_constant() ? 0 : bound(size);
    });
    if (total <= 0x1p58) return largest;
  }
  throw limit_error("at these sizes, the graph's arrays together exceed 2^58 bytes");
}

/// What a node takes for granted about its sizes.
std::vector<Requirement> assumptions_of(const Node& node, const Values& x) {
  std::vector<Requirement> all;
  for (const Dim& size : join(node.type.shape, other_sizes(node))) {
    any_atom(size, [&](const Atom& atom) {
      if (atom.kind == Atom::Kind::quotient)
        all.push_back(
            {atom.right - 1, {atom.right}, failure_of(node.op, "a size is divided by {}")});
      return false;
    });
  }
  const auto assume_unless_empty = [&](const Dim& slack, const Shape& moved, Shape details,
                                       const char* problem) {
    all.push_back(
        {max(slack, -element_count(moved)), std::move(details), failure_of(node.op, problem)});
  };
  const Shape sizes = node.op == Op::scan ? Shape{node.region().length} : node.type.shape;
  for (const Dim& size : sizes)
    all.push_back({size, {size}, failure_of(node.op, "a size is {}, which is negative")});

  if (const auto* window = std::get_if<Window>(&node.attributes)) {
    const Shape& small = node.op == Op::slice ? window->shape : x.back().shape();
    const Shape& large = node.op == Op::slice ? x.back().shape() : window->shape;
    for (std::size_t i = 0; i < small.size(); ++i) {
      const Dim& step = window->steps[i];
      Dim low = window->starts[i];
      Dim high = low + (small[i] - 1) * step;
      if (!is_nonnegative(step)) std::swap(low, high);
      assume_unless_empty((is_nonnegative(step) ? step : -step) - 1, small, {}, "a step is 0");
      assume_unless_empty(min(low, large[i] - 1 - high), small, {low, high, large[i]},
                          "its window spans positions {} to {} of an axis of size {}");
    }
  }
  if (node.op == Op::gather || node.op == Op::scatter) {
    const std::size_t indexed = x.size() - (node.op == Op::gather ? 1 : 2);
    for (const Dim& size : take_front(x[0].shape(), indexed)) {
      assume_unless_empty(size - 1, node.op == Op::gather ? node.type.shape : x[1].shape(), {},
                          "it indexes an axis of size 0");
    }
  }
  return all;
}

Value sizes_of(Value array, int rank) {
  Values sizes{array.builder().zeros({int64, {0}})};
  for (const Dim& size : take_front(array.shape(), rank))
    sizes.push_back(reshape(array.builder().dimension(size), {1}));
  return concatenate(sizes, 0);
}

class Guard {
 public:
  Guard(const Graph& graph, const KnownSizes& known)
      : known_(known), largest_computed_(largest_computed_size(graph, known)) {
    for (const Node& node : graph.nodes) taken_.merge(measured_in(node));
  }

  Graph rewrite(const Graph& graph) {
    Builder builder;
    const std::size_t outer_measures = measured_.size();
    const auto of_node = [&](NodeId, const Node& node, Values x) {
      assume(builder, node, x);
      if (node.op == Op::require) fail_if_broken(node.get<Requirement>(), node.location);
      if (node.op == Op::measure) x[0] = as_measured(x[0], node.get<Dim>());
      // A library follows its pivots without looking.
      if (node.op == Op::library && x.size() == 3)
        x[2] = convert(clamp(convert(x[2], int64) - 1, x[2].shape()[1] - 1) + 1, int32);
      // An effect reads as many elements as it is told to.
      if (node.op == Op::deliver) x[1] = sizes_of(x[0], node.get<Delivery>().rank);
      if (const auto* message = std::get_if<Message>(&node.attributes))
        x = with_printed_sizes(take_front(x, message->gaps.size()), *message);
      return builder.replay(node, x);
    };
    const auto of_region = [&](NodeId, const Node& node, Values x) {
      assume(builder, node, x);
      if (node.op == Op::recompute) x[0] = as_size(x[0], node.op);
      return add_with_bodies(builder, node, x, [&](const Graph& body) {
        return node.op == Op::recompute ? rewrite_recomputed(body, bound_by(node.region()))
                                        : rewrite(body);
      });
    };
    const Values parameters = builder.parameters_like(graph);
    for (const NodeId id : graph.parameters) assume(builder, graph[id], {});
    const Values outputs = rewrite_into(builder, graph, parameters, of_node, of_region);
    measured_.resize(outer_measures);
    return builder.finish(outputs);
  }

 private:
  /// `count`, checked. A bad one becomes 0, since a GPU goes on after a failed check.
  [[nodiscard]] Value as_size(Value count, Op op) const {
    const Value is_natural = less_equal(0, count);
    const Value fits = less_equal(count, largest_computed_);
    check(is_natural, Values{count}, failure_of(op, "a size is {}, which is negative"));
    check(fits, Values{count}, failure_of(op, "a size is {}, which is too large for its arrays"));
    return select(is_natural & fits, count, full_like(count, 0));
  }

  /// Transforms measure a size again, and the compiler takes it that the value is the same.
  Value as_measured(Value count, const Dim& size) {
    if (std::ranges::count(measured_, size) > 0) {
      const Value first = count.builder().dimension(size);
      check(equal(count, first), Values{first, count},
            failure_of(Op::measure, fmt::format("{} is {{}} already, and not {{}}", size)));
    }
    measured_.push_back(size);
    return as_size(count, Op::measure);
  }

  /// A requirement cannot mention the size that a `recompute` binds, so a body that needs one
  /// measures that size anew. So does one whose `steps` would be mistaken for an outer region's.
  Graph rewrite_recomputed(const Graph& body, const Dim& bound) {
    bool needs_measure = open_recomputes_++ > 0 && bound == Dim::steps();
    Graph guarded = rewrite(body);
    --open_recomputes_;
    for_each_node(guarded, [&](const Node& node) {
      if (node.op == Op::require)
        for_each_size(node, [&](const Atom& size) { needs_measure |= Dim(size) == bound; });
    });
    if (!needs_measure) return guarded;
    while (taken_.contains(Dim::measured(next_).as_atom()->id)) ++next_;
    const Dim measured = Dim::measured(next_++);
    return build_graph(body.types(body.parameters), {}, [&](Builder& builder, const Values& x) {
      builder.add(Op::measure, {x[0]}, measured);
      return builder.inline_graph(with_sizes(guarded,
                                             [&](const Atom& size) {
                                               return Dim(size) == bound ? std::optional(measured)
                                                                         : std::nullopt;
                                             }),
                                  x);
    });
  }

  void assume(Builder& builder, const Node& node, const Values& x) const {
    for (const Requirement& assumption : assumptions_of(node, x)) {
      if (is_nonnegative(assumption.slack) || is_nonnegative(with_known(assumption.slack, known_)))
        continue;
      fail_if_broken(assumption, node.location);
      builder.add(Op::require, {}, assumption);
    }
  }

  void fail_if_broken(const Requirement& requirement, const Location& location) const {
    Shape values{with_known(requirement.slack, known_)};
    for (const Dim& detail : requirement.details) values.push_back(with_known(detail, known_));
    if (is_constant(values) && values[0].constant() < 0)
      runtime::Check{requirement.failure, location}.fail(to_sizes(drop_front(values, 1)));
  }

  const KnownSizes& known_;
  std::int64_t largest_computed_;
  std::set<int> taken_;        ///< the ids of the graph's own measured sizes
  std::vector<Dim> measured_;  ///< those that have a value at the current node
  int next_ = 0;
  int open_recomputes_ = 0;
};

}  // namespace

Graph guarded(const Graph& graph, const KnownSizes& known) {
  return Guard(graph, known).rewrite(graph);
}

}  // namespace jit::tools
