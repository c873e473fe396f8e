// One forward walk. A rule builds its replacement with `emit`, which simplifies in turn, so every
// node that a rule looks at is already in its simplest form.
#include "compiler/passes/simplify.h"

#include <algorithm>

#include "compiler/ir/builder.h"
#include "compiler/passes/algebra.h"
#include "compiler/passes/intervals.h"

namespace jit::passes {
namespace {

using namespace ir;

class Simplifier {
 public:
  Graph run(const Graph& graph) {
    return builder_.finish(emit_graph(graph, builder_.parameters_like(graph)));
  }

 private:
  Values emit_graph(const Graph& graph, const Values& arguments) {
    return rewrite_into(
        builder_, graph, arguments,
        [&](NodeId, const Node& node, const Values& x) {
          return emit(node.op, x, node.attributes);
        },
        [&](NodeId, const Node& node, const Values& x) { return emit_region(node, x); });
  }

  Values emit_region(const Node& node, const Values& x) {
    const Region& region = node.region();
    if (const std::optional<Scalar> which = node.op == Op::cond ? filled_with(x[0]) : std::nullopt)
      return emit_graph(
          region.bodies[std::min<std::size_t>(which->bits(), region.bodies.size() - 1)], x);
    if (node.op != Op::scan || region.length != 0)
      return builder_.add_results(node.op, x, node.get<RegionPointer>());
    Values results(region.types.size());
    for (const auto [operand, result] : region.carries()) results[result] = x[operand];
    return or_zeros(builder_, results, region.types);
  }

  Value emit(Op op, const Values& x, const Attributes& attributes = {}) {
    // A check that always holds is the one ordered node that can go, so it must never be added.
    if (op == Op::check && filled_with(x[0]) == Scalar(true)) return x[0];
    const Value plain = builder_.add(op, x, attributes);
    if (op == Op::collective) return plain;
    if (element_count(plain.shape()) == 0) return builder_.zeros(plain.type());
    const Value simpler = is_elementwise(op) ? elementwise(plain, x) : structural(plain, x);
    return simpler ? simpler : plain;
  }

  Value structural(Value y, const Values& x) {
    switch (y.op()) {
      case Op::copy: return x[0];
      case Op::iota: return y.shape()[y.node().get<Placement>().axes[0]] == 1 ? full_like(y, 0) : y;
      case Op::broadcast:
      case Op::reshape:
      case Op::transpose:
      case Op::slice: return movement(y, x[0]);
      case Op::gather:
      case Op::pad: return is_zeros(x[0]) ? full_like(y, 0) : y;
      case Op::concatenate: return concatenation(y, x);
      case Op::update:
      case Op::scatter: return element_count(x[1].shape()) == 0 ? x[0] : y;
      case Op::cumulative: return y.shape()[y.node().get<Reduction>().axes[0]] == 1 ? x[0] : y;
      case Op::sort: return y.shape().back() == 1 ? x[0] : y;
      case Op::argsort: return y.shape().back() == 1 ? full_like(y, 0) : y;
      case Op::reduce: return reduction(y, x[0]);
      case Op::matmul: return product(y, x[0], x[1]);
      case Op::convolve:
      case Op::filter_gradient:
        return element_count(x[0].shape()) == 0 || element_count(x[1].shape()) == 0
                   ? full_like(y, 0)
                   : y;
      default: return y;
    }
  }

  static bool is_zeros(Value x) {
    const std::optional<Scalar> value = filled_with(x);
    return value && value->bits() == 0;
  }

  Value movement(Value y, Value x) {
    if (const std::optional<Scalar> value = filled_with(x)) return full_like(y, *value);
    if (y.op() == Op::transpose && y.node().get<Axes>() == axis_range(0, y.rank())) return x;
    if ((y.op() == Op::reshape || y.op() == Op::broadcast) && y.shape() == x.shape()) return x;
    if (y.op() != Op::reshape && keeps_order(y, x)) return emit(Op::reshape, {x}, y.shape());
    if (y.op() != x.op()) return y;

    switch (y.op()) {
      case Op::reshape: return emit(Op::reshape, {x.operand(0)}, y.shape());
      case Op::transpose:
        return emit(Op::transpose, {x.operand(0)},
                    pick(x.node().get<Axes>(), y.node().get<Axes>()));
      case Op::broadcast:
        return emit(Op::broadcast, {x.operand(0)},
                    Placement{y.shape(), pick(y.node().get<Placement>().axes,
                                              x.node().get<Placement>().axes)});
      default: return y;
    }
  }

