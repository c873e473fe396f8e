#include "compiler/ir/builder.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/verifier.h"

namespace jit::ir {
namespace {

/// A graph this long would take a quarter of an hour to compile, and is nearly always a mistake.
constexpr NodeId most_nodes = 2'000'000;

Value binary(Op op, const Operand& a, const Operand& b) {
  const Value left = a.beside(b);
  return apply(op, left, b.beside(a));
}

bool is_whole(const Window& window, const Shape& operand) {
  return window.shape == operand && window.starts == Shape(operand.size(), 0) &&
         window.steps == Shape(operand.size(), 1);
}

Value add_with_list(Op op, Values operands, std::span<const Value> list,
                    Attributes attributes = {}) {
  operands.insert(operands.end(), list.begin(), list.end());
  return operands.front().builder().add(op, operands, std::move(attributes));
}

}  // namespace

Value Builder::add(Op op, std::span<const Value> operands, Attributes attributes) {
  if (size() == most_nodes) {
    runtime::Site{"jit::function", location}.fail<limit_error>(
        "the graph has more than {} operations; a C++ loop is unrolled, so write it as fori_loop "
        "or scan",
        most_nodes);
  }
  Node node{op, {}, std::move(attributes), {}, location};
  OperandTypes types;
  for (const Value& operand : operands) {
    runtime::ensure(operand && &operand.builder() == this, "an operand is of the same graph");
    node.operands.push_back(operand.id());
    types.push_back(&operand.type());
  }
  node.type = infer_type(node, types);
  for (const Dim& size : node.type.shape) {
    if (size.is_constant() || count_atoms(size) <= most_atoms) continue;
    runtime::Site{"jit::function", location}.fail<limit_error>(
        "written out, a symbolic size has more than {} symbols; give this function fixed sizes",
        most_atoms);
  }
  nodes_.push_back(std::move(node));
  return {*this, static_cast<NodeId>(nodes_.size()) - 1};
}

Value Builder::parameter(Type type) {
  const Value value = add(Op::parameter, {}, std::move(type));
  parameters_.push_back(value.id());
  return value;
}

Values Builder::parameters_like(const Graph& graph) {
  Values values;
  for (const NodeId id : graph.parameters) values.push_back(parameter(graph[id].type));
  return values;
}

Value Builder::constant(const Tensor& tensor) {
  if (tensor.count() > 1) return add(Op::constant, {}, tensor);
  const Scalar value = tensor.count() == 1 ? Scalar::load(tensor.type(), tensor.on(cpu()).data())
                                           : Scalar().to(tensor.type());
  return fill(value, to_dims(tensor.sizes()));
}

Value Builder::fill(Scalar value, Shape shape) {
  return add(Op::fill, {}, Fill{value, std::move(shape)});
}

Value Builder::zeros(const Type& type) { return fill(Scalar(0).to(type.element), type.shape); }

Value Builder::iota(Shape shape, int axis) {
  return add(Op::iota, {}, Placement{std::move(shape), {axis}});
}

Value Builder::dimension(const Dim& size) {
  return size.is_constant() ? fill(size.constant()) : add(Op::dimension, {}, size);
}

Value Builder::replay(const Node& node, std::span<const Value> operands) {
  return add(node.op, operands, node.attributes);
}

Values Builder::add_results(Op op, std::span<const Value> operands, const RegionPointer& region) {
  const Value node = add(op, operands, region);
  Values results;
  for (const Type& type : region->types) results.push_back(add(Op::result, {node}, type));
  return results;
}

Values Builder::inline_graph(const Graph& graph, std::span<const Value> arguments) {
  return rewrite_into(*this, graph, arguments, nullptr);
}

Graph Builder::finish(std::span<const Value> outputs) {
  Graph graph{{std::move_iterator(nodes_.begin()), std::move_iterator(nodes_.end())},
              std::move(parameters_),
              {}};
  nodes_.clear();
  for (const Value& output : outputs) graph.outputs.push_back(output.id());
  return graph;
}

Values rewrite_into(Builder& builder, const Graph& graph, std::span<const Value> arguments,
                    const Rewrite& rewrite, const RegionRewrite& rewrite_region) {
  runtime::ensure(arguments.size() == graph.parameters.size(), "each parameter has an argument");
  Values became(graph.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) became[graph.parameters[i]] = arguments[i];

  const Location outer = builder.location;
  Values operands;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::parameter || node.op == Op::result) continue;
    operands.clear();
    for (const NodeId operand : node.operands) operands.push_back(became[operand]);
    builder.location = node.location ? node.location : outer;
    if (is_region(node.op)) {
      std::ranges::copy(rewrite_region
                            ? rewrite_region(id, node, operands)
                            : builder.add_results(node.op, operands, node.get<RegionPointer>()),
                        became.begin() + id + 1);
    } else {
      became[id] = rewrite ? rewrite(id, node, operands) : builder.replay(node, operands);
    }
  }
  builder.location = outer;

  Values outputs;
  for (const NodeId output : graph.outputs) outputs.push_back(became[output]);
  return outputs;
}

