// Joining, cutting, reordering, padding and picking. The expected values are NumPy's.
#include "tests/support/behaviour.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::dtype_error;
using jit::index_error;
using jit::limit_error;
using jit::none;
using jit::pad_mode;
using jit::shape_error;
using X = const array&;

TEST_CASE("axes move, and shapes broadcast", "[rearranging]") {
  CHECK(gives([](X x) { return jit::moveaxis(x, {0, 1}, {-1, 0}); }, {2, 3, 2}, {3, 2, 2},
              {-9, 4, -2, 11, 5, 18, 12, -4, 19, 3, -3, 10}));
  CHECK(gives([](X x) { return jit::matrix_transpose(x); }, {2, 2, 3}, {2, 3, 2},
              {-9, 12, -2, 19, 5, -3, 4, -4, 11, 3, 18, 10}));
  CHECK(gives([](X x) { return jit::broadcast_arrays({x, scattered({3})})[0]; }, {2, 1}, {2, 3},
              {-9, -9, -9, -2, -2, -2}));
  const array x = scattered({2, 3, 4, 5});
  CHECK(jit::moveaxis(x, {3, 0}, {0, 2}).shape() == jit::shape{5, 3, 2, 4});
  CHECK(jit::permute_dims(x, {1, 0, 3, 2}).shape() == jit::shape{3, 2, 5, 4});
  CHECK(jit::atleast_1d(1).shape() == jit::shape{1});
  CHECK(jit::atleast_2d(scattered({3})).shape() == jit::shape{1, 3});
  CHECK(jit::atleast_3d(scattered({3})).shape() == jit::shape{1, 3, 1});
  CHECK(jit::atleast_3d(x).shape() == x.shape());
  CHECK(jit::broadcast_shapes({{2, 1}, {0}, {}}) == jit::shape{2, 0});
  CHECK(throws_here<shape_error>([] { jit::broadcast_shapes({2}, {3}); }, {"(2,) and (3,)"}));
  CHECK(throws_here<shape_error>([&] { jit::moveaxis(x, {0, 1}, 2); }, {"moveaxis", "as many"}));
  CHECK(throws_here<shape_error>([] { jit::matrix_transpose(1); }, {"at least 2 axes"}));
}

TEST_CASE("arrays join", "[rearranging]") {
  CHECK(gives([](X x) { return jit::concat({x, 1, x[0]}, none); }, {2, 2}, {7},
              {-9, -2, 5, 12, 1, -9, -2}));
  CHECK(gives([](X x) { return jit::append(x, x(jit::slice(1)), 0); }, {2, 2}, {3, 2},
              {-9, -2, 5, 12, -9, -2}));
  CHECK(gives([](X x) { return jit::hstack({x, 5, x}); }, {2}, {5}, {-9, -2, 5, -9, -2}));
  CHECK(gives([](X x) { return jit::hstack({x, -x}); }, {2, 1}, {2, 2}, {-9, 9, -2, 2}));
  CHECK(gives([](X x) { return jit::vstack({x, x[0]}); }, {2, 2}, {3, 2}, {-9, -2, 5, 12, -9, -2}));
  CHECK(gives([](X x) { return jit::dstack({x, -x}); }, {2}, {1, 2, 2}, {-9, 9, -2, 2}));
  CHECK(gives([](X x) { return jit::column_stack({x[1], x}); }, {2, 2}, {2, 3},
              {5, -9, -2, 12, 5, 12}));
  CHECK(gives([](X x) { return jit::block({{x, jit::ones({2, 1})}, {x[0], 7}}); }, {2, 2}, {3, 3},
              {-9, -2, 1, 5, 12, 1, -9, -2, 7}));
  const array x = make(int8, {1, 2});
  CHECK(holds(jit::append(x, 3), int8, {3}, {1, 2, 3}));
  CHECK(holds(jit::block(std::vector<Arrays>{{x}, {x}}), int8, {2, 2}, {1, 2, 1, 2}));
  CHECK(throws_here<shape_error>([&] { jit::block({x, {x}}); }, {"block", "1 pairs of braces"}));
  CHECK(throws_here<shape_error>([&] { jit::block({{x}, {}}); }, {"block", "no arrays"}));
  CHECK(throws_here<shape_error>([&] { jit::vstack({x, 1}); }, {"vstack", "(1, 2) and (1, 1)"}));
  const array y = make(int16, {3});
  const jit::promotion_scope strict(jit::promotion::strict);
  CHECK(throws_here<dtype_error>([&] { jit::hstack({x, y}); }, {"hstack", "strict"}));
}

