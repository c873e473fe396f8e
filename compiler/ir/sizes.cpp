#include "compiler/ir/sizes.h"

#include <algorithm>
#include <map>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/region.h"

namespace jit::ir {
namespace {

/// Calls `visit` on each `Dim` of any attributes but a region's.
template <class MaybeConst, class Visit>
void for_each_held(MaybeConst& attributes, const Visit& visit) {
  const auto each = [&](auto&... shapes) { (std::ranges::for_each(shapes, visit), ...); };
  std::visit(
      [&](auto& held) {
        using T = std::remove_cvref_t<decltype(held)>;
        if constexpr (std::same_as<T, Dim>) {
          visit(held);
        } else if constexpr (std::same_as<T, Shape>) {
          each(held);
        } else if constexpr (std::same_as<T, Window>) {
          each(held.shape, held.starts, held.steps);
        } else if constexpr (std::same_as<T, Convolution>) {
          each(held.shape, held.leads);
        } else if constexpr (std::same_as<T, Requirement>) {
          visit(held.slack);
          each(held.details);
        } else if constexpr (requires { held.shape; }) {
          each(held.shape);
        }
      },
      attributes);
}

std::int64_t evaluate(const Atom& atom, std::span<const std::int64_t> given) {
  if (atom.is_variable()) return atom.id >= 0 && atom.id < std::ssize(given) ? given[atom.id] : 0;
  const std::int64_t left = evaluate(atom.left, given);
  const std::int64_t right = evaluate(atom.right, given);
  if (atom.kind == Atom::Kind::minimum) return std::min(left, right);
  if (atom.kind == Atom::Kind::maximum) return std::max(left, right);
  return floor_div(left, std::max<std::int64_t>(right, 1)).constant();
}

/// The sizes that a body measures before it mentions them, and that neither enter nor leave it.
std::set<int> own_sizes(const Graph& body) {
  std::set<int> outer;
  for (const NodeId id : join(body.parameters, body.outputs)) outer.merge(measured_in(body[id]));
  std::set<int> own;
  for (const Node& node : body.nodes) {
    for (const int id : measured_in(node)) {
      if (!own.contains(id) && !outer.contains(id))
        (node.op == Op::measure ? own : outer).insert(id);
    }
  }
  return own;
}

Graph renumber_bodies(const Graph& graph, int& last_id) {
  const auto renumber = [&](const Graph& given) {
    if (!has_op(given, Op::measure)) return given;
    const Graph body = renumber_bodies(given, last_id);
    std::map<int, Dim> fresh;
    for (const int id : own_sizes(body)) fresh[id] = Dim::size(--last_id);
    return with_sizes(body, [&](const Atom& size) {
      return fresh.contains(size.id) ? std::optional(fresh[size.id]) : std::nullopt;
    });
  };
  return rewrite_regions(graph, [&](Builder& builder, const Node& node, const Values& x) {
    return add_with_bodies(builder, node, x, renumber);
  });
}

}  // namespace

void for_each_dim(const Node& node, const std::function<void(const Dim&)>& visit) {
  std::ranges::for_each(node.type.shape, std::ref(visit));
  for_each_held(node.attributes, std::ref(visit));
  if (is_region(node.op)) visit(node.region().length);
}

void for_each_size(const Node& node, const std::function<void(const Atom&)>& visit) {
  for_each_dim(node, [&](const Dim& dim) {
    if (dim.is_constant()) return;
    any_atom(dim, [&](const Atom& atom) {
      if (atom.kind == Atom::Kind::size) visit(atom);
      return false;
    });
  });
  if (!is_region(node.op)) return;
  for (const Graph& body : node.region().bodies) {
    for (const Node& inner : body.nodes) for_each_size(inner, visit);
  }
}

std::set<int> measured_in(const Node& node) {
  std::set<int> ids;
  for_each_size(node, [&](const Atom& size) {
    if (size.is_measured()) ids.insert(size.id);
  });
  return ids;
}

bool is_measured(const Dim& size) {
  return !size.is_constant() && any_atom(size, &Atom::is_measured);
}

bool is_measured(const Shape& shape) {
  return std::ranges::any_of(shape, [](const Dim& size) { return is_measured(size); });
}

std::vector<std::string> size_names(const Graph& graph) {
  std::vector<std::string> names;
  for (const Node& node : graph.nodes) {
    for_each_size(node, [&](const Atom& size) {
      while (std::ssize(names) <= size.id) names.push_back(fmt::format("s{}", names.size()));
      if (!size.name.empty()) names[size.id] = size.name;
    });
  }
  return names;
}

std::int64_t evaluate(const Dim& size, std::span<const std::int64_t> given) {
  Dim sum = size.constant();
  for (const Term& term : size.terms()) {
    Dim product = term.coefficient;
    for (const auto& factor : term.factors) product = product * evaluate(*factor, given);
    sum = sum + product;
  }
  return sum.constant();
}

Graph with_sizes(const Graph& graph,
                 const std::function<std::optional<Dim>(const Atom&)>& value_of) {
  const auto replace = [&](Dim& dim) { dim = substitute(dim, value_of); };
  std::vector<Type> parameters = graph.types(graph.parameters);
  for (Type& type : parameters) std::ranges::for_each(type.shape, replace);

  return build_graph(parameters, {}, [&](Builder& builder, const Values& arguments) {
    const auto of_node = [&](NodeId, const Node& node, const Values& x) {
      Attributes attributes = node.attributes;
      for_each_held(attributes, replace);
      if (node.op == Op::dimension) return builder.dimension(std::get<Dim>(attributes));
      const bool is_settled =
          (node.op == Op::measure && std::get<Dim>(attributes).is_constant()) ||
          (node.op == Op::require && is_nonnegative(std::get<Requirement>(attributes).slack));
      return is_settled ? Value() : builder.add(node.op, x, std::move(attributes));
    };
    const auto of_region = [&](NodeId, const Node& node, const Values& x) {
      Region region = outline_of(node.region());
      replace(region.length);
      for (const Graph& body : node.region().bodies)
        region.bodies.push_back(with_sizes(body, value_of));
      return add_region(builder, node.op, x, std::move(region));
    };
    return rewrite_into(builder, graph, arguments, of_node, of_region);
  });
}

Graph with_inner_sizes_apart(const Graph& graph) {
  if (!has_op(graph, Op::measure)) return graph;
  int last_id = Dim::steps_id;
  for (const Node& node : graph.nodes)
    for_each_size(node, [&](const Atom& size) { last_id = std::min(last_id, size.id); });
  return renumber_bodies(graph, last_id);
}

}  // namespace jit::ir