Graph build_graph(const std::vector<Type>& parameters, const Location& location,
                  const std::function<Values(Builder&, const Values&)>& body) {
  Builder builder;
  builder.location = location;
  Values arguments;
  for (const Type& type : parameters) arguments.push_back(builder.parameter(type));
  return builder.finish(body(builder, arguments));
}

std::vector<Type> types_of(const Values& values) {
  std::vector<Type> types;
  for (const Value& value : values) types.push_back(value.type());
  return types;
}

Values operands_of(Value x) {
  Values operands;
  for (const NodeId operand : x.node().operands) operands.emplace_back(x.builder(), operand);
  return operands;
}

Mask present(const Values& values) {
  Mask mask;
  for (const Value& value : values) mask.push_back(static_cast<bool>(value));
  return mask;
}

Values spread_over(std::span<const Value> values, const Mask& mask) {
  Values all;
  auto next = values.begin();
  for (const bool is_present : mask) all.push_back(is_present ? *next++ : Value());
  return all;
}

Values or_zeros(Builder& builder, Values values, const std::vector<Type>& types) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i]) values[i] = builder.zeros(types[i]);
  }
  return values;
}

Value full_like(Value like, Scalar value) {
  return like.builder().fill(value.to(like.element()), like.shape());
}

Value apply(Op op, Value x) { return x.builder().add(op, {x}); }

Value apply(Op op, Value x, Value y) { return x.builder().add(op, {x, y}); }

Value convert(Value x, dtype to) {
  return x.element() == to ? x : x.builder().add(Op::convert, {x}, to);
}

Value bitcast(Value x, dtype to) {
  return x.element() == to ? x : x.builder().add(Op::bitcast, {x}, to);
}

Value select(Value condition, const Operand& if_true, const Operand& if_false) {
  const Value first = if_true.beside(if_false);
  return select(condition, first, if_false.beside(if_true));
}

Value select(Value condition, Value if_true, Value if_false) {
  return condition.builder().add(Op::select, {condition, if_true, if_false});
}

Value complex(Value real, Value imag) { return apply(Op::complex, real, imag); }
Value real(Value z) { return convert(z, real_dtype(z.element())); }
Value imag(Value z) { return is_complex(z.element()) ? apply(Op::imag, z) : full_like(z, 0); }

Value conj(Value z) {
  if (!is_complex(z.element())) return z;
  const Value kept = real(z);
  return complex(kept, -imag(z));
}

Value copy(Value x) { return apply(Op::copy, x); }

Value broadcast(Value x, Shape shape, Axes axes) {
  if (x.shape() == shape) return x;
  return x.builder().add(Op::broadcast, {x}, Placement{std::move(shape), std::move(axes)});
}

Value reshape(Value x, Shape shape) {
  return x.shape() == shape ? x : x.builder().add(Op::reshape, {x}, std::move(shape));
}

Value transpose(Value x, Axes permutation) {
  if (permutation == axis_range(0, x.rank())) return x;
  return x.builder().add(Op::transpose, {x}, std::move(permutation));
}

Value move_axis(Value x, int from, int to) { return transpose(x, moving_axis(from, to, x.rank())); }

Value swap_last_axes(Value x) { return move_axis(x, x.rank() - 1, x.rank() - 2); }

Value slice(Value x, Window window) {
  return is_whole(window, x.shape()) ? x : x.builder().add(Op::slice, {x}, std::move(window));
}

Value reversed(Value x, int axis) {
  Window window = whole_window(x.shape());
  window.starts[axis] = x.shape()[axis] - 1;
  window.steps[axis] = -1;
  return slice(x, std::move(window));
}

Value slice_axis(Value x, int axis, const Dim& start, const Dim& count) {
  Window window = whole_window(x.shape());
  window.shape[axis] = count;
  window.starts[axis] = start;
  return slice(x, std::move(window));
}

Value pad(Value x, Window window) {
  return is_whole(window, x.shape()) ? x : x.builder().add(Op::pad, {x}, std::move(window));
}

