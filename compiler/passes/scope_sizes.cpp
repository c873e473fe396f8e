#include "compiler/passes/scope_sizes.h"

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/ir/region.h"
#include "compiler/ir/sizes.h"
#include "compiler/passes/size_limits.h"

namespace jit::passes {
namespace {

using namespace ir;

/// A scope is a region, with one more inside it if it has requirements.
constexpr std::size_t deepest_scope = deepest_regions / 2;

/// `require` nodes on their way out to where they belong.
using Requirements = std::vector<Node>;

int id_of(const Node& measure) { return measure.get<Dim>().as_atom()->id; }

void add_unless_there(Requirements& requirements, Node node) {
  const auto is_alike = [&](const Node& earlier) {
    return earlier.get<Requirement>().slack == node.get<Requirement>().slack;
  };
  if (std::ranges::none_of(requirements, is_alike)) requirements.push_back(std::move(node));
}

bool acts(const Node& node) { return has_op(node, Op::assign) || has_op(node, Op::print); }

Graph with_deliveries(const Graph& graph) {
  return build_graph(graph.types(graph.parameters), {}, [&](Builder& builder, const Values& x) {
    Values outputs = builder.inline_graph(graph, x);
    for (std::int64_t i = 0; i < std::ssize(outputs); ++i) {
      const Value result = outputs[i];
      if (!is_measured(result.shape())) continue;
      builder.location = result.node().location;
      Values sizes;
      for (const Dim& size : result.shape()) sizes.push_back(reshape(builder.dimension(size), {1}));
      builder.add(Op::deliver, {result, concatenate(sizes, 0)},
                  Delivery{i, result.element(), result.rank()});
      outputs[i] = builder.zeros({result.element(), Shape(result.rank(), 0)});
    }
    return outputs;
  });
}

/// Checks the requirements, and then runs `body` if they hold. A GPU goes on after a failed check,
/// and with sizes that do not fit the body would leave its buffers.
Graph guarded(const Graph& body, const Requirements& requirements) {
  if (requirements.empty()) return body;
  const std::vector<Type> parameters = body.types(body.parameters);
  return build_graph(parameters, {}, [&](Builder& builder, const Values& x) {
    Value all_hold = builder.fill(true);
    for (const Node& node : requirements) {
      const auto& [slack, details, failure] = node.get<Requirement>();
      builder.location = node.location;
      Values shown;
      for (const Dim& size : details) shown.push_back(builder.dimension(size));
      const Value holds = less_equal(0, builder.dimension(slack));
      check(holds, shown, failure);
      all_hold = all_hold & holds;
    }
    const Values operands = join({convert(apply(Op::bitwise_not, all_hold), int64)}, x);
    const auto branch = [&](bool runs) {
      return build_graph(
          types_of(operands), builder.location, [&](Builder& inner, const Values& in) {
            return runs ? inner.inline_graph(body, drop_front(in, 1))
                        : or_zeros(inner, Values(body.outputs.size()), body.types(body.outputs));
          });
    };
    return add_region(builder, Op::cond, operands, {{branch(true), branch(false)}});
  });
}

/// Rewrites one graph. `Scoper::run` goes through a range of its nodes, and recurs for each scope.
class Scoper {
 public:
  Scoper(const Graph& graph, const SizeLimits& limits, std::set<int> known)
      : graph_(graph), limits_(limits), known_(std::move(known)), last_use_(graph.size()) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      for (const NodeId operand : graph[id].operands) {
        last_use_[operand] = id;
        if (is_measured(graph[operand].type.shape)) note_mentions(graph[operand], id);
      }
      note_mentions(graph[id], id);
    }
    for (const NodeId output : graph.outputs) last_use_[output] = graph.size();
  }

  Graph finish(Requirements& requirements) {
    return build_graph(graph_.types(graph_.parameters), {}, [&](Builder& builder, const Values& x) {
      Became became;
      for (std::size_t i = 0; i < x.size(); ++i) became[graph_.parameters[i]] = x[i];
      run(builder, 0, graph_.size(), became, requirements);
      return values_of(graph_.outputs, became);
    });
  }

 private:
  using Became = std::map<NodeId, Value>;

  template <class Ids>
  static Values values_of(const Ids& ids, const Became& became) {
    Values values;
    for (const NodeId id : ids) values.push_back(became.at(id));
    return values;
  }

  void note_mentions(const Node& node, NodeId by) {
    for (const int size : measured_in(node)) last_mention_[size] = by;
  }

  /// A size that a `recompute` binds is a count of steps that have run, or has been checked.
  void add_limits(const Node& node, Requirements& requirements) const {
    for (Requirement& limit : limits_.of(node)) {
      Node required{Op::require, {}, std::move(limit), {bool_, {}}, node.location};
      bool can_be_checked = true;
      for_each_size(required, [&](const Atom& size) {
        can_be_checked &= size.id >= 0 || known_.contains(size.id);
      });
      if (can_be_checked) add_unless_there(requirements, std::move(required));
    }
  }

