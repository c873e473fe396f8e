// borrow and shares_memory.
#include <numeric>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::shape_error;

template <class Range>
constexpr bool can_borrow = requires { jit::borrow(std::declval<Range>()); };

static_assert(can_borrow<std::span<float>> && can_borrow<std::span<const float, 3>>);
static_assert(can_borrow<std::vector<int>&> && can_borrow<const std::array<double, 2>&>);
static_assert(!can_borrow<std::vector<int>> && !can_borrow<const std::array<double, 2>>,
              "a temporary would dangle");
static_assert(!can_borrow<std::vector<bool>&> && !can_borrow<std::vector<std::string>&>);

std::vector<std::int32_t> counting(std::size_t count) {
  std::vector<std::int32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

const void* int32_address(const array& x) { return x.span<std::int32_t>().data(); }

TEST_CASE("borrow makes no copy", "[sharing]") {
  const auto data = counting(6);
  const array x = jit::borrow(std::span(data), {2, 3});
  CHECK(holds(x, int32, {2, 3}, {0, 1, 2, 3, 4, 5}));
  CHECK(int32_address(x) == data.data());
  CHECK(holds(jit::borrow(data), int32, {6}, {0, 1, 2, 3, 4, 5}));
  CHECK(holds(jit::borrow(std::span(data).subspan(4, 1), {}), int32, {}, {4}));
  CHECK(holds(jit::borrow(std::span<float>(), {0, 3}), float32, {0, 3}, {}));
  CHECK(always_gives([](const array& a) { return jit::sum(a, 0); }, x, make(int64, {3, 5, 7})));

  const std::array<std::complex<float>, 1> pair = {{{1, 2}}};
  CHECK(jit::borrow(pair).item<std::complex<float>>() == pair[0]);
}

TEST_CASE("borrowed memory is never written to", "[sharing]") {
  auto data = counting(4);
  array element = jit::borrow(data);
  element(1) = 9;
  array whole = jit::borrow(data);
  whole += 1;
  array part = jit::borrow(data).reshape({2, 2});
  part(0) *= 5;
  jit::function bump([](const array& x) { return x.at(0).add(7); });
  CHECK(holds(bump(jit::borrow(data)), int32, {4}, {7, 1, 2, 3}));
  CHECK(holds(element, int32, {4}, {0, 9, 2, 3}));
  CHECK(holds(whole, int32, {4}, {1, 2, 3, 4}));
  CHECK(holds(part, int32, {2, 2}, {0, 5, 2, 3}));
  CHECK(data == counting(4));
}

TEST_CASE("borrow with strides copies unless they are dense", "[sharing]") {
  const auto data = counting(12);
  const array dense = jit::borrow(data, {2, 1, 3}, {3, -99, 1}, 4);
  CHECK(holds(dense, int32, {2, 1, 3}, {4, 5, 6, 7, 8, 9}));
  CHECK(int32_address(dense) == &data[4]);

  const auto is_copy = [&](const array& x, const Sizes& sizes, const Numbers& values) {
    return jit::shares_memory(x, jit::borrow(data)) ? Verdict{"it shares the memory"}
                                                    : holds(x, int32, sizes, values);
  };
  CHECK(is_copy(jit::borrow(data, {2, 3}, {1, 2}), {2, 3}, {0, 2, 4, 1, 3, 5}));
  CHECK(is_copy(jit::borrow(data, {2, 2}, {10, 1}), {2, 2}, {0, 1, 10, 11}));
  CHECK(is_copy(jit::borrow(data, {2, 3}, {0, 1}), {2, 3}, {0, 1, 2, 0, 1, 2}));
  CHECK(is_copy(jit::borrow(data, {2, 3}, {-3, 1}), {2, 3}, {3, 4, 5, 0, 1, 2}));
  CHECK(is_copy(jit::borrow(data, {3}, {-2}, 11), {3}, {11, 9, 7}));
  CHECK(holds(jit::borrow(data, {0, 2}, {100, -100}), int32, {0, 2}, {}));
}

TEST_CASE("random strides pick the elements that they should", "[sharing]") {
  const auto data = counting(20'000);
  Random random(3);
  for (int round = 0; round < 100; ++round) {
    jit::shape sizes;
    jit::shape strides;
    std::vector<std::int32_t> expected = {10'000};
    for (std::int64_t axis = random.below(4); axis >= 0; --axis) {
      sizes.push_back(1 + random.below(20));
      strides.push_back(random.one_in(4) ? 1 : random.below(200) - 100);
      for (const std::int32_t start : std::exchange(expected, {})) {
        for (int i = 0; i < sizes.back(); ++i) expected.push_back(start + (i * strides.back()));
      }
    }
    CAPTURE(sizes, strides);
    CHECK((jit::borrow(data, sizes, strides, 10'000).to_vector<std::int32_t>() == expected));
  }
}

TEST_CASE("borrow checks everything against the range", "[sharing]") {
  const auto data = counting(6);
  constexpr std::int64_t huge = std::int64_t{1} << 62;
  CHECK(throws_here<shape_error>([&] { jit::borrow(data, {2, 4}); }, {"borrow", "8", "has 6"}));
  CHECK(throws_here<shape_error>([&] { jit::borrow(data, {2, 2}); }, {"4 elements", "subspan"}));
  CHECK(throws_here<shape_error>([&] { jit::borrow(data, {-2, -3}); }, {"negative size"}));
  CHECK(throws_here<jit::limit_error>([&] { jit::borrow(data, {huge, 4}); }, {"2^48"}));
  CHECK(throws_here<shape_error>([&] { jit::borrow(data, {2, 3}, {1}); }, {"one stride for"}));
  CHECK(
      throws_here<shape_error>([&] { jit::borrow(data, {2, 3}, {4, 1}); }, {"6 after", "only 6"}));
  CHECK(throws_here<shape_error>([&] { jit::borrow(data, {2, 3}, {-4, 1}); }, {"only 6"}));
  CHECK(throws_here<shape_error>([&] { jit::borrow(data, {3}, {-1}, 1); }, {"2 elements before"}));
  CHECK(throws_here<shape_error>([&] { jit::borrow(data, {2}, {1}, INT64_MAX); }, {"only 6"}));
  CHECK(throws_here<shape_error>([&] { jit::borrow(data, {5}, {huge}); }, {"beyond any memory"}));
}

TEST_CASE("shares_memory is true just when elements overlap", "[sharing]") {
  const auto data = counting(6);
  const auto part = [&](int first, int count) {
    return jit::borrow(std::span(data).subspan(first, count));
  };
  CHECK(jit::shares_memory(part(0, 3), part(2, 4)));
  CHECK(jit::shares_memory(part(2, 1), part(0, 6)));
  CHECK_FALSE(jit::shares_memory(part(0, 3), part(3, 3)));
  CHECK_FALSE(jit::shares_memory(part(0, 6), part(2, 0)));

  const array x = jit::asarray(data);
  array y = x;
  CHECK(jit::shares_memory(x, y));
  CHECK(jit::shares_memory(x, x.reshape({2, 3})));
  CHECK_FALSE(jit::shares_memory(x, part(0, 6)));
  y(0) = 1;
  CHECK_FALSE(jit::shares_memory(x, y));

  jit::function asks([](const array& a) { return array(jit::shares_memory(a, a)); });
  CHECK(throws<jit::trace_error>([&] { asks(x); }, {"shares_memory", "while it is traced"}));
}

}  // namespace
}  // namespace tests
