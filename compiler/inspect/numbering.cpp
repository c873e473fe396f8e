#include "compiler/inspect/numbering.h"

namespace jit::inspect {

ir::Location marked(ir::Location location, int number) {
  if (!location) location.file = "";  // passes replace a location that is unknown
  location.column = number + 1;
  return location;
}

ir::Graph Numbering::add(const ir::Graph& graph, int region) {
  const int first = size();
  for (ir::NodeId id = 0; id < graph.size(); ++id) entries_.push_back({&graph[id], id, region});

  ir::Graph result = graph;
  for (ir::NodeId id = 0; id < graph.size(); ++id) {
    ir::Node& node = result.nodes[id];
    node.location = marked(node.location, first + id);
    if (!ir::is_region(node.op)) continue;
    ir::Region copy = node.region();
    for (std::size_t i = 0; i < copy.bodies.size(); ++i) {
      entries_[first + id].bodies.push_back(size());
      copy.bodies[i] = add(graph[id].region().bodies[i], first + id);
    }
    node.attributes = ir::RegionPointer(std::make_shared<ir::Region>(std::move(copy)));
  }
  return result;
}

}  // namespace jit::inspect
