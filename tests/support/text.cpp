#include "tests/support/text.h"

#include <algorithm>
#include <cstring>

#include "compiler/ir/parser.h"
#include "compiler/ir/sizes.h"
#include "compiler/ir/text.h"
#include "compiler/ir/verifier.h"

namespace tests {
namespace {

using namespace jit::ir;

bool is_same_graph(const Graph& a, const Graph& b);

bool is_same_place(const Location& a, const Location& b) {
  if (!a || !b) return !a && !b;
  return std::string_view(a.file) == b.file && a.line == b.line && a.column == b.column;
}

bool has_same_attributes(const Node& a, const Node& b) {
  if (a.op == Op::constant) {
    const Tensor x = a.get<Tensor>().on(jit::cpu());
    return std::memcmp(x.data(), b.get<Tensor>().data(), x.bytes()) == 0;
  }
  if (!is_region(a.op)) return a.attributes == b.attributes;
  const auto fields = [](const Region& r) {
    return std::tie(r.operands, r.results, r.length, r.is_reversed, r.arguments, r.types,
                    r.has_effects);
  };
  return fields(a.region()) == fields(b.region()) &&
         std::ranges::equal(a.region().bodies, b.region().bodies, is_same_graph);
}

bool is_same_graph(const Graph& a, const Graph& b) {
  const auto is_same_node = [](const Node& x, const Node& y) {
    return x.op == y.op && x.operands == y.operands && x.type == y.type &&
           is_same_place(x.location, y.location) && has_same_attributes(x, y);
  };
  return a.parameters == b.parameters && a.outputs == b.outputs &&
         std::ranges::equal(a.nodes, b.nodes, is_same_node);
}

}  // namespace

Graph graph_of(std::string_view text) { return parse(text, "test.jit").graph; }

Verdict reads_as(const Graph& graph, std::string_view expected) {
  const std::string found = to_text(graph, Locations::omit);
  const std::string wanted = to_text(graph_of(expected), Locations::omit);
  return {found == wanted ? "" : fmt::format("the graph is\n{}and not\n{}", found, wanted)};
}

Verdict survives_as_text(const Graph& graph) {
  const std::string text = to_text(graph);
  const Graph parsed = graph_of(text);
  verify(parsed);
  if (is_same_graph(graph, parsed) && size_names(graph) == size_names(parsed) &&
      to_text(parsed) == text)
    return {};
  return {fmt::format("this graph\n{}came back different, as\n{}", text, to_text(parsed))};
}

}  // namespace tests