  void run(Builder& builder, NodeId id, NodeId end, Became& became, Requirements& requirements) {
    bool has_acted = false;
    while (id < end) {
      const Node& node = graph_[id];
      builder.location = node.location;
      const bool measures = node.op == Op::measure && !known_.contains(id_of(node));
      // What was written or printed before a requirement must stand if that fails.
      if (measures || (has_acted && open_scopes_ > 0 && has_op(node, Op::require))) {
        const NodeId first = std::exchange(id, measures ? end_of_scope(id) : end);
        add_scope(builder, first, id, became, requirements);
        for (NodeId inner = first; inner < id; ++inner) has_acted |= acts(graph_[inner]);
        continue;
      }
      has_acted |= acts(node);
      add_limits(node, requirements);
      if (node.op == Op::require) {
        add_unless_there(requirements, node);
      } else if (is_region(node.op)) {
        NodeId result = id;
        const auto scoped = [&](const Graph& body) {
          return Scoper(body, limits_, known_).finish(requirements);
        };
        for (const Value made :
             add_with_bodies(builder, node, values_of(node.operands, became), scoped))
          became[++result] = made;
      } else if (node.op != Op::measure && node.op != Op::parameter && node.op != Op::result) {
        became[id] = builder.replay(node, values_of(node.operands, became));
        if (node.op == Op::assign) held_[node.get<Assignment>().variable] = node.operands[0];
      }
      ++id;
    }
  }

  /// Scopes nest, so one that starts inside another makes that as long as itself.
  [[nodiscard]] NodeId end_of_scope(NodeId id) const {
    NodeId last = id;
    for (; id < graph_.size() && (id <= last || graph_[id].op == Op::result); ++id) {
      if (graph_[id].op == Op::measure && !known_.contains(id_of(graph_[id])))
        last = std::max(last, last_mention_.at(id_of(graph_[id])));
    }
    return id;
  }

  /// Puts a range of nodes behind the checks of their requirements. If the first is a `measure`,
  /// they also become the `recompute` that binds its size.
  void add_scope(Builder& builder, NodeId first, NodeId end, Became& became, Requirements& outer) {
    const Node& opening = graph_[first];
    const bool measures = opening.op == Op::measure;
    if (measures && known_.size() == deepest_scope) {
      runtime::Site{"jit::function", opening.location}.fail<limit_error>(
          "more than {} sizes that depend on data are in use at once; make them in a jit::scan or "
          "jit::fori_loop",
          deepest_scope);
    }
    if (open_scopes_ == deepest_regions) {
      runtime::Site{"jit::function", opening.location}.fail<limit_error>(
          "checks of sizes that depend on data follow writes or prints more than {} times; put "
          "them in a jit::scan or jit::fori_loop",
          deepest_regions);
    }
    std::vector<NodeId> inputs;  // a count comes first, as a `recompute` wants it
    std::vector<NodeId> results;
    std::set<std::int64_t> written;
    const auto pass = [&](NodeId id) {
      const bool is_outside = id < first || graph_[id].op == Op::parameter;
      if (is_outside && std::ranges::count(inputs, id) == 0) inputs.push_back(id);
    };
    for (NodeId id = first; id < end; ++id) {
      const Node& node = graph_[id];
      std::ranges::for_each(node.operands, pass);
      if (has_value(node.op) && node.op != Op::parameter && last_use_[id] >= end)
        results.push_back(id);
      if (node.op == Op::assign) written.insert(node.get<Assignment>().variable);
    }
    // As any body does, it opens by saying what the variables that it writes hold.
    for (const std::int64_t variable : written) {
      if (held_.contains(variable)) pass(held_[variable]);
    }

    const Values operands = values_of(inputs, became);
    Requirements requirements;
    if (measures) known_.insert(id_of(opening));
    ++open_scopes_;
    const Graph body =
        build_graph(types_of(operands), opening.location, [&](Builder& inner, const Values& x) {
          Became inside;
          for (std::size_t i = 0; i < x.size(); ++i) inside[inputs[i]] = x[i];
          for (const std::int64_t variable : written) {
            if (held_.contains(variable)) assign(inside.at(held_[variable]), variable);
          }
          run(inner, first, end, inside, requirements);
          for (const std::int64_t variable : written) {
            if (std::ranges::count(results, held_[variable]) == 0)
              results.push_back(held_[variable]);
          }
          return values_of(results, inside);
        });
    --open_scopes_;
    if (measures) known_.erase(id_of(opening));

    Requirements own;
    for (Node& node : requirements) {
      const std::set<int> sizes = measured_in(node);
      const bool is_own = measures ? sizes.contains(id_of(opening)) : !sizes.empty();
      add_unless_there(is_own ? own : outer, std::move(node));
    }
    builder.location = opening.location;
    const Graph checked = guarded(body, own);
    const Values made = measures ? add_region(builder, Op::recompute, operands,
                                              {.bodies = {checked}, .length = opening.get<Dim>()})
                                 : builder.inline_graph(checked, operands);
    for (std::size_t i = 0; i < results.size(); ++i) became[results[i]] = made[i];
    for (const std::int64_t variable : written) assign(became.at(held_[variable]), variable);
  }

  const Graph& graph_;
  const SizeLimits& limits_;
  int open_scopes_ = 0;
  std::set<int> known_;  ///< the measured sizes that have values here
  std::vector<NodeId> last_use_;
  std::map<int, NodeId> last_mention_;
  std::map<std::int64_t, NodeId> held_;  ///< by each variable, so far
};

}  // namespace

Graph scope_sizes(const Graph& graph) {
  const SizeLimits limits(graph);
  bool has_work = false;
  for_each_node(graph, [&](const Node& node) {
    has_work =
        has_work || node.op == Op::measure || node.op == Op::require || !limits.of(node).empty();
  });
  if (!has_work) return graph;
  Requirements requirements;
  const Graph delivering = with_deliveries(graph);
  const Graph scoped = Scoper(delivering, limits, {}).finish(requirements);
  return build_graph(scoped.types(scoped.parameters), {}, [&](Builder& builder, const Values& x) {
    for (const Node& node : requirements) {
      builder.location = node.location;
      builder.replay(node, {});
    }
    builder.location = {};
    return builder.inline_graph(scoped, x);
  });
}

}  // namespace jit::passes
