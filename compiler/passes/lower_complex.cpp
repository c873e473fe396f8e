// Each complex value is made in two forms: as parts, and interleaved as it is in memory. A use
// takes the one that suits it, and the other is dead code.
#include "compiler/passes/lower_complex.h"

#include <algorithm>
#include <array>

#include "compiler/ir/region.h"
#include "compiler/passes/complex_math.h"

namespace jit::passes {
namespace {

using namespace ir;

Shape paired(const Shape& shape) { return join(shape, {2}); }

Value has_nan(const Parts& z) {
  const Value in_real = not_equal(z.real, z.real);
  return in_real | not_equal(z.imag, z.imag);
}

/// NumPy's order: by real part, and then by imaginary part.
Value compare(Op op, const Parts& a, const Parts& b) {
  if (op == Op::not_equal) return apply(Op::bitwise_not, compare(Op::equal, a, b));
  const Value ties = equal(a.real, b.real);
  const Value by_imag = ties & apply(op, a.imag, b.imag);
  if (op == Op::equal) return by_imag;
  const Value by_real = less(a.real, b.real) & equal(a.imag, a.imag);
  return by_imag | (by_real & equal(b.imag, b.imag));
}

/// A NaN on either side wins.
Parts extreme(Op op, const Parts& a, const Parts& b) {
  const Value wins =
      op == Op::maximum ? compare(Op::less_equal, b, a) : compare(Op::less_equal, a, b);
  return select(wins | has_nan(a), a, b);
}

Parts sum_of_products(const Node& node, const Parts& a, const Parts& b) {
  const auto product = [&](Value x, Value y) { return x.builder().replay(node, std::array{x, y}); };
  const Value real = product(a.real, b.real);
  const Value imag = product(a.real, b.imag);
  return {real - product(a.imag, b.imag), imag + product(a.imag, b.real)};
}

class ComplexLowering {
 public:
  explicit ComplexLowering(const Graph& graph) : graph_(graph), parts_(graph.size()) {}

  Graph run() {
    Values parameters;
    for (const NodeId id : graph_.parameters) {
      const auto& [element, shape] = graph_[id].type;
      parameters.push_back(is_complex(element)
                               ? split(id, builder_.parameter({real_dtype(element), paired(shape)}))
                               : builder_.parameter(graph_[id].type));
    }
    return builder_.finish(rewrite_into(
        builder_, graph_, parameters,
        [&](NodeId id, const Node& node, const Values& x) { return lower(id, node, x); },
        [&](NodeId id, const Node& node, const Values& x) {
          Values results = add_with_bodies(builder_, node, x, lower_complex);
          for (const Value& result : results) {
            if (is_complex(graph_[++id].type.element)) split(id, result);
          }
          return results;
        }));
  }

 private:
  /// Notes a node's parts, given its interleaved form.
  Value split(NodeId id, Value both) {
    const auto part = [&](int which) {
      return reshape(slice_axis(both, both.rank() - 1, which, 1), graph_[id].type.shape);
    };
    parts_[id] = {part(0), part(1)};
    return both;
  }

  /// The other way round.
  Value interleave(NodeId id, const Parts& z) {
    parts_[id] = z;
    const Shape column = join(z.real.shape(), {1});
    return concatenate(std::array{reshape(z.real, column), reshape(z.imag, column)}, z.real.rank());
  }

  /// In `x` and in the result, complex values are interleaved.
  Value lower(NodeId id, const Node& node, const Values& x) {
    std::vector<Parts> z;
    for (std::size_t i = 0; i < x.size(); ++i) {
      z.push_back(parts_[node.operands[i]].real ? parts_[node.operands[i]] : Parts{x[i], {}});
    }
    if (is_linear_algebra(node.op) && (z[0].imag || is_complex(node.type.element))) {
      runtime::Site{"lower_complex", node.location}.fail<error>("expand_linalg must come first");
    }
    if (!is_complex(node.type.element)) {
      return is_elementwise(node.op) && z[0].imag ? real_result(node, z) : builder_.replay(node, x);
    }
    const Shape shape = paired(node.type.shape);
    switch (node.op) {
      case Op::constant:
        return split(id, builder_.constant(node.get<Tensor>().view_as(real_dtype(node.type.element),
                                                                      to_sizes(shape))));
      case Op::copy: parts_[id] = z[0]; return x[0];
      case Op::reshape:  // shares its operand's memory, if it is a result
        parts_[id] = each_part(node, z);
        return reshape(x[0], shape);
      // These two write into the array as it is in memory, so that they can do it in place.
      case Op::scatter: return split(id, builder_.replay(node, x));
      case Op::update: {
        const auto& window = node.get<Window>();
        return split(
            id, update(x[0], x[1], {shape, join(window.starts, {0}), join(window.steps, {1})}));
      }
      default: return interleave(id, complex_result(node, z));
    }
  }

  static Value real_result(const Node& node, const std::vector<Parts>& z) {
    if (node.op == Op::imag) return z[0].imag;
    if (node.op != Op::convert) return compare(node.op, z[0], z[1]);
    const Value real = convert(z[0].real, node.type.element);
    return node.type.element == bool_ ? real | convert(z[0].imag, bool_) : real;
  }

  Parts complex_result(const Node& node, const std::vector<Parts>& z) {
    const Type part{real_dtype(node.type.element), node.type.shape};
    switch (node.op) {
      case Op::fill: {
        const auto value = node.get<Fill>().value.as<std::complex<double>>();
        return {builder_.fill(Scalar(value.real()).to(part.element), part.shape),
                builder_.fill(Scalar(value.imag()).to(part.element), part.shape)};
      }
      case Op::convert:
        return {convert(z[0].real, part.element),
                z[0].imag ? convert(z[0].imag, part.element) : builder_.zeros(part)};
      case Op::complex: return {z[0].real, z[1].real};
      case Op::stop_gradient: return z[0];
      case Op::select: return select(z[0].real, z[1], z[2]);
      case Op::maximum:
      case Op::minimum: return extreme(node.op, z[0], z[1]);
      case Op::matmul:
      case Op::convolve:
      case Op::filter_gradient: return sum_of_products(node, z[0], z[1]);
      default:
        return is_elementwise(node.op) ? complex_elementwise(node.op, z) : each_part(node, z);
    }
  }

  /// A primitive that is linear over the reals.
  Parts each_part(const Node& node, const std::vector<Parts>& z) {
    Values real;
    Values imag;
    for (const Parts& operand : z) {
      real.push_back(operand.real);
      imag.push_back(operand.imag ? operand.imag : operand.real);
    }
    return {builder_.replay(node, real), builder_.replay(node, imag)};
  }

  const Graph& graph_;
  Builder builder_;
  std::vector<Parts> parts_;  ///< of the complex nodes
};

}  // namespace

Graph lower_complex(Graph graph) {
  if (!has_dtype(graph, is_complex)) return graph;
  return ComplexLowering(graph).run();
}

}  // namespace jit::passes