Value update(Value x, Value values, Window window) {
  if (is_whole(window, values.shape())) return values;
  return x.builder().add(Op::update, {x, values}, std::move(window));
}

Value concatenate(std::span<const Value> parts, int axis) {
  return parts.size() == 1 ? parts[0] : add_with_list(Op::concatenate, {}, parts, axis);
}

Value gather(Value x, std::span<const Value> indices) {
  return add_with_list(Op::gather, {x}, indices);
}

Value scatter(std::optional<Op> combiner, Value x, Value updates, std::span<const Value> indices,
              bool is_distinct) {
  return add_with_list(Op::scatter, {x, updates}, indices, Combiner{combiner, is_distinct});
}

Value reduce(Op combiner, Value x, Axes axes) {
  if (axes.empty()) return x;
  return x.builder().add(Op::reduce, {x}, Reduction{combiner, std::move(axes)});
}

Value cumulative(Op combiner, Value x, int axis) {
  return x.builder().add(Op::cumulative, {x}, Reduction{combiner, {axis}});
}

Value sort(Value x) { return apply(Op::sort, x); }
Value argsort(Value keys) { return apply(Op::argsort, keys); }

Value matmul(Value a, Value b) { return apply(Op::matmul, a, b); }

Value check(Value holds, std::span<const Value> details, Failure failure) {
  const Axes all = axis_range(0, holds.rank());
  Values operands{reduce(Op::minimum, holds, all)};
  for (const Value& detail : details) {
    Value source = detail;
    while (source.op() == Op::broadcast) source = source.operand(0);
    operands.push_back(source.rank() == 0
                           ? source
                           : reduce(Op::maximum,
                                    select(holds, full_like(detail, Scalar::lowest(int64)), detail),
                                    all));
  }
  return holds.builder().add(Op::check, operands, std::move(failure));
}

Value assign(Value x, std::int64_t variable) {
  return x.builder().add(Op::assign, {x}, Assignment{variable});
}

Value clamp(Value x, const Dim& last) {
  const Value raised = apply(Op::maximum, x, full_like(x, 0));
  return apply(Op::minimum, raised, broadcast(x.builder().dimension(last), x.shape(), {}));
}

bool is_ramp(Value x) {
  constexpr int most_seen = 32;
  Values pending{x};
  for (int seen = 0; !pending.empty(); ++seen) {
    const Value next = pending.back();
    pending.pop_back();
    if (seen == most_seen || is_inexact(next.element())) return false;
    if (next.op() == Op::iota || next.op() == Op::fill || next.op() == Op::broadcast) continue;
    if (element_count(next.shape()) == 1 || (!is_elementwise(next.op()) && !is_view(next.op())))
      return false;
    pending = join(std::move(pending), operands_of(next));
  }
  return true;
}

Value any(Value x) { return reduce(Op::maximum, x, axis_range(0, x.rank())); }

Value operator+(const Operand& a, const Operand& b) { return binary(Op::add, a, b); }
Value operator-(const Operand& a, const Operand& b) { return binary(Op::subtract, a, b); }
Value operator*(const Operand& a, const Operand& b) { return binary(Op::multiply, a, b); }
Value operator/(const Operand& a, const Operand& b) { return binary(Op::divide, a, b); }
Value operator&(const Operand& a, const Operand& b) { return binary(Op::bitwise_and, a, b); }
Value operator|(const Operand& a, const Operand& b) { return binary(Op::bitwise_or, a, b); }
Value operator^(const Operand& a, const Operand& b) { return binary(Op::bitwise_xor, a, b); }
Value operator<<(const Operand& a, const Operand& b) { return binary(Op::shift_left, a, b); }
Value operator>>(const Operand& a, const Operand& b) { return binary(Op::shift_right, a, b); }
Value operator-(Value x) { return apply(Op::negate, x); }
Value equal(const Operand& a, const Operand& b) { return binary(Op::equal, a, b); }
Value not_equal(const Operand& a, const Operand& b) { return binary(Op::not_equal, a, b); }
Value less(const Operand& a, const Operand& b) { return binary(Op::less, a, b); }
Value less_equal(const Operand& a, const Operand& b) { return binary(Op::less_equal, a, b); }

Scalar identity_of(Op combiner, dtype type) {
  switch (combiner) {
    case Op::add: return Scalar(0).to(type);
    case Op::multiply: return Scalar(1).to(type);
    case Op::maximum: return Scalar::lowest(type);
    case Op::minimum: return Scalar::highest(type);
    default: runtime::unreachable("a reduction with no identity");
  }
}

}  // namespace jit::ir
