// The transforms as users call them: on trees, on any axis, and inside one another.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::none;

struct Affine {
  array w;
  array b;
};
JIT_TREE(Affine, w, b);

array predict(const Affine& p, const array& x) { return jit::matmul(x, p.w) + p.b; }

Affine small_affine() { return {make(float64, {2, 2}, {1, 2, 3, 4}), make(float64, {5, 6})}; }

/// The element of `x` at `position` along an axis.
array take(const array& x, int axis, int position) { return jit::moveaxis(x, axis, 0)[position]; }

/// The derivative of `f` at `x` in a direction, by a difference of the fourth order.
array slope(const Unary& f, const array& x, const array& direction) {
  constexpr double h = 1e-3;
  const auto rise = [&](double step) { return f(x + step * direction) - f(x - step * direction); };
  return (8 * rise(h) - rise(2 * h)) / (12 * h);
}

array numeric_jacobian(const Unary& f, const array& x) {
  const array basis = jit::eye(x.size());
  Arrays columns;
  for (int i = 0; i < x.size(); ++i) columns.push_back(slope(f, x, basis[i].reshape(x.shape())));
  jit::shape sizes = columns[0].shape();
  for (const std::int64_t size : x.shape()) sizes.push_back(size);
  return jit::stack(columns, -1).reshape(sizes);
}

TEST_CASE("grad takes the arguments that it is told to", "[transforms]") {
  const auto f = [](const array& a, int power, const array& b) {
    return jit::sum(jit::pow(a, power) * b);
  };
  const array a = make(float32, {1, 2});
  const array b = make(float64, {}, {10});
  CHECK(holds(jit::grad(f)(a, 3, b), float32, {2}, {30, 120}));
  CHECK(holds(jit::grad<2>(f)(a, 3, b), float64, {}, {9}));
  const auto [value, gradients] = jit::value_and_grad<2, 0>(f)(a, 2, b);
  CHECK(holds(value, float64, {}, {50}));
  CHECK(holds(std::get<0>(gradients), float64, {}, {5}));
  CHECK(holds(std::get<1>(gradients), float32, {2}, {20, 40}));
}

TEST_CASE("a gradient is shaped like its tree", "[transforms]") {
  const auto loss = [](const Affine& p, const array& x) { return jit::sum(jit::matmul(x, p.w)); };
  const array x = make(float64, {7, 9});
  for (const Affine& gradient :
       {jit::grad(loss)(small_affine(), x), jit::function(jit::grad(loss))(small_affine(), x)}) {
    CHECK(holds(gradient.w, float64, {2, 2}, {7, 7, 9, 9}));
    CHECK(holds(gradient.b, float64, {2}, {0, 0}));
  }
}

TEST_CASE("jvp and vjp take and give trees", "[transforms]") {
  const Affine p = small_affine();
  const array x = make(float64, {1, -1});
  const auto [y, dy] = jit::jvp(predict, std::tuple(p, x), std::tuple(p, make(float64, {1, 0})));
  CHECK(holds(y, float64, {2}, {3, 4}));
  CHECK(holds(dy, float64, {2}, {4, 6}));

  const auto [value, pull] = jit::vjp(predict, p, x);
  CHECK(same(value, y));
  for (const Number scale : {1, 2}) {
    const auto [dp, dx] = pull(make(float64, {scale, 10}));
    CHECK(holds(dp.w, float64, {2, 2}, {scale, 10, -scale, -10}));
    CHECK(holds(dp.b, float64, {2}, {scale, 10}));
    CHECK(holds(dx, float64, {2}, {scale + 20, (3 * scale) + 40}));
  }
}

TEST_CASE("a Jacobian has the output's axes and then the input's", "[transforms]") {
  const array x = make(float64, {7, 9});
  const Affine of_tree = jit::jacrev(predict)(small_affine(), x);
  CHECK(near(of_tree.w, make(float64, {2, 2, 2}, {7, 0, 9, 0, 0, 7, 0, 9})));
  CHECK(near(of_tree.b, jit::eye(2)));
  CHECK(near(jit::jacrev<1>(predict)(small_affine(), x), small_affine().w.T()));

  const auto swap = [](const Affine& p) { return Affine{3 * p.b, p.w.sum()}; };
  const auto blocks = jit::function(jit::jacrev(swap))(small_affine());
  CHECK(near(blocks.of(&Affine::w).b, 3 * jit::eye(2)));
  CHECK(near(blocks.of(&Affine::w).w, jit::zeros({2, 2, 2})));
  CHECK(near(blocks.of(&Affine::b).w, jit::ones({2, 2})));
}