TEST_CASE("arrays are cut", "[rearranging]") {
  CHECK(gives([](X x) { return jit::split<2>(x, -1)[1]; }, {2, 4}, {2, 2}, {5, 12, 4, 11}));
  CHECK(gives([](X x) { return jit::concat(jit::split(x, {3, 1, -1, 9})); }, {5}, {7},
              {-9, -2, 5, -2, 5, 12, 19}));
  CHECK(gives([](X x) { return jit::unstack(x, 1)[2]; }, {2, 3}, {2}, {5, -3}));
  const auto sizes = [](const Arrays& parts) {
    Sizes all;
    for (const array& part : parts) all.push_back(part.size());
    return all;
  };
  const array x = scattered({2, 3, 4});
  CHECK(sizes(jit::array_split(scattered({5}), 3)) == Sizes{2, 2, 1});
  CHECK(sizes(jit::array_split(scattered({1}), 3)) == Sizes{1, 0, 0});
  CHECK(sizes(jit::hsplit(scattered({4}), 2)) == Sizes{2, 2});
  CHECK(sizes(jit::vsplit(x, {1})) == Sizes{12, 12});
  CHECK(sizes(jit::hsplit(x, {1})) == Sizes{8, 16});
  CHECK(sizes(jit::dsplit(x, std::vector{1})) == Sizes{6, 18});
  CHECK(jit::unstack(scattered({0, 2})).empty());
  CHECK(throws_here<shape_error>([&] { jit::split(x, 3); }, {"split", "3 equal", "array_split"}));
  CHECK(throws_here<shape_error>([&] { jit::split(x, 0); }, {"0 sections"}));
  CHECK(throws_here<limit_error>([&] { jit::array_split(x, INT64_MAX); }, {"too many"}));
}

TEST_CASE("elements flip, turn and roll", "[rearranging]") {
  CHECK(gives([](X x) { return jit::flip(x); }, {2, 3}, {2, 3}, {-3, 19, 12, 5, -2, -9}));
  CHECK(gives([](X x) { return jit::fliplr(x) - 2 * jit::flipud(x); }, {2, 3}, {2, 3},
              {-19, -40, -3, 15, 23, 2}));
  CHECK(gives([](X x) { return jit::rot90(x); }, {2, 3}, {3, 2}, {5, -3, -2, 19, -9, 12}));
  CHECK(gives([](X x) { return jit::rot90(x, -1, {2, 0}); }, {2, 1, 3}, {3, 1, 2},
              {5, -3, -2, 19, -9, 12}));
  CHECK(gives([](X x) { return jit::rot90(x, 6) + jit::rot90(x, 4); }, {2, 3}, {2, 3},
              {-12, 17, 17, 17, 17, -12}));
  CHECK(gives([](X x) { return jit::roll(x, -8); }, {2, 3}, {2, 3}, {5, 12, 19, -3, -9, -2}));
  CHECK(gives([](X x) { return jit::roll(x, {1, 2, 1}, {0, 1, -1}); }, {3, 4}, {3, 4},
              {-4, 3, 10, 18, -2, 5, 12, -9, -3, 4, 11, 19}));
  CHECK(gives([](X x) { return jit::roll(jit::flip(x), 1, {0, 1}); }, {0, 2}, {0, 2}, {}));
  const array x = scattered({2, 3});
  CHECK(same(jit::roll(x, INT64_MIN, 1), jit::roll(x, 1, 1)));
  CHECK(throws_here<shape_error>([&] { jit::roll(x, {1, 2, 3}, {0, 1}); }, {"roll", "shifts"}));
  CHECK(throws_here<shape_error>([&] { jit::rot90(x, 1, 0); }, {"rot90", "two axes"}));
  CHECK(throws_here<shape_error>([&] { jit::fliplr(x[0]); }, {"fliplr", "at least 2 axes"}));
}

