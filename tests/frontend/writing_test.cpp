// Writing through an index: its meaning, where it happens in place, and C++'s traps.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::asarray;
using jit::ellipsis;
using jit::none;
using jit::slice;

using Write = std::function<void(array&)>;

Unary returning(const Write& write) {
  return [=](array x) {
    write(x);
    return x;
  };
}

/// Whether a write leaves these values in `arange(6)` as two rows.
Verdict leaves(const Write& write, const Numbers& values) {
  return always_gives(returning(write), jit::arange(6, int32).reshape(2, 3),
                      make(int32, {2, 3}, values));
}

TEST_CASE("every form of index can be assigned to", "[writing]") {
  CHECK(leaves([](array& x) { x(1, -1) = 17; }, {0, 1, 2, 3, 4, 17}));
  CHECK(leaves([](array& x) { x[0] = asarray({7, 8, 9}); }, {7, 8, 9, 3, 4, 5}));
  CHECK(leaves([](array& x) { x(ellipsis, slice(none, none, -2)) = asarray({8, 9}); },
               {9, 1, 8, 9, 4, 8}));
  CHECK(leaves([](array& x) { x(slice(), jit::newaxis, 1) = asarray({{8}, {9}}); },
               {0, 8, 2, 3, 9, 5}));
  CHECK(leaves([](array& x) { x(asarray({1, 0}), asarray({0, 2})) = asarray({8, 9}); },
               {0, 1, 9, 8, 4, 5}));
  CHECK(leaves([](array& x) { x(slice(1, 2), asarray({2, 0})) = 9; }, {0, 1, 2, 9, 4, 9}));
  CHECK(leaves([](array& x) { x(x % 2 == 1) = -1; }, {0, -1, 2, -1, 4, -1}));
  CHECK(leaves([](array& x) { x(x(slice(), 0) > 0) = asarray({7, 8, 9}); }, {0, 1, 2, 7, 8, 9}));
  CHECK(leaves([](array& x) { x(slice(), asarray({true, false, true})) = asarray({8, 9}); },
               {8, 1, 9, 8, 4, 9}));
  CHECK(leaves([](array& x) { x(1, x(0) > 0) = asarray({9}); }, {0, 1, 2, 3, 9, 9}));
  CHECK(leaves([](array& x) { x(x(0, 1), none, x(0) > 1) += 10; }, {0, 1, 2, 3, 4, 15}));
  CHECK(leaves([](array& x) { x(x(slice(), 0) > 0, slice(2)) = asarray({8, 9}); },
               {0, 1, 2, 8, 9, 5}));
  CHECK(leaves([](array& x) { x(0) = 2.9; }, {2, 2, 2, 3, 4, 5}));
}

TEST_CASE("compound operators write back once", "[writing]") {
  CHECK(leaves([](array& x) { x(slice(0, 1)) += 12; }, {12, 13, 14, 3, 4, 5}));
  CHECK(leaves([](array& x) { x(1) -= x(0); }, {0, 1, 2, 3, 3, 3}));
  CHECK(leaves([](array& x) { x(x > 3) *= 10; }, {0, 1, 2, 3, 40, 50}));
  CHECK(leaves([](array& x) { x(1, 2) /= 2; }, {0, 1, 2, 3, 4, 2}));
  CHECK(leaves([](array& x) { x(asarray({1, 1})) <<= 1; }, {0, 1, 2, 6, 8, 10}));
  array x = jit::arange(3);
  CHECK(throws_here<jit::dtype_error>([&] { x(slice(2)) += 0.5; }, {"+=", "float64", "int64"}));
}

