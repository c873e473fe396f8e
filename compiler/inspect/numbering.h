// Every pass carries locations along, and none looks inside them. So a graph whose locations have
// been made distinct compiles to the same code, and each part of that says which node it came from.
// The distinction, a *mark*, takes the place of the column.
#pragma once

#include <vector>

#include "compiler/ir/graph.h"

namespace jit::inspect {

/// Stands for no node, kernel, box or other numbered thing.
inline constexpr int none = -1;

ir::Location marked(ir::Location location, int number);

/// The number that a location is marked with, or `none`.
inline int mark_of(const ir::Location& location) { return static_cast<int>(location.column) - 1; }

/// Numbers the nodes of a graph and of all the bodies in it. Each graph's numbers are consecutive,
/// and the outermost's start at 0.
class Numbering {
 public:
  struct Entry {
    const ir::Node* node;
    ir::NodeId id;              ///< within its own graph
    int region;                 ///< the node whose body it is in
    std::vector<int> bodies{};  ///< the first number of each
  };

  /// `graph` must outlive this.
  explicit Numbering(const ir::Graph& graph) : marked_(add(graph, none)) {}

  /// The graph, with each node's location marked with its number.
  [[nodiscard]] const ir::Graph& marked_graph() const { return marked_; }
  [[nodiscard]] int size() const { return static_cast<int>(entries_.size()); }
  const Entry& operator[](int number) const { return entries_[number]; }

  /// The number of node `id` of the graph that node `number` is in.
  [[nodiscard]] int beside(int number, ir::NodeId id) const {
    return number - entries_[number].id + id;
  }

 private:
  ir::Graph add(const ir::Graph& graph, int region);

  std::vector<Entry> entries_;
  ir::Graph marked_;
};

}  // namespace jit::inspect
