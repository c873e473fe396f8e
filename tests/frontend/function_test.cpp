// `jit::function`, its cache, and the trees that it takes and returns.
#include <atomic>
#include <latch>
#include <thread>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace other_library {

struct Point {
  jit::array x;
  jit::array y;
};

}  // namespace other_library

JIT_TREE(other_library::Point, x, y);

namespace tests {
namespace {

struct Layer {
  array w;
  std::optional<array> b;
  int repeats = 1;
};
JIT_TREE(Layer, w, b, repeats);

struct Model {
  std::vector<Layer> layers;
  std::map<std::string, array> extras;
};
JIT_TREE(Model, layers, extras);

Model small_model() {
  return {
      {{make(float32, {1, 2}), make(float32, {3, 4}), 2}, {make(float32, {5, 6}), jit::none, 1}},
      {{"shift", make(float32, {}, {7})}}};
}

array twice(const array& x) { return x + x; }

/// What the compiler has done since this was made.
class Work {
 public:
  [[nodiscard]] std::int64_t traces() const { return jit::counters().traces - start_.traces; }
  [[nodiscard]] std::int64_t compilations() const {
    return executables_made() - executables_made(start_);
  }

 private:
  jit::counter_values start_ = jit::counters();
};

TEST_CASE("a function is traced and compiled once for each dtype and shape", "[function]") {
  const jit::function f(twice);
  const Work work;
  CHECK(holds(f(make(int8, {1, 100})), int8, {2}, {2, -56}));
  CHECK(holds(f(make(int8, {3, 4})), int8, {2}, {6, 8}));
  CHECK(work.traces() == 1);
  CHECK(holds(f(make(uint16, {1, 100})), uint16, {2}, {2, 200}));
  CHECK(holds(f(make(int8, {1, 2}, {1, 2})), int8, {1, 2}, {2, 4}));
  CHECK(holds(f(make(int8, {2, 1}, {1, 2})), int8, {2, 1}, {2, 4}));
  CHECK(holds(jit::function(f)(make(int8, {5, 6})), int8, {2}, {10, 12}));
  CHECK(work.traces() == 4);
  CHECK(work.compilations() == 4);
}

TEST_CASE("a number passed for an array is traced and weak", "[function]") {
  const jit::function scale([](const array& x, const array& factor) { return x * factor; });
  const array x = make(float32, {1, 2});
  const Work work;
  CHECK(holds(scale(x, 0.5), float32, {2}, {0.5, 1}));
  CHECK(holds(scale(x, -0.0), float32, {2}, {-0.0, -0.0}));
  CHECK(work.traces() == 1);
  CHECK(holds(scale(x, jit::asarray(0.5)), float64, {2}, {0.5, 1}));
  CHECK(holds(scale(2.0, 3) * x, float32, {2}, {6, 12}));
}

TEST_CASE("any other argument is part of the key", "[function]") {
  const jit::function f(
      [](const array& x, double factor, const std::string& mode, const jit::shape& sizes) {
        return (mode == "negate" ? -x : x).reshape(sizes) * factor;
      });
  const array x = make(float32, {1, 2});
  const Work work;
  for (int round = 0; round < 2; ++round) {
    CHECK(holds(f(x, 0.0, "keep", {2}), float32, {2}, {0, 0}));
    CHECK(holds(f(x, -0.0, "keep", {2}), float32, {2}, {-0.0, -0.0}));
    CHECK(holds(f(x, nan, "keep", {2}), float32, {2}, {nan, nan}));
    CHECK(holds(f(x, 0.0, "negate", {2}), float32, {2}, {-0.0, -0.0}));
    CHECK(holds(f(x, 0.0, "keep", {2, 1}), float32, {2, 1}, {0, 0}));
    CHECK(work.traces() == 5);
  }
}

TEST_CASE("a captured array is a constant as of tracing", "[function]") {
  array offset = make(int32, {1, 2});
  const jit::function f([&](const array& x) { return x + offset; });
  CHECK(holds(f(make(int32, {10, 10})), int32, {2}, {11, 12}));
  offset += 100;
  CHECK(holds(f(make(int32, {20, 20})), int32, {2}, {21, 22}));
}

TEST_CASE("results may be arguments or constants or repeats or static values", "[function]") {
  const array constant = make(int32, {7, 8});
  const jit::function f([&](const array& x) {
    const array y = -x;
    return std::tuple(x.reshape(2, 1), constant, y, y.reshape(1, 2), x.ndim());
  });
  f(make(int32, {0, 0}));
  const auto [same_x, same_constant, y, y_again, rank] = f(make(int32, {1, 2}));
  CHECK(holds(same_x, int32, {2, 1}, {1, 2}));
  CHECK(holds(same_constant, int32, {2}, {7, 8}));
  CHECK(holds(y, int32, {2}, {-1, -2}));
  CHECK(holds(y_again, int32, {1, 2}, {-1, -2}));
  CHECK(rank == 1);
}

TEST_CASE("generic lambdas and functions assigned later", "[function]") {
  const jit::function add([](const auto& a, const auto& b) { return a + b; });
  const array x = make(int32, {1, 2});
  CHECK(holds(add(x, x), int32, {2}, {2, 4}));
  CHECK(holds(add(x, 1), int32, {2}, {2, 3}));
  CHECK(holds(add(x, true), int32, {2}, {2, 3}));
  CHECK(holds(add(0.5, x), float64, {2}, {1.5, 2.5}));

  jit::function<array(const array&, int)> power;
  CHECK_FALSE(static_cast<bool>(power));
  power = [&](const array& a, int n) { return n == 1 ? a : a * power(a, n - 1); };
  CHECK(holds(power(x, 5), int32, {2}, {1, 32}));
}

TEST_CASE("a function called while tracing is inlined", "[function]") {
  const jit::function inner(twice);
  const jit::function outer([&](const array& x) { return inner(inner(x) + 1); });
  const Work work;
  CHECK(holds(outer(make(int32, {1, 2})), int32, {2}, {6, 10}));
  CHECK(work.traces() == 2);
  CHECK(work.compilations() == 1);
}

TEST_CASE("a function may capture a value of the trace that calls it", "[function]") {
  array captured;
  const jit::function inner([&](const array& x) { return x * captured; });
  const auto outer = [&](const array& x) {
    captured = x + 1;
    const array first = inner(x);
    captured = x + 2;
    return first + inner(x);
  };
  CHECK(holds(jit::function(outer)(make(int32, {1, 2})), int32, {2}, {5, 14}));
  CHECK(holds(jit::function(outer)(make(int32, {3, 0})), int32, {2}, {27, 0}));
}

TEST_CASE("threads that race on one signature share one trace and one compilation",
          "[function][threads]") {
  constexpr int thread_count = 16;
  constexpr int length = 200'000;
  const jit::function f([](const array& x, const array& i) { return jit::sum(x * i); });
  const array ones = jit::ones({length}, int64);
  const Work work;
  std::latch start(thread_count);
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads(thread_count);
    for (int i = 0; i < thread_count; ++i) {
      threads[i] = std::jthread([&, i] {
        start.arrive_and_wait();
        for (int call = 0; call < 50; ++call) right += f(ones, i).item<int>() == i * length ? 1 : 0;
      });
    }
  }
  CHECK(right == 50 * thread_count);
  CHECK(work.traces() == 1);
  CHECK(work.compilations() == 1);
}

TEST_CASE("one thread's trace does not catch another's eager work", "[function][threads]") {
  int elsewhere = 0;
  const jit::function f([&](const array& x) {
    std::jthread([&] { elsewhere = jit::arange(4).sum().item<int>(); }).join();
    return x + elsewhere;
  });
  CHECK(holds(f(make(int32, {1, 2})), int32, {2}, {7, 8}));
}

TEST_CASE("eager ops compile nothing more for new sizes and scalars", "[function][cpu]") {
  const auto exercise = [](int rows, int columns) {
    const array x = jit::full({rows, columns}, 0.25 * rows, float32);
    const array y = jit::softmax(jit::exp(x * columns) + x[0]) / (rows + 0.5);
    const array z =
        jit::concatenate({jit::matmul(y.T(), x), x(jit::slice(jit::none, jit::none, -1))});
    return z(jit::arange(rows)).argmax(1).sum() + z.mean(0).max() +
           jit::random::normal(jit::random::key(rows), {columns}).var();
  };
  exercise(3, 4);
  const Work work;
  for (int size = 2; size < 300; size += 7) exercise(size, 302 - size);
  CHECK(work.compilations() == 0);
}

TEST_CASE("an eager transform is found again by its structure", "[function]") {
  const auto slope_at = [](double x, double scale) {
    const array weights = make(float64, {scale, 1});
    return jit::grad([&](const array& a) { return jit::sum(weights * a * a) * scale; })(x)
        .item<double>();
  };
  CHECK(slope_at(1, 2) == 12);
  const Work work;
  CHECK(slope_at(5, 3) == 120);
  CHECK(work.compilations() == 0);
}

TEST_CASE("with JIT_DISABLE a function runs eagerly", "[.][disabled]") {
  int calls = 0;
  const jit::function f([&](const array& x) {
    ++calls;
    return x.sum().item<int>() > 0 ? x : -x;
  });
  CHECK(holds(f(make(int32, {1, 2})), int32, {2}, {1, 2}));
  CHECK(holds(f(make(int32, {1, -2})), int32, {2}, {-1, 2}));
  CHECK(calls == 2);
}

TEST_CASE("trees go in and out of functions", "[trees]") {
  const jit::function run([](const Model& model, const std::pair<array, int>& start) {
    array x = start.first * start.second;
    for (const Layer& layer : model.layers) {
      for (int i = 0; i < layer.repeats; ++i) x = x * layer.w + layer.b.value_or(0);
    }
    return other_library::Point{x, x + model.extras.begin()->second};
  });
  Model model = small_model();
  const std::pair start(make(float32, {1, 1}), 1);
  const Work work;
  CHECK(holds(run(model, start).x, float32, {2}, {35, 96}));
  CHECK(holds(run(model, start).y, float32, {2}, {42, 103}));
  CHECK(work.traces() == 1);

  // Each change leaves the leaves as they were.
  model.layers[0].repeats = 1;
  CHECK(holds(run(model, start).x, float32, {2}, {20, 36}));
  std::swap(model.layers[0].b, model.layers[1].b);
  CHECK(holds(run(model, start).x, float32, {2}, {8, 16}));
  model.extras = {{"renamed", model.extras.at("shift")}};
  run(model, start);
  CHECK(work.traces() == 4);
}

TEST_CASE("tree_map keeps structure and static values", "[trees]") {
  const Model model = small_model();
  const Model doubled = jit::tree_map(twice, model);
  const Model sum =
      jit::tree_map([](const array& a, const array& b) { return a + 10 * b; }, model, doubled);
  CHECK(sum.layers[0].repeats == 2);
  CHECK_FALSE(sum.layers[1].b.has_value());
  Arrays flat;
  for (const array& leaf : jit::leaves(sum)) flat.push_back(leaf.ravel());
  CHECK(holds(jit::concatenate(flat), float32, {7}, {21, 42, 63, 84, 105, 126, 147}));
  CHECK(holds(model.layers[0].w, float32, {2}, {1, 2}));
}

TEST_CASE("a tree goes to and from a map named by path", "[trees]") {
  std::map<std::string, array> named = jit::to_map(small_model());
  Texts paths;
  for (const auto& [path, leaf] : named) paths.push_back(path);
  CHECK(paths == Texts{"extras.shift", "layers.0.b.value", "layers.0.w", "layers.1.w"});
  named.at("layers.1.w") *= 2;
  const Model restored = jit::from_map(small_model(), named);
  CHECK(holds(restored.layers[0].w, float32, {2}, {1, 2}));
  CHECK(holds(restored.layers[1].w, float32, {2}, {10, 12}));
}

TEST_CASE("joining large arrays of unequal short rows has few variants", "[function]") {
  Arrays columns;
  for (const int width : {1, 2, 3, 4}) columns.push_back(jit::ones({40'000, width}));
  const std::int64_t before = executables_made();
  for (int i = 0; i < 64; ++i) {
    static_cast<void>(jit::concatenate({columns[i % 4], columns[i / 4 % 4], columns[i / 16]}, 1));
  }
  CHECK(executables_made() - before <= 5);
}

TEST_CASE("a function takes a move-only lambda and a slice as a static value", "[function]") {
  const jit::function f([factor = std::make_unique<int>(2)](
                            const array& x, const jit::slice& part) { return x(part) * *factor; });
  CHECK(holds(f(jit::arange(3), jit::slice(1)), int64, {1}, {0}));
  CHECK(holds(f(jit::arange(3), jit::slice(1, 3)), int64, {2}, {2, 4}));
}

TEST_CASE("arrays cannot hide in a static value", "[trees]") {
  struct Comparable {
    array x;
    bool operator==(const Comparable&) const = default;
  };
  const jit::function f([](const Comparable& hidden) { return hidden.x * 2; });
  CHECK(throws<jit::trace_error>([&] { f({jit::asarray(1)}); }, {"JIT_TREE"}));
}

}  // namespace
}  // namespace tests