TEST_CASE("at takes in every duplicate, and set keeps the last", "[writing]") {
  const array x = make(float32, {1, 2, 3});
  const array u = make(float32, {5, -1, 4});
  const auto at = [](const array& a) { return a.at(asarray({2, 0, 2})); };
  CHECK(always_gives([&](const array& a, const array& b) { return at(a).set(b); }, x, u,
                     make(float32, {-1, 2, 4})));
  CHECK(always_gives([&](const array& a, const array& b) { return at(a).add(b); }, x, u,
                     make(float32, {0, 2, 12})));
  CHECK(same(at(x).subtract(u), make(float32, {2, 2, -6})));
  CHECK(same(at(x).multiply(u), make(float32, {-1, 2, 60})));
  CHECK(same(at(x).min(u), make(float32, {-1, 2, 3})));
  CHECK(same(at(x).max(u), make(float32, {1, 2, 5})));
  CHECK(same(x.at(slice(1, 3)).multiply(2), make(float32, {1, 4, 6})));
  CHECK(same(at(x > 2).add(u < 0), make(bool_, {1, 0, 1})));
  CHECK(same(at(x * std::complex(0.F, 1.F)).add(u), make(complex64, {3}, {-1, 1, 0, 2, 9, 3})));
  CHECK(always_gives(
      [&](const array& a, const array& b) { return at(a).multiply(b * std::complex(0.F, 1.F)); },
      x.astype(complex64), u, make(complex64, {3}, {-0.0, -1, 2, 0, -60, 0}), 1e-7));
  CHECK(holds(make(float16, {-60000}).at(0).add(asarray(70000.F)), float16, {1}, {10000}));
  CHECK(holds(make(int8, {100}).at(0).min(asarray(300)), int8, {1}, {100}));
  CHECK(same(x, make(float32, {1, 2, 3})));
}

TEST_CASE("writes have derivatives and batch", "[writing]") {
  const auto f = [](array x, const array& i) {
    x(i) = x(0) * x(1);
    x(x > 10) *= 2;
    return jit::sum(x * asarray({1, 10, 100}));
  };
  const array x = make(float64, {3, 5, 7});
  CHECK(holds(jit::grad(f)(x, asarray(2)), float64, {3}, {1001, 610, 0}));
  CHECK(holds(jit::vmap(jit::grad(f), {none, 0})(x, asarray({2, 0})), float64, {2, 3},
              {1001, 610, 0, 10, 16, 100}));
}

TEST_CASE("a write to an unshared array stays in its memory", "[writing]") {
  const std::vector<Write> writes = {
      [](array& x) { x(1, 2) = 17; },
      [](array& x) { x(1, 2) += x(0, 0); },
      [](array& x) { x(0) = x(1); },
      [](array& x) { x(0) -= x(1); },
      [](array& x) { x(slice(), 3) = 1; },
      [](array& x) { x(asarray({0, 2}), slice(1, 4)) *= 2; },
      [](array& x) { x(asarray({true, false, false, true})) = 5; },
      [](array& x) { x = std::move(x).at(asarray({1, 1})).add(1); },
      [](array& x) { x = jit::dynamic_update_slice(std::move(x), jit::ones({2, 2}), {1, 1}); },
      [](array& x) {
        const array held = x(0, 0);
        x(0, 0) = x(1, 1);
        x(1, 1) = held;
      }};
  for (std::size_t i = 0; i < writes.size(); ++i) {
    CAPTURE(i);
    array x = jit::arange(32, float32).reshape(4, 8);
    const array original = jit::arange(32, float32).reshape(4, 8);
    const array expected = returning(writes[i])(original);
    CHECK(same(original, x));
    const void* memory = address_of(x);
    writes[i](x);
    CHECK(address_of(x) == memory);
    CHECK(same(x, expected));
  }
}

