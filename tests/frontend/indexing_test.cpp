// Masks, `.at`, dynamic slices and the checks on them. `tests/numpy` tries random expressions.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::asarray;
using jit::bounds;
using jit::ellipsis;
using jit::slice;

array grid() { return jit::arange(12, float32).reshape(3, 4); }

TEST_CASE("a mask picks elements, rows or columns", "[indexing]") {
  const array x = grid();
  CHECK(holds(x(x > 8), float32, {3}, {9, 10, 11}));
  const array columns = asarray({true, false, true, false});
  CHECK(always_gives([&](const array& a) { return a(slice(1, 3), columns); }, x,
                     make(float32, {2, 2}, {4, 6, 8, 10})));
  CHECK(always_gives([&](const array& a) { return a(asarray({2, 0}), columns); }, x,
                     make(float32, {8, 2})));
  CHECK(x(asarray(true)).shape() == jit::shape{1, 3, 4});
  CHECK(x(slice(), asarray(false)).shape() == jit::shape{3, 0, 4});
  CHECK(throws_here<jit::index_error>([&] { return x(columns); }, {"mask of shape (4,)", "(3,)"}));
}

TEST_CASE("a traced mask that is constant gives a constant shape", "[indexing]") {
  const auto outer_rows = [](const array& a) {
    const array picked = a(jit::arange(3) != 1, 0);
    return picked * picked.shape()[0];
  };
  CHECK(always_gives(outer_rows, grid(), make(float32, {0, 16})));
}

TEST_CASE("nonzero gives coordinates in row-major order", "[indexing]") {
  const Arrays found = jit::nonzero(make(float32, {2, 2, 2}, {0, nan, 0, -0.0, 0, 0, 3, 1}));
  CHECK(holds(jit::stack(found), int64, {3, 3}, {0, 1, 1, 0, 1, 1, 1, 0, 1}));
  CHECK(same(jit::flatnonzero(jit::arange(1000) % 3 == 0), jit::arange(0, 1000, 3)));
  CHECK(throws_here<jit::shape_error>([] { jit::nonzero(1); }, {"rank 0"}));
}

TEST_CASE("bounds modes clip, fill and wrap", "[indexing]") {
  const array x = make(float32, {10, 20, 30});
  const array i = make(int8, {-128, -4, -1, 1, 3, 127});
  const auto reading = [](bounds mode) {
    return [=](const array& a, const array& b) { return a.at(b).get(mode); };
  };
  CHECK(always_gives(reading(bounds::clip), x, i, make(float32, {10, 10, 30, 20, 30, 30})));
  CHECK(always_gives(reading(bounds::fill), x, i, make(float32, {nan, nan, 30, 20, nan, nan})));
  CHECK(always_gives(reading(bounds::wrap), x, i, make(float32, {20, 30, 30, 20, 10, 20})));
  CHECK(holds(x.at(7).get(bounds::fill, -1), float32, {}, {-1}));
  CHECK(holds(x.at(make(uint64, {0x1p64L - 1})).get(bounds::wrap), float32, {1}, {10}));

  const auto adding = [](bounds mode) {
    return [=](const array& a, const array& b) { return a.at(b).add(1, mode); };
  };
  CHECK(always_gives(adding(bounds::clip), x, i, make(float32, {12, 21, 33})));
  CHECK(always_gives(adding(bounds::fill), x, i, make(float32, {10, 21, 31})));
  CHECK(always_gives(adding(bounds::wrap), x, i, make(float32, {11, 23, 32})));
  CHECK(same(grid().at(1, 9).set(5, bounds::fill), grid()));
}