TEST_CASE("elements and arrays repeat", "[rearranging]") {
  CHECK(gives([](X x) { return jit::repeat(x, 2); }, {2, 2}, {8}, {-9, -9, -2, -2, 5, 5, 12, 12}));
  CHECK(gives([](X x) { return jit::repeat(x, 2, 0); }, {2, 2}, {4, 2},
              {-9, -2, -9, -2, 5, 12, 5, 12}));
  CHECK(gives([](X x) { return jit::repeat(x, jit::arange(3), -1); }, {2, 3}, {2, 3},
              {-2, 5, 5, 19, -3, -3}));
  CHECK(gives([](X x) { return jit::tile(x, {2, 2}); }, {2}, {2, 4},
              {-9, -2, -9, -2, -9, -2, -9, -2}));
  CHECK(gives([](X x) { return jit::tile(x, 0); }, {2, 2}, {2, 0}, {}));
  const array x = scattered({2});
  CHECK(holds(jit::repeat(x, {0, 2}), float64, {2}, {-2, -2}));
  CHECK(throws_here<shape_error>([&] { jit::repeat(x, {1, 2, 3}); }, {"repeat", "2 entries"}));
  CHECK(throws_here<shape_error>([&] { jit::repeat(x, -1); }, {"repeat", "negative"}));
  CHECK(throws_here<dtype_error>([&] { jit::repeat(x, 1.5); }, {"repeat", "integers"}));
  CHECK(throws_here<limit_error>([&] { jit::repeat(x, INT64_MAX); }, {"repeat", "2^48"}));
  CHECK(throws_here<shape_error>([&] { jit::tile(x, -1); }, {"tile", "negative"}));
  const jit::function by_argument([&](X counts) { return jit::repeat(x, counts); });
  CHECK(holds(by_argument(make(int64, {1, 2})), float64, {3}, {-9, -2, -2}));
  CHECK(holds(by_argument(make(int64, {1, 0})), float64, {1}, {-9}));
  CHECK(throws<shape_error>([&] { by_argument(make(int64, {2, -1})); }, {"repeat", "negative"}));
}

TEST_CASE("pad adds constants", "[rearranging]") {
  CHECK(gives([](X x) { return jit::pad(x, 1); }, {1, 2}, {3, 4},
              {0, 0, 0, 0, 0, -9, -2, 0, 0, 0, 0, 0}));
  CHECK(gives([](X x) { return jit::pad(x, {2, 1}, pad_mode::constant, -0.0); }, {2}, {5},
              {-0.0, -0.0, -9, -2, -0.0}));
  CHECK(
      gives([](X x) { return jit::pad(x, {{1}, {2}}, pad_mode::constant, {{1, 2}, {3, x(0, 1)}}); },
            {1, 2}, {3, 6}, {3, 3, 1, 1, -2, -2, 3, 3, -9, -2, -2, -2, 3, 3, 2, 2, -2, -2}));
  CHECK(gives([](X x) { return jit::pad(x, 1, pad_mode::constant, {4, 5}); }, {0}, {2}, {4, 5}));
  CHECK(gives([](X x) { return jit::pad(x, 2); }, {}, {}, {-9}));
  const array x = make(uint8, {1, 2});
  CHECK(throws_here<shape_error>([&] { jit::pad(x, {1, 2, 3}); }, {"pad", "widths", "(3,)"}));
  CHECK(throws_here<shape_error>([&] { jit::pad(x, {1, -2}); }, {"pad", "negative"}));
  CHECK(throws_here<limit_error>([&] { jit::pad(x, INT64_MAX); }, {"pad", "2^48"}));
  CHECK(throws_here<dtype_error>([&] { jit::pad(x, 1, pad_mode::constant, -1); }, {"pad", "-1"}));
  CHECK(throws_here<jit::error>([&] { jit::pad(x, 1, pad_mode::edge, 1); }, {"pad", "values"}));
}

TEST_CASE("pad adds the array's own elements", "[rearranging]") {
  CHECK(gives([](X x) { return jit::pad(x, {{1, 0}, {2, 1}}, pad_mode::edge); }, {2, 2}, {3, 5},
              {-9, -9, -9, -2, -2, -9, -9, -9, -2, -2, 5, 5, 5, 12, 12}));
  CHECK(gives([](X x) { return jit::pad(x, {1, 0}, pad_mode::reflect); }, {2, 3}, {3, 4},
              {19, 12, 19, -3, -2, -9, -2, 5, 19, 12, 19, -3}));
  CHECK(gives([](X x) { return jit::pad(x, {1, 8}, pad_mode::reflect); }, {3}, {12},
              {-2, -9, -2, 5, -2, -9, -2, 5, -2, -9, -2, 5}));
  CHECK(
      gives([](X x) { return jit::pad(x, 2, pad_mode::reflect); }, {1}, {5}, {-9, -9, -9, -9, -9}));
  CHECK(gives([](X x) { return jit::pad(x, {8, 2}, pad_mode::symmetric); }, {3}, {13},
              {-2, -9, -9, -2, 5, 5, -2, -9, -9, -2, 5, 5, -2}));
  CHECK(gives([](X x) { return jit::pad(x, {2, 10}, pad_mode::wrap); }, {3}, {15},
              {-2, 5, -9, -2, 5, -9, -2, 5, -9, -2, 5, -9, -2, 5, -9}));
  const array x = scattered({0, 2});
  CHECK(jit::pad(x, {{0, 0}, {1, 1}}, pad_mode::edge).shape() == jit::shape{0, 4});
  CHECK(throws_here<shape_error>([&] { jit::pad(x, 1, pad_mode::wrap); }, {"pad", "no elements"}));
}

