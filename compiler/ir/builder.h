// Building graphs. `Builder` appends checked nodes; the free functions name the primitives, and
// leave out a movement that would change nothing.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "compiler/ir/graph.h"

namespace jit::ir {

class Builder;

/// A node of a graph under construction. An empty value stands for a tangent known to be zero.
class Value {
 public:
  Value() = default;
  Value(Builder& builder, NodeId id) : builder_(&builder), id_(id) {}

  explicit operator bool() const { return builder_ != nullptr; }
  [[nodiscard]] Builder& builder() const { return *builder_; }
  [[nodiscard]] NodeId id() const { return id_; }
  [[nodiscard]] const Node& node() const;
  [[nodiscard]] Op op() const { return node().op; }
  [[nodiscard]] Value operand(std::size_t i) const { return {*builder_, node().operands[i]}; }
  [[nodiscard]] const Type& type() const { return node().type; }
  [[nodiscard]] dtype element() const { return type().element; }
  [[nodiscard]] const Shape& shape() const { return type().shape; }
  [[nodiscard]] int rank() const { return type().rank(); }

 private:
  Builder* builder_ = nullptr;
  NodeId id_ = 0;
};

using Values = std::vector<Value>;

class Builder {
 public:
  Builder() = default;
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  /// Appends a node. Throws `internal_error` if it is ill-typed.
  Value add(Op op, std::span<const Value> operands, Attributes attributes = {});
  Value add(Op op, std::initializer_list<Value> operands, Attributes attributes = {}) {
    return add(op, std::span(operands), std::move(attributes));
  }

  Value parameter(Type type);
  /// A parameter for each of `graph`'s.
  Values parameters_like(const Graph& graph);
  Value constant(const Tensor& tensor);
  Value fill(Scalar value, Shape shape = {});
  Value zeros(const Type& type);
  /// int64 positions along `axis`.
  Value iota(Shape shape, int axis);
  /// A size as an int64 scalar.
  Value dimension(const Dim& size);

  /// Appends a node like `node`, on other operands.
  Value replay(const Node& node, std::span<const Value> operands);
  /// Appends a region and its `result` nodes, and returns those.
  Values add_results(Op op, std::span<const Value> operands, const RegionPointer& region);

  /// Appends a copy of `graph` and returns its outputs.
  Values inline_graph(const Graph& graph, std::span<const Value> arguments);

  /// Hands over the graph. The builder and its values are not to be used afterwards.
  Graph finish(std::span<const Value> outputs);

  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  const Node& operator[](NodeId id) const { return nodes_[id]; }

  /// Given to every node that is appended.
  Location location;

