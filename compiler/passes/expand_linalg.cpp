#include "compiler/passes/expand_linalg.h"

#include <set>

#include "compiler/ir/region.h"
#include "compiler/passes/linalg/routines.h"
#include "compiler/passes/linalg/unrolled.h"

namespace jit::passes {
namespace {

using namespace ir;
using enum MatrixFunction;

/// The elimination of a matrix, or of what it is the transpose of: a gradient then shares the
/// factors of the solution that it is for.
struct Factored {
  explicit Factored(Value a) {
    const Axes swap = moving_axis(a.rank() - 1, a.rank() - 2, a.rank());
    for (; a.op() == Op::transpose && a.node().get<Axes>() == swap; a = a.operand(0))
      is_transposed = !is_transposed;
    lu = (suits_unrolling(a.type()) ? unrolled_elimination : library_elimination)(a);
  }

  std::unique_ptr<Elimination> lu;
  bool is_transposed = false;
};

Value solution(Value a, Value b, Part part) {
  if (part != Part::whole)
    return (suits_unrolling(a.type()) ? unrolled_triangular_solve : library_triangular_solve)(a, b,
                                                                                              part);
  const Factored factored(a);
  return factored.lu->solve(b, factored.is_transposed);
}

/// The determinant times the transposed inverse. A singular matrix has cofactors too, and they are
/// those of one that differs from it by less than rounding does.
Value cofactors_of(Value a) {
  // In float32 the determinant leaves its range long before the cofactors do.
  if (real_dtype(a.element()) == float32)
    return convert(cofactors_of(convert(a, is_complex(a.element()) ? complex128 : float64)),
                   a.element());
  const Value largest = reduce(Op::maximum, modulus(a), {a.rank() - 2, a.rank() - 1});
  const Value scale = largest + convert(equal(largest, 0), largest.element()) * 0x1p-30;
  const Factored factored(a);
  factored.lu->replace_zero_pivots(convert(scale * 0x1p-55, a.element()));
  const Value transposed_inverse = factored.lu->solve(identity_like(a), !factored.is_transposed);
  return throughout(factored.lu->det(), a.shape()) * transposed_inverse;
}

Value pseudo_inverse_of(const Svd& svd, Value cutoff) {
  const Value s = svd.values;
  const Value least = throughout(cutoff * reduce(Op::maximum, s, {s.rank() - 1}), s.shape());
  const Value zeros = full_like(s, 0);
  const Value reciprocals = 1 / s;
  const Value weights = convert(select(less_equal(s, least), zeros, reciprocals), svd.u.element());
  const Value v = adjoint(svd.vh);
  const Value weighted = v * in_every_row(weights, v.shape());
  return matmul(weighted, adjoint(svd.u));
}

class Expansion {
 public:
  Expansion(const Graph& graph, const compiler::Target& target) : graph_(graph), target_(target) {
    for (const Node& node : graph.nodes) {
      if (node.op == Op::linalg) wanted_.emplace(node.operands[0], node.get<MatrixFunction>());
    }
  }

  Graph run() {
    Builder builder;
    const auto of_node = [&](NodeId, const Node& node, const Values& x) {
      if (node.op == Op::solve) return solution(x[0], x[1], node.get<Part>());
      return node.op == Op::linalg ? function_of(node, x) : builder.replay(node, x);
    };
    const auto of_region = [&](NodeId, const Node& node, const Values& x) {
      return add_with_bodies(builder, node, x,
                             [&](const Graph& body) { return expand_linalg(body, target_); });
    };
    return builder.finish(
        rewrite_into(builder, graph_, builder.parameters_like(graph_), of_node, of_region));
  }

 private:
  [[nodiscard]] Value function_of(const Node& node, const Values& x) const {
    const Value a = x[0];
    const auto svd = [&](Routine routine) { return library_svd(routine, a, target_.is_gpu()); };
    const auto is_wanted = [&](auto... functions) {
      return (wanted_.contains({node.operands[0], functions}) || ...);
    };
    switch (node.get<MatrixFunction>()) {
      case cholesky: return (suits_unrolling(a.type()) ? unrolled_cholesky : library_cholesky)(a);
      case is_singular: return Factored(a).lu->is_singular();
      case det: return Factored(a).lu->det();
      case det_sign: return Factored(a).lu->det_sign();
      case log_det: return Factored(a).lu->log_det();
      case cofactors: return cofactors_of(a);
      // Values come from the call that gives their vectors, if there is one.
      case eigh_values:
        return library_eigh(is_wanted(eigh_vectors) ? Routine::eigh : Routine::eigvalsh, a).values;
      case singular_values:
        if (is_wanted(complete_u, complete_vh)) return svd(Routine::complete_svd).values;
        return svd(is_wanted(u, vh, pseudo_inverse) ? Routine::svd : Routine::svdvals).values;
      case eigh_vectors: return library_eigh(Routine::eigh, a).vectors;
      case eig_values: return library_eig(a).values;
      case eig_vectors: return library_eig(a).vectors;
      case q:
      case complete_q: return library_q(a, node.type.shape.back());
      case r: return library_r(a);
      case u: return svd(Routine::svd).u;
      case vh: return svd(Routine::svd).vh;
      case complete_u: return svd(Routine::complete_svd).u;
      case complete_vh: return svd(Routine::complete_svd).vh;
      case pseudo_inverse: return pseudo_inverse_of(svd(Routine::svd), x[1]);
    }
    runtime::unreachable("a function of matrices with no expansion");
  }

  const Graph& graph_;
  const compiler::Target& target_;
  std::set<std::pair<NodeId, MatrixFunction>> wanted_;
};

}  // namespace

bool will_call_a_library(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    if (is_region(node.op)) return std::ranges::any_of(node.region().bodies, will_call_a_library);
    if (node.op == Op::linalg && node.get<MatrixFunction>() >= eigh_values) return true;
    return is_linear_algebra(node.op) && !suits_unrolling(graph[node.operands[0]].type);
  });
}

Graph expand_linalg(const Graph& graph, const compiler::Target& target) {
  if (!has_op(graph, Op::solve) && !has_op(graph, Op::linalg)) return graph;
  return Expansion(graph, target).run();
}

}  // namespace jit::passes
