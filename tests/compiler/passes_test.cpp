// The passes from graph to graph, as text.
#include "compiler/ir/text.h"
#include "compiler/passes/common_subexpressions.h"
#include "compiler/passes/dead_code.h"
#include "compiler/passes/multiply_add.h"
#include "compiler/passes/pipeline.h"
#include "compiler/passes/simplify.h"
#include "tests/support/catch.h"
#include "tests/support/graphs.h"

namespace tests {
namespace {

namespace passes = jit::passes;

/// Starts with a newline, as the expected texts do.
std::string text_of(const Graph& graph) { return "\n" + to_text(graph, ir::Locations::omit); }

std::string simplified(const Graph& graph) {
  return text_of(passes::remove_dead_code(passes::simplify(graph)));
}

void check_positive(Value x) { check(less(0, x), {}, {ir::Failure::Kind::index, "test", "no"}); }

TEST_CASE("simplify drops operations that change nothing", "[passes]") {
  ir::Builder builder;
  const Value x = builder.parameter({float32, {4}});
  const Value same = apply(Op::stop_gradient, -(-((x * 1 + -0.0 - 0.0) / 1)));
  CHECK(simplified(builder.finish(Values{select(builder.fill(true, {4}), same, x * x)})) == R"(
graph(%0: float32[4]) {
  return %0
}
)");
}

TEST_CASE("simplify does not assume real arithmetic", "[passes]") {
  ir::Builder builder;
  const Value x = builder.parameter({float64, {4}});
  const Value y = x;
  const Graph graph = builder.finish(Values{x + 0.0, x * 0.0, x - y, x / y, x / 3,
                                            apply(Op::log, apply(Op::exp, x)),
                                            convert(convert(x, float32), float64), equal(x, y)});
  CHECK(simplified(graph) == text_of(graph));
}

TEST_CASE("simplify makes exact quotients and small powers cheap", "[passes]") {
  ir::Builder builder;
  const Value x = builder.parameter({float32, {}});
  const Value four = builder.fill(1.0F) + 3;
  CHECK(simplified(builder.finish(Values{x / four, apply(Op::pow, x, full_like(x, 3))})) == R"(
graph(%0: float32[]) {
  %1: float32[] = fill {0.25}
  %2: float32[] = multiply %0, %1
  %3: float32[] = multiply %0, %0
  %4: float32[] = multiply %3, %0
  return %2, %4
}
)");
}

TEST_CASE("simplify merges movements", "[passes]") {
  ir::Builder builder;
  const Value x = builder.parameter({int32, {2, 3, 4}});
  const Value turned = transpose(x, {1, 2, 0});
  CHECK(simplified(builder.finish(Values{transpose(turned, {2, 0, 1}), transpose(turned, {1, 2, 0}),
                                         reshape(reshape(x, {24}), {6, 4})})) == R"(
graph(%0: int32[2, 3, 4]) {
  %1: int32[4, 2, 3] = transpose %0 {axes=[2, 0, 1]}
  %2: int32[6, 4] = reshape %0
  return %0, %1, %2
}
)");
}

TEST_CASE("simplify computes before it broadcasts", "[passes]") {
  ir::Builder builder;
  const Value rows = broadcast(builder.parameter({float32, {3}}), {Dim::size(0), 3}, {1});
  CHECK(simplified(builder.finish(Values{apply(Op::exp, rows)})) == R"(
graph(%0: float32[3]) {
  %1: float32[3] = exp %0
  %2: float32[s0, 3] = broadcast %1 {axes=[1]}
  return %2
}
)");
}

TEST_CASE("simplify drops only the checks that always hold", "[passes]") {
  ir::Builder builder;
  for (const bool holds : {true, false}) {
    check(builder.fill(holds), {}, {ir::Failure::Kind::index, "test", holds ? "never" : "always"});
  }
  CHECK(simplified(builder.finish({})) == R"(
graph() {
  %0: bool[] = fill {false}
  check %0 {"test: always"}
  return
}
)");
}

TEST_CASE("dead code goes but parameters and effects stay", "[passes]") {
  ir::Builder builder;
  const Value x = builder.parameter({int32, {}});
  const Value unused = builder.parameter({int32, {}});
  apply(Op::abs, x * unused);
  check_positive(x);
  CHECK(text_of(passes::remove_dead_code(builder.finish(Values{-x}))) == R"(
graph(%0: int32[], %1: int32[]) {
  %2: int32[] = fill {0}
  %3: bool[] = less %2, %0
  check %3 {"test: no"}
  %5: int32[] = negate %0
  return %5
}
)");
}

TEST_CASE("common subexpressions merge but effects do not", "[passes]") {
  ir::Builder builder;
  const Value x = builder.parameter({int32, {}});
  check_positive(x);
  check_positive(x);
  CHECK(text_of(passes::merge_common_subexpressions(builder.finish(Values{-(x * x), -(x * x)}))) ==
        R"(
graph(%0: int32[]) {
  %1: int32[] = fill {0}
  %2: bool[] = less %1, %0
  check %2 {"test: no"}
  check %2 {"test: no"}
  %5: int32[] = multiply %0, %0
  %6: int32[] = negate %5
  return %6, %6
}
)");
}

TEST_CASE("nodes that differ only in their attributes stay apart", "[passes]") {
  ir::Builder builder;
  const Value x = builder.parameter({float32, {4, 4}});
  builder.parameter(x.type());
  const Graph graph = builder.finish(
      Values{builder.fill(0.0), builder.fill(-0.0), builder.fill(0), reduce(Op::add, x, {0}),
             reduce(Op::add, x, {1}), reduce(Op::maximum, x, {1}), convert(x, int32),
             convert(x, uint32), slice_axis(x, 0, 0, 2), slice(x, {{2, 4}, {0, 0}, {2, 1}}),
             builder.iota({4, 4}, 0), builder.iota({4, 4}, 1)});
  CHECK(text_of(passes::merge_common_subexpressions(graph)) == text_of(graph));
}

TEST_CASE("a multiply with one use fuses into an add or a subtract", "[passes][cpu]") {
  ir::Builder builder;
  const Value x = builder.parameter({float32, {}});
  const Value y = builder.parameter({float32, {}});
  const Graph graph = builder.finish(Values{x * y + x, y - x * x});
  CHECK(text_of(passes::remove_dead_code(passes::fuse_multiply_adds(graph))) == R"(
graph(%0: float32[], %1: float32[]) {
  %2: float32[] = fma %0, %1, %0
  %3: float32[] = negate %0
  %4: float32[] = fma %3, %0, %1
  return %2, %4
}
)");
  CHECK(text_of(passes::optimize(graph, vector_targets().front())) == text_of(graph));
}

TEST_CASE("a multiply with several uses or of integers does not fuse", "[passes]") {
  ir::Builder builder;
  const Value x = builder.parameter({float32, {}});
  const Value i = builder.parameter({int32, {}});
  const Value product = x * x;
  const Graph graph = builder.finish(Values{product + x, product, i * i + i});
  CHECK(text_of(passes::fuse_multiply_adds(graph)) == text_of(graph));
}

TEST_CASE("locations survive optimization", "[passes]") {
  ir::Builder builder;
  const Value x = builder.parameter({float32, {4}});
  const std::source_location where = std::source_location::current();
  builder.location = where;
  const Graph graph =
      passes::optimize(builder.finish(Values{apply(Op::exp, x * 1)}), host_target());
  CHECK(to_text(graph) == fmt::format("graph(%0: float32[4]) {{\n"
                                      "  %1: float32[4] = exp %0  # passes_test.cpp:{}\n"
                                      "  return %1\n}}\n",
                                      where.line()));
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
