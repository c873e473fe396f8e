// Scatters long enough to compute their indices and updates a block at a time.
#include "tests/support/catch.h"
#include "tests/support/graphs.h"

namespace tests {
namespace {

TEST_CASE("a long scatter takes its updates in order", "[indexing]") {
  constexpr std::array<std::optional<Op>, 3> combiners{std::nullopt, Op::add, Op::maximum};
  std::size_t turn = 0;
  for (const Shapes shapes : {Shapes::constant, Shapes::symbolic}) {
    for (const std::int64_t count : {64, 256, 257, 1000}) {
      for (const Shape& row : {Shape{}, Shape{3}}) {
        CAPTURE(shapes, count, row.size());
        Sketch sketch(shapes, count);
        const Dim n = sketch.size(count);
        const Value x = sketch.input(int32, ir::join(Shape{50}, row));
        const Value updates = sketch.input(int32, ir::join(Shape{n}, row), {-99, 99});
        const Value places = sketch.input(int64, {n}, {-5, 60});
        const Value result =
            scatter(combiners[turn % combiners.size()], x, updates * updates, Values{places});
        const Target& target = vector_targets()[turn++ % vector_targets().size()];
        CHECK(compiles_correctly(sketch.finish({result}), {target}));
      }
    }
  }
}

TEST_CASE("each row of a batch has a long scatter of its own", "[indexing]") {
  for (const std::int64_t rows : {2, 300}) {
    CAPTURE(rows);
    Sketch sketch;
    const Shape each{rows, 700};
    const Value x = sketch.input(int64, {rows, 20});
    const Value updates = sketch.input(int64, each, {-99, 99});
    const Value own_row = sketch.builder.iota(each, 0);
    const Value places = sketch.input(int64, each, {0, 19});
    CHECK(
        compiles_correctly(sketch.finish({scatter(Op::add, x, updates, Values{own_row, places})})));
  }
}

TEST_CASE("a histogram finds its bins in vectors, and needs no array of them", "[indexing][cpu]") {
  const jit::function histogram([](const jit::array& x) {
    const jit::array bins = ((x * 8) + 8).astype(int64);
    return jit::zeros({16}, float32).at(bins).add(1, jit::bounds::clip);
  });
  const jit::lowered code = histogram.lower(jit::zeros({100'000}, float32));
  const std::string kernels = code.text(jit::stage::fused);
  CAPTURE(kernels);
  CHECK(kernels.find("int64 = convert") < kernels.find("in order"));
  CHECK(code.workspace_bytes() == 0);
}

}  // namespace
}  // namespace tests