TEST_CASE("dynamic slices read and write at a traced offset", "[indexing]") {
  const auto read = [](const array& a, const array& i) {
    return jit::dynamic_slice(a, {i, -3}, {2, 2});
  };
  const auto write = [](const array& a, const array& i) {
    return jit::dynamic_update_slice(a, -jit::ones({2, 3}), {i, 0});
  };
  CHECK(always_gives(read, grid(), asarray(1), make(float32, {2, 2}, {5, 6, 9, 10})));
  CHECK(always_gives(write, grid(), asarray(-2),
                     make(float32, {3, 4}, {0, 1, 2, 3, -1, -1, -1, 7, -1, -1, -1, 11})));

  const array offsets = asarray({1, 0});
  CHECK(same(jit::vmap(read, {jit::none, 0})(grid(), offsets),
             jit::stack({read(grid(), 1), read(grid(), 0)})));
  CHECK(same(jit::vmap(write, {jit::none, 0})(grid(), offsets),
             jit::stack({write(grid(), 1), write(grid(), 0)})));
  CHECK(holds(jit::grad([&](const array& a, const array& i) { return jit::sum(read(a, i)); })(
                  grid(), asarray(0)),
              float32, {3, 4}, {0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 0}));

  const Texts message{"dynamic_slice", "block of 2 from index 2", "axis 0 with size 3"};
  CHECK(throws<jit::index_error>([&] { read(grid(), 2); }, message));
  CHECK(throws<jit::index_error>([&] { jit::function{read}(grid(), 2); }, message));
  const auto clipped = [](const array& a, const array& i) {
    return jit::dynamic_slice(a, {i, 9}, {2, 1}, bounds::clip);
  };
  CHECK(always_gives(clipped, grid(), asarray(2), make(float32, {2, 1}, {7, 11})));
  CHECK(
      throws_here<jit::shape_error>([] { jit::dynamic_slice(grid(), {0}, {1, 1}); }, {"1 starts"}));
  CHECK(throws_here<jit::shape_error>([] { jit::dynamic_slice(grid(), {0, 0}, {4, 1}); },
                                      {"larger"}));
}

std::string kernels_of(const Binary& f, const array& x, const array& i) {
  return jit::function(f).lower(x, i).text(jit::stage::fused);
}

TEST_CASE("a block at a traced offset moves as contiguous vectors", "[indexing]") {
  const auto shift = [](const array& a, const array& i) {
    return jit::dynamic_update_slice(a, jit::dynamic_slice(a, {i}, {64}), {i + 1});
  };
  const std::string code = jit::function(shift)
                               .lower_for(jit::target::cpu("x86-64-v3"), jit::zeros({256}), 3)
                               .text(jit::stage::llvm);
  CHECK(mentions(code, {"load <4 x double>"}));
  CHECK(!mentions(code, {"masked."}));
  CHECK(!mentions(kernels_of(shift, jit::zeros({256}), 3), {"in order"}));
}

TEST_CASE("a bounds check is dropped where it cannot fail", "[indexing]") {
  const auto is_checked = [](const Unary& index, dtype type = int64) {
    const auto f = [&](const array& a, const array& i) { return a(index(i)); };
    return static_cast<bool>(
        mentions(kernels_of(f, jit::zeros({256}), jit::zeros({256}, type)), {"\ncheck "}));
  };
  CHECK(!is_checked([](const array& i) { return i; }, uint8));
  CHECK(!is_checked([](const array& i) { return i % 256; }));
  CHECK(!is_checked([](const array& i) { return i & 255; }));
  CHECK(!is_checked([](const array& i) { return jit::clip(i, -256, 255); }));
  CHECK(!is_checked([](const array& i) { return jit::argsort(i); }));
  CHECK(!is_checked([](const array& i) { return jit::argmax(i); }));
  CHECK(!is_checked([](const array&) { return jit::arange(1, 256, 2); }));
  CHECK(!is_checked([](const array&) { return asarray({255, -256}); }));

  CHECK(is_checked([](const array& i) { return i; }));
  CHECK(is_checked([](const array& i) { return i % 257; }));
  CHECK(is_checked([](const array& i) { return i % 256 + 1; }));
  CHECK(is_checked([](const array& i) { return jit::clip(i, -257, 255); }));
  CHECK(is_checked([](const array&) { return jit::arange(257); }));
  CHECK(is_checked([](const array&) { return asarray({256, 0}); }));
}

TEST_CASE("bounds on integers allow for wrapping", "[indexing]") {
  const auto f = [](const array& i) { return (i & 127) + 1 > 0; };
  CHECK(always_gives(f, make(int8, {127, 3}), make(bool_, {0, 1})));
  const auto g = [](const array& i) { return (i & 0xffff).astype(int8) >= 0; };
  CHECK(always_gives(g, make(int32, {128, 3}), make(bool_, {0, 1})));
}

TEST_CASE("an expression can be made at run time", "[indexing]") {
  array x = grid();
  const std::vector<jit::index> last_column{ellipsis, -1};
  x(last_column) = 0;
  CHECK(holds(x.at(last_column).get(), float32, {3}, {0, 0, 0}));
}

}  // namespace
}  // namespace tests
