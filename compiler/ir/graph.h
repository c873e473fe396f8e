// The SSA graph: a list of nodes, each defining one value from earlier ones. The order of the list
// is the order of effects. Passes never edit a graph; they build the next one.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include <jit/detail/tensor.h>

#include "compiler/ir/op.h"
#include "compiler/ir/type.h"
#include "runtime/diagnostics.h"

namespace jit::ir {

using Tensor = detail::tensor;
using runtime::Failure;
using runtime::Location;

/// A node's position in its graph.
using NodeId = int;
using NodeIds = detail::small_vector<NodeId, 3>;

/// An array that holds `value` everywhere.
struct Fill {
  Scalar value;
  Shape shape;
  bool operator==(const Fill&) const = default;
};

/// A result shape, and where in it the axes of a broadcast's operand, or an iota's one axis, lie.
struct Placement {
  Shape shape;
  Axes axes;
  bool operator==(const Placement&) const = default;
};

/// Element `i` of the smaller array is element `starts + i * steps` of the larger. A step may be
/// negative. `shape` is the result's: the smaller for a slice, the larger for a pad or an update.
struct Window {
  Shape shape;
  Shape starts;
  Shape steps;

  /// Where an element of the smaller array is in the larger.
  [[nodiscard]] Shape place_of(const Shape& index) const;
  bool operator==(const Window&) const = default;
};

struct Reduction {
  Op combiner;  ///< add, multiply, maximum or minimum
  Axes axes;    ///< ascending
  bool operator==(const Reduction&) const = default;
};

/// How a scatter's update meets the element that is there. With none, it replaces it.
struct Combiner {
  std::optional<Op> op;  ///< add, multiply, maximum or minimum
  bool operator==(const Combiner&) const = default;
};

using Attributes = std::variant<std::monostate, Type, Tensor, Fill, Placement, Dim, Shape, Axes,
                                Window, int, Reduction, Combiner, Failure, dtype>;

struct Node {
  Op op;
  NodeIds operands;
  Attributes attributes;
  Type type;
  Location location;

  template <class T>
  [[nodiscard]] const T& get() const {
    return std::get<T>(attributes);
  }
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<NodeId> parameters;
  std::vector<NodeId> outputs;

  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes.size()); }
  const Node& operator[](NodeId id) const { return nodes[id]; }
};

/// One flag for each parameter, or each output, of a graph.
using Mask = std::vector<bool>;

/// How often each node is an operand or an output.
std::vector<int> count_uses(const Graph& graph);

/// One more than the highest number of a symbolic size that the graph mentions.
int count_sizes(const Graph& graph);

}  // namespace jit::ir