TEST_CASE("traced writes copy the array once", "[writing]") {
  const jit::function recurrence([](array x) {
    for (int i = 2; i < 20; ++i) x(i) = x(i - 1) + x(i - 2);
    x(asarray({0, 1})) = x(slice(18, 20));
    return x;
  });
  const array x = jit::ones({100'000});
  CHECK(holds(recurrence(x)(slice(3)), float64, {3}, {4181, 6765, 2}));
  CHECK(recurrence.lower(x).workspace_bytes() < 1000);
  CHECK(same(x, jit::ones({100'000})));
}

TEST_CASE("a function writes into an argument only if it was moved in", "[writing]") {
  const jit::function mark([](const array& i, std::pair<array, array> state, const array& other) {
    state.first(i) += other(0) + 1;
    return state;
  });
  const array zeros = jit::zeros({100'000}, float32);
  std::pair state(jit::copy(zeros), zeros);
  const void* memory = address_of(state.first);
  for (int i = 0; i < 3; ++i) state = mark(i, std::move(state), zeros);
  CHECK(address_of(state.first) == memory);
  CHECK(holds(mark(0, state, zeros).first(slice(4)), float32, {4}, {2, 1, 1, 0}));
  CHECK(holds(state.first(slice(4)), float32, {4}, {1, 1, 1, 0}));

  CHECK(float(mark(0, {zeros, zeros}, zeros).first(0)) == 1);
  CHECK(float(zeros(0)) == 0);
}

TEST_CASE("an argument that is still in use is not taken for a moved one", "[writing]") {
  const jit::function shift([](array x, const array& y) {
    x(slice(1, none)) = y(slice(none, -1));
    return x;
  });
  array x = jit::arange(100);
  // NOLINTNEXTLINE(bugprone-use-after-move): the move is a cast, and both arguments are `x`
  CHECK(same(shift(std::move(x), x), jit::maximum(jit::arange(-1, 99), 0)));

  array y = jit::arange(3);
  const jit::function generic([](auto both) { return std::get<0>(both).at(0).set(9); });
  CHECK(holds(generic(std::tuple(y, 1)), int64, {3}, {9, 1, 2}));
  CHECK(holds(y, int64, {3}, {0, 1, 2}));
}

TEST_CASE("a traced value survives a later write", "[writing]") {
  const auto f = [](const array& x) {
    array y = jit::cumsum(x);
    const array before = y;
    y(0) = 9;
    const array middle = y;
    y(1) = 8;
    return jit::concatenate({y, middle, before});
  };
  CHECK(always_gives(f, make(int64, {1, 2}), make(int64, {9, 8, 9, 3, 1, 3})));
}

TEST_CASE("no write shows through another array", "[writing]") {
  std::vector<float> data{1, 2, 3, 4};
  const array whole = asarray(data);
  for (array x :
       {whole, whole.reshape(2, 2), whole(slice(1, 3)), jit::borrow(std::span(data), {4})})
    x(0) = 9;
  array borrowed = jit::borrow(std::span(data), {4});
  borrowed(0) = 9;
  CHECK(holds(whole, float32, {4}, {1, 2, 3, 4}));
  CHECK(data[0] == 1);

  array x = asarray(data);
  const array tail = x(slice(2, none));
  const jit::function captured([&] { return x + 0; });
  captured();
  x(3) = 0;
  CHECK(holds(tail, float32, {2}, {3, 4}));
  CHECK(same(captured(), whole));

  array order = asarray({1, 2, 0});
  order(order) = asarray({0, 1, 2});
  CHECK(holds(order, int64, {3}, {2, 0, 1}));
}

TEST_CASE("a computed result does not depend on borrowed memory", "[writing]") {
  std::vector<std::int64_t> data{1, 2};
  const array borrowed = jit::borrow(data);
  const jit::function assign([](array x, const array& values) {
    x(slice()) = values * 1;
    return x;
  });
  const Arrays results{assign(jit::arange(2), borrowed), jit::floor(borrowed)};
  data[0] = 9;
  for (const array& result : results) CHECK(holds(result, int64, {2}, {1, 2}));
}

TEST_CASE("a write that throws changes nothing", "[writing][cpu]") {
  array x = jit::zeros({3}, uint8);
  CHECK(throws_here<jit::index_error>([&] { x(3) = 1; }, {"index 3", "size 3"}));
  CHECK(throws_here<jit::index_error>([&] { x(asarray({0, 3})) = 1; }, {"index 3", "size 3"}));
  CHECK(throws_here<jit::index_error>([&] { return x.at(asarray({0, -4})).add(1); }, {"index -4"}));
  CHECK(throws_here<jit::shape_error>([&] { x(slice()) = asarray({1, 2}); }, {"(2,)", "(3,)"}));
  CHECK(throws_here<jit::dtype_error>([&] { x(0) = 300; }, {"300", "uint8"}));
  CHECK(throws_here<jit::dtype_error>([&] { x(slice()) = nan; }, {"nan", "uint8"}));
  CHECK(throws_here<jit::dtype_error>([&] { return x.at(0).add(0.5); }, {"float64", "uint8"}));
  const jit::function compiled([](const array& a, const array& i) { return a.at(i).set(1); });
  CHECK(throws<jit::index_error>([&] { compiled(x, 3); }, {"index 3", "size 3"}));
  const jit::function assign([](const array& a, const array& v) { return a.at(0).set(v); });
  CHECK(holds(assign(x, 255.9), uint8, {3}, {255, 0, 0}));
  CHECK(throws<jit::dtype_error>([&] { assign(x, 256.0); }, {"does not fit in uint8"}));
  CHECK(throws<jit::dtype_error>([&] { assign(x, std::complex(1.0, 2.0)); }, {"complex", "uint8"}));
  CHECK(throws<jit::index_error>(
      [] { return jit::zeros({2, 3}).at(asarray({5}), slice(0)).add(1); }, {"index 5"}));
  CHECK(holds(x, uint8, {3}, {0, 0, 0}));
}

TEST_CASE("a selection that outlives its statement is a plain value", "[writing]") {
  array x = jit::zeros({2, 2}, int32);
  auto row = x(0);
  row += 1;
  row(0) = 5;
  auto copy = row;
  copy = 7;
  auto moved = std::move(copy);
  moved *= 2;
  std::vector rows{x(0), x(1)};
  rows[0] = x(1) + 3;
  std::swap(rows[0], rows[1]);
  CHECK(holds(row, int32, {2}, {5, 1}));
  CHECK(holds(rows[1], int32, {2}, {3, 3}));

  const auto of_a_local = [] {
    array local = jit::arange(4);
    return local(slice(2));
  };
  CHECK(holds(of_a_local(), int64, {2}, {0, 1}));
  CHECK(throws_here<jit::error>([&] { of_a_local() = 5; }, {"would be lost"}));
  CHECK(holds(x, int32, {2, 2}, {0, 0, 0, 0}));
}

TEST_CASE("a selection is an array to trees and transforms", "[writing]") {
  array x = jit::arange(4, float32).reshape(2, 2);
  const auto doubled =
      jit::tree_map([](const array& leaf) { return 2 * leaf; }, std::tuple(x(0), x(1)));
  CHECK(holds(std::get<1>(doubled), float32, {2}, {4, 6}));
  CHECK(holds(jit::tree_map([](const array& a, const array& b) { return a + b; }, x(0), x.T()(0)),
              float32, {2}, {0, 3}));
  const jit::function generic([](auto pair) { return pair.first(0) + pair.second(1); });
  CHECK(holds(generic(std::pair(x(0), x(1))), float32, {}, {3}));
  CHECK(holds(generic(std::pair(x(1), x(1))), float32, {}, {5}));
  CHECK(holds(jit::grad([](array a) { return a(1); })(x(0)), float32, {2}, {0, 1}));
  CHECK(holds(jit::vmap([](array a) { return a(1); })(x), float32, {2}, {1, 3}));
  CHECK(fmt::format("{}", x(1)) == "[2. 3.]");
  CHECK(holds(x, float32, {2, 2}, {0, 1, 2, 3}));
}

}  // namespace
}  // namespace tests