TEST_CASE("stop_gradient and integers pass no derivative", "[transforms]") {
  const auto f = [](const array& x) { return x * jit::stop_gradient(x) + x.astype(int32); };
  CHECK(always_gives(jit::grad(f), jit::asarray(3.0), jit::asarray(3.0)));
  CHECK(holds(jit::grad(jit::grad(f))(3.0), float64, {}, {0}));
}

TEST_CASE("an inner derivative does not confuse an outer one's perturbation", "[transforms]") {
  const auto outer = [](const array& x) {
    return x * jit::grad([&](const array& y) { return x * y * y + x; })(x);
  };
  CHECK(always_gives(jit::grad(outer), jit::asarray(2.0), jit::asarray(24.0)));
}

TEST_CASE("composite functions match finite differences to second order", "[transforms]") {
  const array x = sample(float64, {2, 3});
  const std::vector<std::pair<std::string, Unary>> functions = {
      {"softmax", [](const array& a) { return jit::softmax(a); }},
      {"log_softmax", [](const array& a) { return jit::log_softmax(a, 0); }},
      {"logsumexp", [](const array& a) { return jit::logsumexp(a); }},
      {"statistics", [](const array& a) { return a.mean(0) * a.var(0) + a.std(); }},
      {"clip", [](const array& a) { return jit::square(jit::clip(a, -1, 1)); }},
      {"power",
       [](const array& a) { return jit::pow(a, 3) + jit::pow(a + 3, -0.5) + jit::pow(2, a); }},
      {"broadcast", [](const array& a) { return a(jit::slice(), jit::newaxis) / (3 + a); }},
      {"matmul", [](const array& a) { return jit::matmul(jit::matmul(a.T(), a), a[0]); }},
      {"index",
       [](const array& a) { return jit::square(a(jit::slice(), jit::asarray({2, -1, 0}))); }},
      {"stack", [](const array& a) { return jit::stack({a[0] * a[1], a.prod(0), a.max(0)}, 1); }},
  };
  for (const auto& [name, f] : functions) {
    CAPTURE(name);
    const Unary jacobian = jit::function(jit::jacrev(f));
    CHECK(near(jacobian(x), numeric_jacobian(f, x), 1e-8));
    CHECK(near(jit::jacrev(jacobian)(x), numeric_jacobian(jacobian, x), 1e-8));
    const array direction = sample(float64, {2, 3}, 1);
    CHECK(near(jit::jvp(f, std::tuple(x), std::tuple(direction)).second, slope(f, x, direction),
               1e-8));
  }
}

TEST_CASE("vmap matches a loop on every axis", "[transforms]") {
  const auto f = [](const array& x, const array& i) {
    return x(jit::slice(), i) * x.max(1, jit::keepdims) + x.argmin();
  };
  const array xs = sample(int32, {5, 2, 4}, 0, -99, 99);
  const array is = sample(int64, {5, 3}, 1, -4, 3);
  int output_axis = 0;
  for (const std::optional<int> x_axis : {std::optional<int>(), {0}, {1}, {-1}}) {
    for (const std::optional<int> i_axis : {std::optional<int>(), {0}, {1}}) {
      if (!x_axis && !i_axis) continue;
      output_axis = (output_axis + 1) % 3;
      CAPTURE(x_axis.value_or(9), i_axis.value_or(9), output_axis);
      const array x = x_axis ? jit::moveaxis(xs, 0, *x_axis) : xs[0];
      const array i = i_axis ? jit::moveaxis(is, 0, *i_axis) : is[0];
      Arrays rows;
      for (int k = 0; k < 5; ++k)
        rows.push_back(f(x_axis ? take(x, *x_axis, k) : x, i_axis ? take(i, *i_axis, k) : i));
      CHECK(always_gives(Binary(jit::vmap(f, {x_axis, i_axis}, output_axis)), x, i,
                         jit::stack(rows, output_axis)));
    }
  }
}

