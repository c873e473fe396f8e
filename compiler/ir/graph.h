// The SSA graph: a list of nodes, each defining one value from earlier ones. The order of the list
// is the order of effects. Passes never edit a graph; they build the next one.
#pragma once

#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include <jit/detail/tensor.h>

#include "compiler/ir/op.h"
#include "compiler/ir/type.h"
#include "runtime/collective.h"
#include "runtime/diagnostics.h"
#include "runtime/effect.h"
#include "runtime/library_call.h"

namespace jit::ir {

using Tensor = detail::tensor;
using runtime::Assignment;
using runtime::Collective;
using runtime::Delivery;
using runtime::Derivation;
using runtime::Failure;
using runtime::Location;
using runtime::Message;
using runtime::Pattern;
using runtime::Routine;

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

/// The window that holds all of an array.
Window whole_window(const Shape& shape);

struct Reduction {
  Op combiner;  ///< add, multiply, maximum or minimum
  Axes axes;    ///< ascending
  bool operator==(const Reduction&) const = default;
};

/// How a scatter's update meets the element that is there. With none, it replaces it.
struct Combiner {
  std::optional<Op> op;      ///< add, multiply, maximum or minimum
  bool is_distinct = false;  ///< no two updates land on one element, which spares a derivative work
  bool operator==(const Combiner&) const = default;
};

/// Along each spatial axis, output `o` and tap `k` meet input `o * stride + k * dilation - lead`,
/// or a zero if there is no such input.
struct Convolution {
  Shape shape;  ///< the result's spatial sizes
  Shape leads;
  Axes strides;
  Axes dilations;

  bool operator==(const Convolution&) const = default;
};

/// The part of a square matrix that is read. The rest counts as zeros.
enum class Part : std::uint8_t { whole, lower, upper };

/// What a `linalg` node gives of each matrix. Those of one decomposition fit together.
enum class MatrixFunction : std::uint8_t {
  // of a square matrix
  cholesky,     ///< L, from the lower triangle; its diagonal has a NaN if there is none
  is_singular,  ///< whether elimination meets a pivot of zero
  det,
  det_sign,
  log_det,  ///< of the magnitude
  cofactors,
  eigh_values,  ///< from the lower triangle
  eigh_vectors,
  eig_values,
  eig_vectors,
  // of any matrix
  q,
  complete_q,
  r,
  singular_values,
  u,
  vh,
  complete_u,
  complete_vh,
  pseudo_inverse,  ///< singular values count if they exceed operand 1 times the largest
};

/// Something that must be true of sizes: that `slack` is not negative.
struct Requirement {
  Dim slack;
  Shape details;
  Failure failure;
  bool operator==(const Requirement&) const = default;
};

struct Region;
using RegionPointer = std::shared_ptr<const Region>;

using Attributes =
    std::variant<std::monostate, Type, Tensor, Fill, Placement, Dim, Shape, Axes, Window, int,
                 Reduction, Combiner, Failure, dtype, Message, Assignment, Delivery, Requirement,
                 RegionPointer, Convolution, Part, MatrixFunction, Routine, Collective>;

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
  [[nodiscard]] const Region& region() const { return *get<RegionPointer>(); }
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<NodeId> parameters;
  std::vector<NodeId> outputs;

  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes.size()); }
  const Node& operator[](NodeId id) const { return nodes[id]; }

  [[nodiscard]] std::vector<Type> types(const std::vector<NodeId>& ids) const;
};

/// One flag for each parameter, or each output, of a graph.
using Mask = std::vector<bool>;

/// The entries of `values` that `mask` marks.
template <class Vector>
Vector filter(const Vector& values, const Mask& mask) {
  Vector kept;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask[i]) kept.push_back(values[i]);
  }
  return kept;
}

Mask negated(Mask mask);

/// How a region's operand, or result, passes between it and its bodies.
enum class Role : std::uint8_t {
  whole,    ///< as it is
  carried,  ///< the nth carried output is the nth carried parameter of the next step
  stacked,  ///< a row at each step
};
using Roles = std::vector<Role>;

/// The graphs that a node runs, and how. Its results are the `result` nodes that follow it.
struct Region {
  std::vector<Graph> bodies;
  Roles operands{};
  Roles results{};
  Dim length{};               ///< of a scan; or the size that a `recompute` binds, if not 0
  bool is_reversed = false;   ///< a scan starts from the last row
  std::size_t arguments = 0;  ///< how many operands a custom derivative is for

  // `add_region` derives these.
  std::vector<Type> types{};  ///< of the results
  bool has_effects = false;

  struct Carry {
    std::size_t operand;
    std::size_t result;
  };
  [[nodiscard]] std::vector<Carry> carries() const;
};

/// Whether a node is ordered or a collective, or runs one that is.
bool has_effects(const Node& node);

/// Calls `visit` on every node, those in regions too, in program order.
void for_each_node(const Graph& graph, const std::function<void(const Node&)>& visit);

/// Whether a graph has such a node, at any depth.
bool has_op(const Graph& graph, Op op);
bool has_op(const Region& region, Op op);
/// Whether a node is such a one, or runs one.
bool has_op(const Node& node, Op op);
bool has_dtype(const Graph& graph, bool (*is_wanted)(dtype));

/// How often each node is an operand or an output.
std::vector<int> count_uses(const Graph& graph);

}  // namespace jit::ir