  /// Whether a movement only adds or moves axes of size 1.
  static bool keeps_order(Value y, Value x) {
    if (y.op() == Op::broadcast) return element_count(y.shape()) == element_count(x.shape());
    if (y.op() != Op::transpose) return false;
    Axes long_axes;
    for (const int axis : y.node().get<Axes>()) {
      if (x.shape()[axis] != 1) long_axes.push_back(axis);
    }
    return std::ranges::is_sorted(long_axes);
  }

  static Value concatenation(Value y, Values parts) {
    const auto empty = std::erase_if(parts, [](Value x) { return element_count(x.shape()) == 0; });
    return empty > 0 ? concatenate(parts, y.node().get<int>()) : y;
  }

  Value reduction(Value y, Value x) {
    const auto& [combiner, axes] = y.node().get<Reduction>();
    const Dim length = element_count(pick(x.shape(), axes));
    if (length == 0) return full_like(y, identity_of(combiner, y.element()));
    const bool is_extreme = combiner == Op::maximum || combiner == Op::minimum;
    if (const std::optional<Scalar> value = filled_with(x);
        value && is_extreme && length.is_constant()) {
      return full_like(y, *value);
    }
    if (length != 1) return y;
    const Value only = emit(Op::reshape, {x}, y.shape());
    return combiner == Op::add ? summed_from_zero(only) : only;
  }

  /// A sum starts from 0.0, so a sum of -0.0 alone is 0.0.
  Value summed_from_zero(Value term) { return emit(Op::add, {term, full_like(term, 0)}); }

  /// Contracting one element is an outer product, which fuses like any elementwise op.
  Value product(Value y, Value a, Value b) {
    if (a.shape().back() == 0) return full_like(y, 0);
    if (a.shape().back() != 1) return y;
    const auto spread = [&](Value x, int missing) {
      const Axes axes = other_axes({missing}, y.rank());
      return emit(Op::broadcast, {emit(Op::reshape, {x}, pick(y.shape(), axes))},
                  Placement{y.shape(), axes});
    };
    return summed_from_zero(emit(Op::multiply, {spread(a, y.rank() - 1), spread(b, y.rank() - 2)}));
  }

  Value elementwise(Value y, const Values& x) {
    if (const std::optional<Scalar> outcome = intervals_.decide(y)) return full_like(y, *outcome);
    if (const Value smaller = compute_before_broadcast(y, x)) return smaller;
    return simplify_algebra(y, x);
  }

  /// Computes only along the axes on which some operand varies, and broadcasts the result.
  Value compute_before_broadcast(Value y, const Values& x) {
    const auto varies_along = [](Value operand, int axis) {
      if (operand.op() == Op::broadcast)
        return contains(operand.node().get<Placement>().axes, axis);
      return operand.op() != Op::fill;
    };
    Axes varying;
    Axes position_in_varying;
    for (int axis = 0; axis < y.rank(); ++axis) {
      position_in_varying.push_back(static_cast<int>(varying.size()));
      if (std::ranges::any_of(x, [&](Value operand) { return varies_along(operand, axis); })) {
        varying.push_back(axis);
      }
    }
    if (varying.size() == y.shape().size()) return {};

    const Shape shape = pick(y.shape(), varying);
    Values smaller;
    for (const Value& operand : x) {
      if (const std::optional<Scalar> value = filled_with(operand)) {
        smaller.push_back(builder_.fill(*value, shape));
      } else {
        const Axes axes = pick(position_in_varying, operand.node().get<Placement>().axes);
        smaller.push_back(emit(Op::broadcast, {operand.operand(0)}, Placement{shape, axes}));
      }
    }
    return emit(Op::broadcast, {emit(y.op(), smaller, y.node().attributes)},
                Placement{y.shape(), varying});
  }

  Builder builder_;
  Intervals intervals_;
};

}  // namespace

Graph simplify(const Graph& graph) { return Simplifier().run(graph); }

}  // namespace jit::passes