TEST_CASE("indices pick", "[rearranging]") {
  CHECK(
      gives([](X x) { return jit::take(x, {{5, -1}, {0, 2}}); }, {2, 3}, {2, 2}, {-3, -3, -9, 5}));
  CHECK(
      gives([](X x) { return jit::take(x, {true, false}, 1); }, {2, 3}, {2, 2}, {-2, -9, 19, 12}));
  CHECK(gives([](X x) { return jit::take(x, 1, -1); }, {2, 3}, {2}, {-2, 19}));
  CHECK(gives([](X x) { return jit::take(x, {-1, 7}, 0, jit::bounds::clip); }, {3}, {2}, {-9, 5}));
  CHECK(gives([](X x) { return jit::take_along_axis(x, jit::asarray({{2, 0}, {-1, 1}})); }, {2, 3},
              {2, 2}, {5, -9, -3, 19}));
  CHECK(gives([](X x) { return jit::take_along_axis(x, jit::asarray({{1}}), 0); }, {2, 3}, {1, 3},
              {12, 19, -3}));
  CHECK(gives([](X x) { return jit::put_along_axis(x, jit::asarray({{2}, {0}}), x(0, 1), 1); },
              {2, 3}, {2, 3}, {-9, -2, -2, -2, 19, -3}));
  CHECK(gives([](X x) { return jit::put_along_axis(x, jit::asarray({3, 0}), 1, none); }, {2, 2},
              {2, 2}, {1, -2, 5, 1}));
  const array x = scattered({2, 3});
  const array i = make(int32, {0, 3});
  CHECK(holds(jit::take(x, {}), float64, {0}, {}));
  CHECK(holds(jit::take(x, {std::size_t{1}, -1}), float64, {2}, {-2, -3}));
  CHECK(holds(jit::take(x, make(bool_, {1, 0})), float64, {2}, {-2, -9}));
  CHECK(throws_here<index_error>([&] { jit::take(x, i, 1); }, {"take", "index 3", "axis 1"}));
  CHECK(throws_here<index_error>([&] { jit::take(x, 0.5); }, {"take", "integers"}));
  CHECK(throws_here<shape_error>([&] { jit::take_along_axis(x, i); }, {"as many axes"}));
}

TEST_CASE("one_hot and select", "[rearranging]") {
  const array i = make(int8, {2, -1, 0, 3});
  CHECK(always_gives([](X a) { return jit::one_hot(a, 3); }, i,
                     make(float64, {4, 3}, {0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0})));
  CHECK(holds(jit::one_hot(i, 1, bool_, 0), bool_, {1, 4}, {0, 0, 1, 0}));
  CHECK(jit::one_hot(i, 300).sum().item<int>() == 3);
  CHECK(gives([](X x) { return jit::select({x > 10, x > 0}, {x, x * x}, -1); }, {5}, {5},
              {-1, -1, 25, 12, 19}));
  CHECK(holds(jit::select({i > 0}, {i}), int8, {4}, {2, 0, 0, 3}));
  CHECK(throws_here<index_error>([] { jit::one_hot(0.5, 2); }, {"one_hot", "integers"}));
  CHECK(throws_here<dtype_error>([&] { jit::select({i}, {i}); }, {"select", "not bool"}));
  CHECK(throws_here<shape_error>([&] { jit::select({i > 0}, {}); }, {"select", "0 choices"}));
}

