// Matrix products: register tiles, their edges, packing, blocking, producers and epilogues.
#include <algorithm>

#include "tests/support/catch.h"
#include "tests/support/graphs.h"

namespace tests {
namespace {

struct Product {
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
};

enum class Stored : bool { plain, transposed };

Value matrix(Sketch& sketch, dtype type, const Shape& shape, Stored stored = Stored::plain) {
  if (stored == Stored::plain) return sketch.input(type, shape, {-9, 9});
  const Shape swapped = ir::join(ir::drop_back(shape, 2), {shape.back(), shape[shape.size() - 2]});
  return swap_last_axes(sketch.input(type, swapped, {-9, 9}));
}

/// Small whole numbers multiply and add exactly, so one missing term shows at any depth.
Example with_whole_numbers(Example example) {
  for (Data& argument : example.inputs.arguments) {
    for (Number& x : argument.values) x = static_cast<int>(std::clamp<Number>(x, -9, 9));
  }
  return example;
}

void check_products(const std::vector<Product>& products, dtype type, Stored left, Stored right,
                    const std::vector<Target>& targets) {
  Sketch sketch;
  Values outputs;
  for (const auto& [rows, depth, columns] : products) {
    const Value a = matrix(sketch, type, {rows, depth}, left);
    outputs.push_back(matmul(a, matrix(sketch, type, {depth, columns}, right)));
  }
  CAPTURE(type, left, right);
  CHECK(compiles_correctly(sketch.finish(outputs), targets));
}

Value relu(Value x) { return apply(Op::maximum, x, full_like(x, 0)); }

Value dense(Sketch& sketch, Value x, const Dim& width) {
  const Value y = matmul(x, sketch.input(x.element(), {x.shape()[1], width}, {-0.3, 0.3}));
  return y + broadcast(sketch.input(x.element(), {width}), y.shape(), {1});
}

TEST_CASE("small and thin products", "[matmul]") {
  const std::vector<Product> products = {
      {1, 1, 1},   {2, 3, 2},   {5, 7, 17},   {6, 8, 16},   {13, 9, 33}, {1, 67, 45}, {45, 67, 1},
      {1, 301, 1}, {37, 1, 29}, {3, 40, 100}, {99, 31, 10}, {2, 0, 3},   {0, 4, 3}};
  check_products(products, float32, Stored::plain, Stored::plain, vector_targets());
  check_products(products, float64, Stored::plain, Stored::plain, {host_target()});
}

TEST_CASE("any number of short rows times a vector", "[matmul]") {
  const std::vector<Product> products = {
      {2, 64, 1}, {3, 70, 1}, {4, 48, 1}, {7, 64, 1}, {33, 95, 1}};
  check_products(products, float32, Stored::plain, Stored::plain, vector_targets());
  check_products(products, float64, Stored::plain, Stored::plain, vector_targets());
}

TEST_CASE("products of transposed operands", "[matmul]") {
  const std::vector<Product> products = {
      {7, 5, 19}, {1, 33, 21}, {21, 33, 1}, {53, 47, 71}, {10, 130, 270}};
  check_products(products, float32, Stored::transposed, Stored::plain, vector_targets());
  check_products(products, float32, Stored::plain, Stored::transposed, vector_targets());
  check_products(products, float64, Stored::transposed, Stored::transposed, vector_targets());
}

TEST_CASE("products cut into blocks", "[matmul]") {
  const std::vector<Product> products = {
      {37, 1100, 45}, {301, 70, 131}, {29, 530, 531}, {3, 40'001, 2}};
  check_products(products, float32, Stored::plain, Stored::plain, vector_targets());
  check_products(products, float64, Stored::transposed, Stored::transposed, {host_target()});
}

TEST_CASE("a few rows times a large matrix", "[matmul]") {
  for (const Shapes shapes : {Shapes::constant, Shapes::symbolic}) {
    for (const auto& [rows, depth, columns] :
         {Product{1, 131, 259}, {1, 2503, 17}, {3, 397, 101}, {7, 515, 70}, {1, 0, 3}}) {
      CAPTURE(shapes, rows, depth, columns);
      Sketch sketch(shapes);
      const Value x = matrix(sketch, float32, {rows, sketch.size(depth)});
      const Value y = matmul(x, matrix(sketch, float32, {x.shape()[1], sketch.size(columns)}));
      CHECK(compiles_correctly(with_whole_numbers(sketch.finish({relu(y - 3)})),
                               {host_target(), vector_targets().back()}));
    }
  }
}

TEST_CASE("a small product with a long sum", "[matmul]") {
  for (const Stored stored : {Stored::plain, Stored::transposed}) {
    Sketch sketch;
    const Value x = matrix(sketch, float32, {14, 9001}, stored);
    const Value y = matmul(x, matrix(sketch, float32, {9001, 21}, stored));
    CHECK(compiles_correctly(with_whole_numbers(sketch.finish({relu(y - 3)})),
                             {host_target(), vector_targets().back()}));
  }
}

TEST_CASE("products of integers wrap", "[matmul]") {
  for (const dtype type : {int8, uint8, int16, int32, uint32, int64}) {
    check_products({{5, 7, 3}, {31, 45, 70}, {26, 600, 33}}, type, Stored::plain, Stored::plain,
                   {host_target()});
  }
}

TEST_CASE("batched products", "[matmul]") {
  Sketch sketch;
  const auto product = [&](const Shape& a, const Shape& b, Stored stored) {
    const Value left = matrix(sketch, float32, a);
    return matmul(left, matrix(sketch, float32, b, stored));
  };
  const Value shared = broadcast(matrix(sketch, float32, {20, 35}), {6, 20, 35}, {1, 2});
  const Values outputs = {product({501, 3, 3}, {501, 3, 3}, Stored::plain),
                          product({2, 3, 17, 9}, {2, 3, 9, 21}, Stored::transposed),
                          product({5, 1, 40}, {5, 40, 33}, Stored::plain),
                          product({3, 40, 520}, {3, 520, 37}, Stored::plain),
                          matmul(matrix(sketch, float32, {6, 11, 20}), shared)};
  CHECK(compiles_correctly(sketch.finish(outputs), vector_targets()));
}

TEST_CASE("products with producers and epilogues", "[matmul]") {
  for (const auto& [rows, depth, columns] : {Product{9, 11, 19}, Product{70, 600, 50}}) {
    CAPTURE(rows, depth, columns);
    Sketch sketch;
    const Value pixels = convert(sketch.input(uint8, {rows, depth}, {0, 255}), float32) / 255;
    const Value hidden = dense(sketch, pixels, columns);
    const Value wide = sketch.input(float32, {columns, 2 * depth});
    const Value strided = slice(wide, {{columns, depth}, {0, 1}, {1, 2}});
    const Value picked = gather(pixels, Values{sketch.input(int64, {rows}, {0, 8})});
    const Value other = matmul(picked, swap_last_axes(apply(Op::tanh, strided)));
    const Values outputs = {relu(hidden), apply(Op::tanh, hidden), swap_last_axes(other * hidden),
                            reduce(Op::add, other, {0}),
                            convert(dense(sketch, relu(hidden), 10), float64)};
    CHECK(compiles_correctly(sketch.finish(outputs), vector_targets()));
  }
}

TEST_CASE("one product compiled for any sizes", "[matmul]") {
  const auto example = [](Product sizes, Stored stored) {
    Sketch sketch(Shapes::symbolic);
    const Shape dims = {sketch.size(sizes.rows), sketch.size(sizes.depth),
                        sketch.size(sizes.columns)};
    const Value a = matrix(sketch, float32, {dims[0], dims[1]}, stored);
    return sketch.finish({matmul(a, matrix(sketch, float32, {dims[1], dims[2]}, stored)) + 1});
  };
  for (const Stored stored : {Stored::plain, Stored::transposed}) {
    std::vector<Compiled> variants;
    for (const Target& target : vector_targets())
      variants.emplace_back(example({}, stored).graph, target);
    for (const Product& sizes : std::vector<Product>{{0, 3, 3},
                                                     {3, 0, 3},
                                                     {3, 3, 0},
                                                     {1, 1, 1},
                                                     {1, 50, 70},
                                                     {70, 50, 1},
                                                     {13, 17, 19},
                                                     {31, 1030, 37},
                                                     {270, 20, 530}}) {
      CAPTURE(stored, sizes.rows, sizes.depth, sizes.columns);
      const auto [graph, inputs] = example(sizes, stored);
      const DataList expected = interpret(graph, inputs);
      for (const Compiled& compiled : variants) CHECK(matches(compiled(inputs), expected));
    }
  }
}

TEST_CASE("a deep product of whole numbers is exact", "[matmul]") {
  for (const auto& [rows, depth, columns] : {Product{3, 40'001, 2}, Product{25, 5'003, 33}}) {
    Sketch sketch;
    const Value a = matrix(sketch, float32, {rows, depth});
    const auto [graph, inputs] =
        with_whole_numbers(sketch.finish({matmul(a, matrix(sketch, float32, {depth, columns}))}));
    CHECK(matches(Compiled(graph)(inputs)[0], within(interpret(graph, inputs)[0], 0)));
  }
}

TEST_CASE("infinities and NaNs stay in their own row and column", "[matmul]") {
  Random random(0);
  Data a = random.data(float32, {29, 21});
  Data b = random.data(float32, {21, 37});
  a.values.back() = inf;
  a.values[21] = nan;
  b.values.back() = 0;
  b.values[3] = -inf;
  Sketch sketch;
  const Value left = sketch.input(a);
  CHECK(compiles_correctly(sketch.finish({matmul(left, sketch.input(b))}), vector_targets()));
}

}  // namespace
}  // namespace tests
