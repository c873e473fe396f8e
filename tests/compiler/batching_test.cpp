// Every batching rule, against a loop.
#include "compiler/ir/verifier.h"
#include "compiler/transforms/vmap.h"
#include "tests/support/catch.h"
#include "tests/support/primitive_cases.h"

namespace tests {
namespace {

using ir::Mask;

constexpr int batch_size = 4;
constexpr int length = 5;

/// A primitive under vmap, and what a loop over the batch gives.
struct Batch {
  Batch(const PrimitiveCase& row, const Mask& batched, Shapes shapes) {
    const Example shared = row.example(row.dtypes.back(), length, shapes);
    std::vector<DataList> arguments(batched.size());
    DataList results;
    for (int member = 0; member < batch_size; ++member) {
      Inputs own = row.example(row.dtypes.back(), length, shapes, member + 1).inputs;
      for (std::size_t i = 0; i < batched.size(); ++i) {
        if (!batched[i]) own.arguments[i] = shared.inputs.arguments[i];
        arguments[i].push_back(own.arguments[i]);
      }
      results.push_back(interpret(shared.graph, own)[0]);
    }

    const Dim size = shapes == Shapes::symbolic ? Dim::size(1) : batch_size;
    const auto [graph, batched_outputs] = jit::transforms::vmap(shared.graph, batched, size);
    mapped = {graph, {shared.inputs.arguments, {length, batch_size}}};
    for (std::size_t i = 0; i < batched.size(); ++i) {
      if (batched[i]) mapped.inputs.arguments[i] = stacked(arguments[i]);
    }
    // An output that is left unbatched must be what every member gives.
    expected = batched_outputs[0] ? DataList{stacked(results)} : results;
  }

  Example mapped;
  DataList expected;
};

std::vector<Mask> mixes_of(const PrimitiveCase& row) {
  const Graph graph = row.example(row.dtypes.back(), length, Shapes::constant).graph;
  return subsets_of(Mask(graph.parameters.size(), true));
}

TEST_CASE("vmap matches a loop for every primitive and mix of batched operands", "[batching]") {
  for (const PrimitiveCase& row : primitive_cases()) {
    for (const Mask& batched : mixes_of(row)) {
      for (const Shapes shapes : {Shapes::constant, Shapes::symbolic}) {
        CAPTURE(row.name(), batched, shapes);
        const Batch batch(row, batched, shapes);
        ir::verify(batch.mapped.graph);
        const Data result = interpret(batch.mapped.graph, batch.mapped.inputs)[0];
        for (const Data& expected : batch.expected) CHECK(matches(result, expected));
      }
    }
  }
}

TEST_CASE("every batched structural primitive compiles correctly", "[batching]") {
  for (const PrimitiveCase& row : structural_cases()) {
    for (const Mask& batched : mixes_of(row)) {
      for (const Shapes shapes : {Shapes::constant, Shapes::symbolic}) {
        CAPTURE(row.name(), batched, shapes);
        CHECK(compiles_correctly(Batch(row, batched, shapes).mapped));
      }
    }
  }
}

TEST_CASE("vmap leaves work that depends on no batched parameter unbatched", "[batching]") {
  Sketch sketch;
  const Value x = sketch.input(float32, {3});
  const Value shared = apply(Op::exp, sketch.input(float32, {3}));
  const auto [graph, batched] =
      jit::transforms::vmap(sketch.finish({x * shared, shared}).graph, {true, false}, 8);
  CHECK(batched == Mask{true, false});
  CHECK(to_string(graph[graph.outputs[0]].type) == "float32[8, 3]");
  CHECK(to_string(graph[graph.outputs[1]].type) == "float32[3]");
}

TEST_CASE("a batched check fails if any member's does", "[batching]") {
  Sketch sketch;
  const Value index = sketch.input(int64, {});
  check(less(index, 10), Values{index}, {ir::Failure::Kind::index, "test", "{} is too large"});
  const Compiled compiled(jit::transforms::vmap(sketch.finish({}).graph, {true}, 3).graph);
  CHECK_NOTHROW(compiled({{Data(int64, {3}, {1, 9, 2})}, {}}));
  CHECK(throws<jit::index_error>([&] { compiled({{Data(int64, {3}, {1, 14, 2})}, {}}); },
                                 {"14 is too large"}));
}

}  // namespace
}  // namespace tests