TEST_CASE("vmap takes trees and captures and repeats what is not mapped", "[transforms]") {
  const array offset = make(float64, {100, 200});
  const auto f = [&](const Affine& p, const array& x, int k) {
    return Affine{predict(p, x) * k + offset, p.b};
  };
  const Affine result = jit::vmap(f, {none, 0, none})(small_affine(), jit::eye(2), 2);
  CHECK(holds(result.w, float64, {2, 2}, {112, 216, 116, 220}));
  CHECK(holds(result.b, float64, {2, 2}, {5, 6, 5, 6}));
  CHECK(jit::vmap(predict, {none, 0})(small_affine(), jit::zeros({0, 2})).shape() ==
        jit::shape{0, 2});

  const auto outer_product = [](const array& a, const array& b) {
    return jit::vmap(
        [&](const array& x) { return jit::vmap([&](const array& y) { return x * y; })(b); })(a);
  };
  CHECK(always_gives(outer_product, make(int32, {1, 2}), make(int32, {3, 4, 5}),
                     make(int32, {2, 3}, {3, 4, 5, 6, 8, 10})));
}

TEST_CASE("per-example gradients are those of a loop", "[transforms]") {
  const auto loss = [](const Affine& p, const array& x, const array& label) {
    return -jit::log_softmax(predict(p, x))[label];
  };
  const Affine p{sample(float64, {19, 10}, 1), sample(float64, {10}, 2)};
  const array xs = sample(float64, {7, 19}, 3);
  const array labels = sample(int32, {7}, 4, 0, 9);
  const Affine all = jit::function(jit::vmap(jit::grad(loss), {none, 0, 0}))(p, xs, labels);
  for (int i = 0; i < 7; ++i) {
    const array error = jit::softmax(predict(p, xs[i])) - (jit::arange(10) == labels[i]);
    CHECK(near(all.b[i], error));
    CHECK(near(all.w[i], xs[i](jit::slice(), jit::newaxis) * error));
  }
}

/// A transform as a map from functions to functions, beside a plain way to get the same. Each keeps
/// a function one from vectors to vectors, so that they can be stacked in any order.
struct Layering {
  std::string name;
  Unary (*transformed)(const Unary& f);
  Unary (*plain)(const Unary& f);
};

array weights() { return make(float64, {0.5, -1}); }

std::vector<Layering> layerings() {
  const auto weighted_rows = [](const Unary& f) -> Unary {
    return [f](const array& x) { return jit::matmul(weights(), numeric_jacobian(f, x)); };
  };
  return {
      {"function", [](const Unary& f) -> Unary { return jit::function(f); },
       [](const Unary& f) { return f; }},
      {"grad",
       [](const Unary& f) -> Unary {
         return jit::grad([f](const array& x) { return jit::sum(f(x) * weights()); });
       },
       weighted_rows},
      {"vjp",
       [](const Unary& f) -> Unary {
         return [f](const array& x) { return std::get<0>(jit::vjp(f, x).second(weights())); };
       },
       weighted_rows},
      {"jacrev",
       [](const Unary& f) -> Unary {
         return [f](const array& x) { return jit::matmul(weights(), jit::jacrev(f)(x)); };
       },
       weighted_rows},
      {"jvp",
       [](const Unary& f) -> Unary {
         return [f](const array& x) { return jit::jvp(f, std::tuple(x), std::tuple(x)).second; };
       },
       [](const Unary& f) -> Unary { return [f](const array& x) { return slope(f, x, x); }; }},
      {"vmap",
       [](const Unary& f) -> Unary {
         return [f](const array& x) { return jit::vmap(f, {1})(jit::stack({x, x * x}, 1)).sum(0); };
       },
       [](const Unary& f) -> Unary { return [f](const array& x) { return f(x) + f(x * x); }; }},
  };
}

// Each stack's outermost transform is held against the plain way, applied to the stack below it.
// That one has been checked already, so differences are never nested and stay accurate.
void check_stacks(const Unary& below, const std::string& name, int depth) {
  const array x = make(float64, {0.3, -0.7});
  const Unary quick = jit::function(below);
  for (const Layering& layering : layerings()) {
    const std::string stack = layering.name + " of " + name;
    CAPTURE(stack);
    const Unary f = layering.transformed(below);
    CHECK(near(f(x), layering.plain(quick)(x), 1e-7));
    if (depth > 1) check_stacks(f, stack, depth - 1);
  }
}

TEST_CASE("transforms nest in every order", "[transforms]") {
  const array w = make(float64, {2, 2}, {0.5, -0.25, 0.75, 1});
  check_stacks([&](const array& x) { return jit::tanh(jit::matmul(w, x)) * x[0]; }, "f", 3);
}

}  // namespace
}  // namespace tests
