// The passes from graph to graph: text in, and text out.
#include "compiler/ir/text.h"
#include "compiler/passes/common_subexpressions.h"
#include "compiler/passes/dead_code.h"
#include "compiler/passes/expand_markers.h"
#include "compiler/passes/multiply_add.h"
#include "compiler/passes/pipeline.h"
#include "compiler/passes/region_boundaries.h"
#include "compiler/passes/simplify.h"
#include "compiler/passes/widen_halves.h"
#include "tests/support/catch.h"
#include "tests/support/graphs.h"
#include "tests/support/text.h"

namespace tests {
namespace {

namespace passes = jit::passes;

Verdict turns(const ir::Pass& pass, std::string_view before, std::string_view after) {
  return reads_as(pass(graph_of(before)), after);
}

Verdict leaves(const ir::Pass& pass, std::string_view text) { return turns(pass, text, text); }

Graph without_dead_code(const Graph& graph) { return passes::remove_dead_code(graph); }
Graph simplify(const Graph& graph) { return without_dead_code(passes::simplify(graph)); }

TEST_CASE("simplify drops operations that change nothing", "[passes]") {
  CHECK(turns(simplify, R"(
    graph(%x: float32[4]) {
      %1 = multiply %x, 1
      %2 = add %1, -0
      %3 = subtract %2, 0
      %4 = divide %3, 1
      %5 = negate %4
      %6 = negate %5
      %same = stop_gradient %6
      %always: bool[4] = fill {true}
      %square = multiply %x, %x
      %y = select %always, %same, %square
      return %y
    })",
              "graph(%x: float32[4]) { return %x }"));
}

TEST_CASE("simplify does not assume real arithmetic", "[passes]") {
  CHECK(leaves(simplify, R"(
    graph(%x: float64[4]) {
      %a = add %x, 0
      %b = multiply %x, 0
      %c = subtract %x, %x
      %d = divide %x, %x
      %e = divide %x, 3
      %power = exp %x
      %f = log %power
      %narrow: float32[4] = convert %x
      %g: float64[4] = convert %narrow
      %h = equal %x, %x
      return %a, %b, %c, %d, %e, %f, %g, %h
    })"));
}

TEST_CASE("simplify makes exact quotients and small powers cheap", "[passes]") {
  CHECK(turns(simplify, R"(
    graph(%x: float32) {
      %one: float32 = fill {1}
      %four = add %one, 3
      %quarter = divide %x, %four
      %cube = pow %x, 3
      return %quarter, %cube
    })",
              R"(
    graph(%x: float32) {
      %quarter = multiply %x, 0.25
      %square = multiply %x, %x
      %cube = multiply %square, %x
      return %quarter, %cube
    })"));
}

TEST_CASE("simplify merges movements", "[passes]") {
  CHECK(turns(simplify, R"(
    graph(%x: int32[2, 3, 4]) {
      %turned = transpose %x {axes=[1, 2, 0]}
      %back = transpose %turned {axes=[2, 0, 1]}
      %twice = transpose %turned {axes=[1, 2, 0]}
      %flat: int32[24] = reshape %x
      %rows: int32[6, 4] = reshape %flat
      return %back, %twice, %rows
    })",
              R"(
    graph(%x: int32[2, 3, 4]) {
      %twice = transpose %x {axes=[2, 0, 1]}
      %rows: int32[6, 4] = reshape %x
      return %x, %twice, %rows
    })"));
}

TEST_CASE("simplify computes before it broadcasts", "[passes]") {
  CHECK(turns(simplify, R"(
    graph(%x: float32[3]) {
      %rows: float32[s0, 3] = broadcast %x {axes=[1]}
      %y = exp %rows
      return %y
    })",
              R"(
    graph(%x: float32[3]) {
      %row = exp %x
      %y: float32[s0, 3] = broadcast %row {axes=[1]}
      return %y
    })"));
}

TEST_CASE("simplify drops only the checks that always hold", "[passes]") {
  CHECK(turns(simplify, R"(
    graph() {
      %yes: bool = fill {true}
      check %yes {index, "test", "never"}
      %no: bool = fill {false}
      check %no {index, "test", "always"}
      return
    })",
              R"(
    graph() {
      %no: bool = fill {false}
      check %no {index, "test", "always"}
      return
    })"));
}

TEST_CASE("dead code goes but parameters and effects stay", "[passes]") {
  CHECK(turns(without_dead_code, R"(
    graph(%x: int32, %unused: int32) {
      %product = multiply %x, %unused
      %dead = abs %product
      %positive = less 0, %x
      check %positive {index, "test", "no"}
      %y = negate %x
      return %y
    })",
              R"(
    graph(%x: int32, %unused: int32) {
      %positive = less 0, %x
      check %positive {index, "test", "no"}
      %y = negate %x
      return %y
    })"));
}

TEST_CASE("common subexpressions merge but effects do not", "[passes]") {
  CHECK(turns(passes::merge_common_subexpressions, R"(
    graph(%x: int32) {
      %positive = less 0, %x
      check %positive {index, "test", "no"}
      %again = less 0, %x
      check %again {index, "test", "no"}
      %1 = multiply %x, %x
      %a = negate %1
      %2 = multiply %x, %x
      %b = negate %2
      return %a, %b
    })",
              R"(
    graph(%x: int32) {
      %positive = less 0, %x
      check %positive {index, "test", "no"}
      check %positive {index, "test", "no"}
      %1 = multiply %x, %x
      %a = negate %1
      return %a, %a
    })"));
}

TEST_CASE("nodes that differ only in their attributes stay apart", "[passes]") {
  CHECK(leaves(passes::merge_common_subexpressions, R"(
    graph(%x: float32[4, 4], %alike: float32[4, 4]) {
      %a: float64 = fill {0}
      %b: float64 = fill {-0}
      %c: int32 = fill {0}
      %d = reduce %x {add, axes=[0]}
      %e = reduce %x {add, axes=[1]}
      %f = reduce %x {maximum, axes=[1]}
      %g: int32[4, 4] = convert %x
      %h: uint32[4, 4] = convert %x
      %i: float32[2, 4] = slice %x {starts=[0, 0]}
      %j: float32[2, 4] = slice %x {starts=[0, 0], steps=[2, 1]}
      %k: int64[4, 4] = iota {axes=[0]}
      %l: int64[4, 4] = iota {axes=[1]}
      return %a, %b, %c, %d, %e, %f, %g, %h, %i, %j, %k, %l
    })"));
}

TEST_CASE("a multiply with one use fuses into an add or a subtract", "[passes][cpu]") {
  constexpr std::string_view text = R"(
    graph(%x: float32, %y: float32) {
      %product = multiply %x, %y
      %sum = add %product, %x
      %square = multiply %x, %x
      %difference = subtract %y, %square
      return %sum, %difference
    })";
  CHECK(reads_as(without_dead_code(passes::fuse_multiply_adds(graph_of(text))), R"(
    graph(%x: float32, %y: float32) {
      %sum = fma %x, %y, %x
      %negated = negate %x
      %difference = fma %negated, %x, %y
      return %sum, %difference
    })"));
  const Target& without_fma = vector_targets().front();
  CHECK(reads_as(passes::optimize(graph_of(text), without_fma), text));
}

TEST_CASE("a multiply with several uses or of integers does not fuse", "[passes]") {
  CHECK(leaves(passes::fuse_multiply_adds, R"(
    graph(%x: float32, %i: int32) {
      %shared = multiply %x, %x
      %a = add %shared, %x
      %square = multiply %i, %i
      %b = add %square, %i
      return %a, %shared, %b
    })"));
}

TEST_CASE("a marker gives way to what it computes", "[passes]") {
  const auto expand = [](const Graph& graph) {
    return passes::expand_markers(graph, host_target());
  };
  CHECK(turns(expand, R"(
    graph(%x: float32[3]) {
      %y = custom_jvp %x {arguments=1}
        graph(%x: float32[3]) { %y = tanh %x  return %y }
        graph(%dx: float32[3], %x: float32[3]) { return %x, %dx }
      return %y
    })",
              "graph(%x: float32[3]) { %y = tanh %x  return %y }"));
}

TEST_CASE("an op on 16-bit floats is done in float32 and rounded", "[passes]") {
  CHECK(turns(passes::widen_halves, R"(
    graph(%x: bfloat16[3]) {
      %y = exp %x
      return %y
    })",
              R"(
    graph(%x: bfloat16[3]) {
      %wide: float32[3] = convert %x
      %exact = exp %wide
      %y: bfloat16[3] = convert %exact
      return %y
    })"));
}

TEST_CASE("what no step changes comes out of a loop", "[passes]") {
  const auto hoist = [](const Graph& graph) {
    return without_dead_code(passes::move_across_boundaries(graph, passes::simplify));
  };
  CHECK(turns(hoist, R"(
    graph(%x: float32[3], %w: float32[3]) {
      carried %y = scan carried %x, %w {length=5}
        graph(%x: float32[3], %w: float32[3]) {
          %factor = exp %w
          %next = multiply %x, %factor
          return %next
        }
      return %y
    })",
              R"(
    graph(%x: float32[3], %w: float32[3]) {
      %factor = exp %w
      carried %y = scan carried %x, %factor {length=5}
        graph(%x: float32[3], %factor: float32[3]) {
          %next = multiply %x, %factor
          return %next
        }
      return %y
    })"));
}

TEST_CASE("locations survive optimization", "[passes]") {
  const Graph graph = graph_of(R"(
    graph(%x: float32[4]) {
      %same = multiply %x, 1  @ model.cpp:6:20
      %y = exp %same          @ model.cpp:7:10
      return %y
    })");
  CHECK(to_text(passes::optimize(graph, host_target())) == R"(arrayjit 1
graph(%0: float32[4]) {
  %1: float32[4] = exp %0  @ model.cpp:7:10
  return %1
}
)");
}

TEST_CASE("a very long graph compiles without deep recursion", "[passes]") {
  Sketch sketch;
  const Value x = sketch.input(int32, {5});
  Value y = x;
  for (int i = 0; i < 1'500; ++i) y = (y ^ x) + y;
  CHECK(compiles_correctly(sketch.finish({y})));
}

}  // namespace
}  // namespace tests