TEST_CASE("diagonals and triangles", "[matrices]") {
  CHECK(gives([](X x) { return jit::tril(x); }, {2, 2, 3}, {2, 2, 3},
              {-9, 0, 0, 12, 19, 0, 4, 0, 0, -4, 3, 0}));
  CHECK(gives([](X x) { return jit::triu(x, 1); }, {3}, {3, 3}, {0, -2, 5, 0, 0, 5, 0, 0, 0}));
  CHECK(gives([](X x) { return jit::triu(x, INT64_MIN); }, {2, 2}, {2, 2}, {-9, -2, 5, 12}));
  CHECK(gives([](X x) { return jit::diag(x, 1); }, {2}, {3, 3}, {0, -9, 0, 0, 0, -2, 0, 0, 0}));
  CHECK(gives([](X x) { return jit::diag(x, -1); }, {2}, {3, 3}, {0, 0, 0, -9, 0, 0, 0, -2, 0}));
  CHECK(gives([](X x) { return jit::diag(x, 1); }, {0}, {1, 1}, {0}));
  CHECK(gives([](X x) { return jit::diag(x, -1); }, {3, 4}, {2}, {19, -4}));
  CHECK(gives([](X x) { return jit::diagonal(x, -1, -1, 0); }, {3, 2, 4}, {2, 3},
              {-2, 3, 8, -3, 2, 7}));
  CHECK(gives([](X x) { return jit::diagonal(x, 5); }, {2, 2}, {0}, {}));
  CHECK(gives([](X x) { return jit::trace(x, 2, 1, 2); }, {2, 3, 4}, {2}, {16, 10}));
  CHECK(gives([](X x) { return jit::trace(x); }, {0, 3}, {}, {0}));
  CHECK(holds(jit::tri(2, 3, 1, int8), int8, {2, 3}, {1, 1, 0, 1, 1, 1}));
  const array x = make(uint8, {2, 2}, {200, 0, 0, 100});
  CHECK(holds(jit::trace(x), uint64, {}, {300}));
  CHECK(holds(jit::trace(x, 0, 0, 1, uint8), uint8, {}, {44}));
  CHECK(holds(jit::diag(make(float32, {inf, nan})), float32, {2, 2}, {inf, 0, 0, nan}));
  CHECK(throws_here<shape_error>([] { jit::diag(1); }, {"diag", "a vector or a matrix"}));
  CHECK(throws_here<shape_error>([&] { jit::trace(x, 0, 1, -1); }, {"trace", "repeated"}));
  CHECK(throws_here<limit_error>([&] { jit::diag(x[0], INT64_MIN); }, {"diag", "2^48"}));
}

TEST_CASE("every kind of dtype is rearranged", "[rearranging]") {
  const auto all_at_once = [](X x) {
    const array framed = jit::pad(jit::pad(x, 1, pad_mode::reflect), 1, pad_mode::constant, 1);
    return jit::diag(jit::diagonal(jit::triu(jit::roll(framed, 2, 1), -1)), 1);
  };
  for (const dtype type : {bool_, int8, float16, complex64})
    CHECK(works_on(type, all_at_once, scattered({2, 3})));
}

TEST_CASE("rearranging eagerly compiles nothing for a new size", "[rearranging]") {
  CHECK(compiles_once([](std::int64_t n) {
    const array x = scattered({n, n + 1});
    jit::roll(x, n - 2, {0, 1});
    jit::pad(x, {n, 2}, pad_mode::constant, n);
    jit::pad(x, {n, 2}, pad_mode::symmetric);
    jit::tile(x, {n, 2});
    jit::tril(x, n);
    jit::diag(jit::diag(x, n - 3), n);
    jit::trace(x, -n + 2);
  }));
}

TEST_CASE("rearrangements fuse into their users", "[rearranging]") {
  const auto is_one_pass = [](const Unary& f) {
    const jit::lowered code = jit::function(f).lower(sample(float32, {64, 64}));
    return code.kernel_count() == 1 && code.workspace_bytes() == 0;
  };
  CHECK(is_one_pass([](X x) { return jit::roll(x, 1, 0) + jit::roll(x, -1, 1) - jit::flip(x); }));
  CHECK(is_one_pass([](X x) { return jit::pad(jit::tril(x), 1, pad_mode::constant, 2) + 1; }));
  CHECK(is_one_pass([](X x) { return jit::tile(x, 2) + jit::repeat(x, 2, 1); }));
  CHECK(is_one_pass([](X x) { return jit::trace(jit::outer(x[0], x[1]) + x.T()); }));
  CHECK(is_one_pass([](X x) { return x + jit::diag(x[0]); }));
}

}  // namespace
}  // namespace tests
