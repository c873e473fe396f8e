// Reductions that are broadcast back over their rows, which run a tile of rows at a time.
#include "tests/support/catch.h"
#include "tests/support/graphs.h"

namespace tests {
namespace {

/// The reduction of `x` along an axis, in the shape of `x`.
Value along(Op combiner, Value x, int axis) {
  return broadcast(reduce(combiner, x, {axis}), x.shape(), ir::other_axes({axis}, x.rank()));
}

Value softmax(Value x, int axis) {
  const Value weights = apply(Op::exp, x - along(Op::maximum, x, axis));
  return weights / along(Op::add, weights, axis);
}

Value layer_norm(Value x, int axis) {
  const Value length = convert(x.builder().dimension(x.shape()[axis]), x.element());
  const auto mean = [&](Value y) {
    return along(Op::add, y, axis) / broadcast(length, x.shape(), {});
  };
  const Value centered = x - mean(x);
  return centered / apply(Op::sqrt, mean(centered * centered) + 1e-3);
}

void check_chain(Value (*chain)(Value, int)) {
  const std::vector<Sizes> all_sizes = {{1, 1},  {301, 3},   {37, 10},
                                        {5, 67}, {403, 130}, {2, 30'011}};
  for (const int axis : {1, 0}) {
    for (const Shapes shapes : {Shapes::constant, Shapes::symbolic}) {
      std::size_t turn = axis;
      for (const Sizes& sizes : all_sizes) {
        CAPTURE(axis, shapes, sizes);
        Sketch sketch(shapes);
        const Value x = sketch.input(float32, {sketch.size(sizes[0]), sketch.size(sizes[1])});
        const Target& target = vector_targets()[turn++ % vector_targets().size()];
        CHECK(compiles_correctly(sketch.finish({chain(x, axis)}), {target}));
      }
    }
  }
}

TEST_CASE("softmax along either axis", "[fusion]") { check_chain(softmax); }

TEST_CASE("layer norm along either axis", "[fusion]") { check_chain(layer_norm); }

TEST_CASE("short rows are reduced several at a time, and a NaN stays in its own", "[fusion]") {
  std::size_t turn = 0;
  for (const std::int64_t length : {16, 31, 64, 100}) {
    CAPTURE(length);
    Sketch sketch;
    constexpr std::int64_t rows = 2051;
    Data values(float32, {rows, length});
    for (std::size_t i = 0; i < values.count(); ++i)
      values.values[i] = i % 499 == 0 ? NAN : static_cast<float>(i * i % 1009) - 500;
    const Value x = sketch.input(values);
    const Target& target = vector_targets()[turn++ % vector_targets().size()];
    const Example example = sketch.finish(
        {reduce(Op::maximum, x, {1}), reduce(Op::minimum, x, {1}), reduce(Op::add, x, {1})});
    CHECK(compiles_correctly(example, {target, tested_target()}));
  }
}

TEST_CASE("a row chain whose steps are outputs too", "[fusion]") {
  Sketch sketch;
  const Value x = sketch.input(float64, {7, 53, 41});
  const Value normal = layer_norm(x, 2);
  const Value y = softmax(normal, 2);
  const Values outputs = {y, normal, reduce(Op::maximum, normal, {2}),
                          reduce(Op::add, y * x, {0, 1}), softmax(y, 1)};
  CHECK(compiles_correctly(sketch.finish(outputs), vector_targets()));
}

TEST_CASE("reductions over the rows of a chain", "[fusion]") {
  const std::vector<Sizes> all_sizes = {{1, 3, 5},    {1, 2050, 37}, {9, 131, 70},
                                        {300, 7, 33}, {16, 40, 700}, {1, 0, 5}};
  for (const Shapes shapes : {Shapes::constant, Shapes::symbolic}) {
    std::size_t turn = 0;
    for (const Sizes& sizes : all_sizes) {
      CAPTURE(shapes, sizes);
      Sketch sketch(shapes);
      const Value x =
          sketch.input(float32, {sketch.size(sizes[0]), sketch.size(sizes[1]), sizes[2]});
      const Value normal = layer_norm(x, 2);
      const Value columns = reduce(Op::add, normal * x, {0, 1});
      // The last of these needs a whole reduction, so it cannot be in the same chain.
      const Values outputs = {softmax(normal, 2), columns * 2, reduce(Op::maximum, normal, {0, 1}),
                              reduce(Op::add, apply(Op::abs, normal), {0, 1, 2}),
                              normal - broadcast(columns, x.shape(), {2})};
      CHECK(compiles_correctly(sketch.finish(outputs),
                               {vector_targets()[turn++ % vector_targets().size()]}));
    }
  }
}

TEST_CASE("a chain that a reduction leads may have no rows", "[fusion]") {
  for (const Sizes& sizes :
       std::vector<Sizes>{{0, 3, 40}, {3, 0, 40}, {0, 9, 2000}, {9, 0, 2000}, {2, 9, 2000}}) {
    for (const bool takes_one_row : {false, true}) {
      CAPTURE(sizes, takes_one_row);
      Sketch sketch(Shapes::symbolic);
      Value x = sketch.input(float64, {sketch.size(sizes[0]), sketch.size(sizes[1]), sizes[2]});
      if (takes_one_row) x = slice_axis(x, 0, 0, min(x.shape()[0], 1));
      const Value y = apply(Op::exp, x);
      const Values outputs = {reduce(Op::add, y, {0, 1}), softmax(y, 2)};
      CHECK(compiles_correctly(sketch.finish(outputs)));
    }
  }
}

TEST_CASE("products over the rows of a chain", "[fusion]") {
  for (const Shapes shapes : {Shapes::constant, Shapes::symbolic}) {
    for (const std::int64_t rows : {0, 5, 509, 4096}) {
      CAPTURE(shapes, rows);
      Sketch sketch(shapes);
      const Value x = sketch.input(float64, {sketch.size(rows), 19});
      const Value w = sketch.input(float64, {26, 19}, {-0.3, 0.3});
      const Value hidden = softmax(matmul(x, swap_last_axes(w)), 1);
      const Value thin = matmul(hidden, sketch.input(float64, {26, 2}));
      const Values outputs = {matmul(swap_last_axes(hidden), x) - w,
                              matmul(swap_last_axes(hidden), thin)};
      CHECK(compiles_correctly(sketch.finish(outputs), {host_target(), vector_targets().back()}));
    }
  }
}

TEST_CASE("attention", "[fusion]") {
  for (const Sizes& sizes :
       {Sizes{1, 5, 7, 3}, Sizes{3, 70, 45, 16}, Sizes{1, 300, 210, 24}, Sizes{4, 288, 150, 9}}) {
    for (const Shapes shapes : {Shapes::constant, Shapes::symbolic}) {
      CAPTURE(sizes, shapes);
      Sketch sketch(shapes);
      const Dim heads = sizes[0];
      const Dim queries = sketch.size(sizes[1]);
      const Dim keys = sketch.size(sizes[2]);
      const Value q = sketch.input(float32, {heads, queries, sizes[3]});
      const Value k = sketch.input(float32, {heads, keys, sizes[3]});
      const Value v = sketch.input(float32, {heads, keys, sizes[3]});
      const Value scores = matmul(q, swap_last_axes(k)) * 0.25;
      const Value column = sketch.builder.iota(scores.shape(), 2);
      const Value visible = less_equal(column, sketch.builder.iota(scores.shape(), 1));
      const Value weights = softmax(select(visible, scores, full_like(scores, -30)), 2);
      CHECK(compiles_correctly(sketch.finish({matmul(weights, v)}),
                               {host_target(), vector_targets().back()}));
    }
  }
}

}  // namespace
}  // namespace tests