 private:
  std::deque<Node> nodes_;  // references stay valid while nodes are added
  std::vector<NodeId> parameters_;
};

inline const Node& Value::node() const { return (*builder_)[id_]; }

/// Says what a node becomes, given what its operands became.
using Rewrite = std::function<Value(NodeId id, const Node& node, const Values& operands)>;

/// The same for a region's results.
using RegionRewrite = std::function<Values(NodeId id, const Node& node, const Values& operands)>;

/// Passes every node of `graph` but its parameters through a rewrite, in order and at the node's
/// location. Without one, a node is replayed. Returns what the outputs became.
Values rewrite_into(Builder& builder, const Graph& graph, std::span<const Value> arguments,
                    const Rewrite& rewrite, const RegionRewrite& rewrite_region = nullptr);

/// The graph that `body` makes of parameters of these types.
Graph build_graph(const std::vector<Type>& parameters, const Location& location,
                  const std::function<Values(Builder&, const Values&)>& body);

std::vector<Type> types_of(const Values& values);
Values operands_of(Value x);

/// Which of `values` are not empty.
Mask present(const Values& values);

/// `values`, in the places that `mask` marks, and empty values between them.
Values spread_over(std::span<const Value> values, const Mask& mask);

/// `values`, with zeros for those that are empty.
Values or_zeros(Builder& builder, Values values, const std::vector<Type>& types);

/// An array of `like`'s type that holds `value` everywhere.
Value full_like(Value like, Scalar value);
Value apply(Op op, Value x);
Value apply(Op op, Value x, Value y);
/// A complex number loses its imaginary part, except on its way to bool.
Value convert(Value x, dtype to);
Value bitcast(Value x, dtype to);
Value select(Value condition, Value if_true, Value if_false);

Value complex(Value real, Value imag);
// These three also take real numbers.
Value real(Value z);
Value imag(Value z);
Value conj(Value z);

/// `x` as a value of its own: to a tape it has its own identity, and in a program its own memory.
Value copy(Value x);

/// Repeats `x`, whose axes become `axes` (ascending) of `shape`.
Value broadcast(Value x, Shape shape, Axes axes);
Value reshape(Value x, Shape shape);
/// Axis `i` of the result is axis `permutation[i]` of `x`.
Value transpose(Value x, Axes permutation);
Value move_axis(Value x, int from, int to);
Value swap_last_axes(Value x);
Value slice(Value x, Window window);
/// `count` positions along one axis, from `start`.
Value slice_axis(Value x, int axis, const Dim& start, const Dim& count);
Value reversed(Value x, int axis);
/// The transpose of a slice: `x` in its window, and zeros around and between.
Value pad(Value x, Window window);
/// `x` with `values` in a window.
Value update(Value x, Value values, Window window);
Value concatenate(std::span<const Value> parts, int axis);

/// Indexes the first axes of `x` with int64 arrays of one shape, which replaces those axes.
/// Indices are clamped into range; a bounds check is a node of its own.
Value gather(Value x, std::span<const Value> indices);
/// The mirror of a gather: `x` with `updates` taken in, in order, where the indices point.
Value scatter(std::optional<Op> combiner, Value x, Value updates, std::span<const Value> indices,
              bool is_distinct = false);
Value reduce(Op combiner, Value x, Axes axes);
/// Running sums or products.
Value cumulative(Op combiner, Value x, int axis);
/// Real numbers of 32 or 64 bits in ascending order along the last axis: stably, with NaNs last.
Value sort(Value x);
/// The stable ascending order of unsigned keys along the last axis, as int64 positions.
Value argsort(Value keys);
/// [batch..., m, k] by [batch..., k, n].
Value matmul(Value a, Value b);

/// Stops the program unless `holds` is true everywhere. `details` are int64 arrays of its shape;
/// the message shows the largest of each among the places that fail.
Value check(Value holds, std::span<const Value> details, Failure failure);

/// Notes that a variable holds `x` from here on. Its value is passed on as any other is; this is
/// for the sake of a later check that fails, and leaves it so.
Value assign(Value x, std::int64_t variable);

/// An integer moved into [0, last].
Value clamp(Value x, const Dim& last);

/// Whether a value is integers or bools that follow cheaply from positions and from fewer numbers,
/// as the indices of a slice at a traced offset do. Stored, they would no longer be seen as a
/// slice.
bool is_ramp(Value x);

/// Whether any element of a bool array is true.
Value any(Value x);

/// A number that takes its type from the value beside it.
class Operand {
 public:
  Operand(Value value) : value_(value) {}
  template <element T>
  Operand(T number) : number_(number) {}

  [[nodiscard]] Value beside(const Operand& other) const {
    return value_ ? value_ : full_like(other.value_, number_);
  }

 private:
  Value value_;
  Scalar number_;
};

/// A select in which one side may be a number.
Value select(Value condition, const Operand& if_true, const Operand& if_false);

Value operator+(const Operand& a, const Operand& b);
Value operator-(const Operand& a, const Operand& b);
Value operator*(const Operand& a, const Operand& b);
Value operator/(const Operand& a, const Operand& b);
Value operator&(const Operand& a, const Operand& b);
Value operator|(const Operand& a, const Operand& b);
Value operator^(const Operand& a, const Operand& b);
Value operator<<(const Operand& a, const Operand& b);
Value operator>>(const Operand& a, const Operand& b);
Value operator-(Value x);
Value equal(const Operand& a, const Operand& b);
Value not_equal(const Operand& a, const Operand& b);
Value less(const Operand& a, const Operand& b);
Value less_equal(const Operand& a, const Operand& b);

/// The value that changes nothing when `combiner` takes it in.
Scalar identity_of(Op combiner, dtype type);

}  // namespace jit::ir
