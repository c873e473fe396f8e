// The sorting network, at the lengths where its shape changes, against the standard library.
#include <algorithm>
#include <cmath>

#include "tests/support/catch.h"
#include "tests/support/graphs.h"

namespace tests {
namespace {

// Around the longest counted row, whole vectors, powers of two, a block, and a pass across blocks.
const Sizes lengths = {24,  25,   33,   64,     65,     127,    256,
                       257, 1000, 4097, 16'385, 32'768, 40'000, 270'001};

Example sort_of(dtype type, Shapes shapes, const Sizes& sizes, Value (*order)(Value) = ir::sort) {
  Sketch sketch(shapes, sizes[1]);
  const Domain domain{is_unsigned_integer(type) ? 0 : -1e4, 1e4};
  const Value x = sketch.input(type, {sketch.size(sizes[0]), sketch.size(sizes[1])}, domain);
  // Each half of such a key ties with others that the whole does not.
  return sketch.finish({order(type == uint64 ? ((x & 63) << 58) | (x >> 6) : x)});
}

TEST_CASE("rows of known lengths are sorted in vectors of every width", "[sorting][cpu]") {
  constexpr std::array types{float32, int64, uint32, float64, int32};
  std::size_t turn = 0;
  for (const std::int64_t length : lengths) {
    const dtype type = types[turn % types.size()];
    const Target& target = vector_targets()[turn++ % vector_targets().size()];
    const Sizes sizes{length < 5000 ? 9 : 1, length};
    CAPTURE(type, length);
    CHECK(compiles_correctly(sort_of(type, Shapes::constant, sizes), {target}));
    CHECK(compiles_correctly(
        sort_of(turn % 3 == 0 ? uint32 : uint64, Shapes::constant, sizes, ir::argsort), {target}));
  }
}

TEST_CASE("columns of five to eight eighths are merged, in one block and in several",
          "[sorting][cpu]") {
  std::size_t turn = 0;
  for (const std::int64_t eighth : {256, 2048, 16'384}) {
    const Target& target = vector_targets()[++turn];
    const Compiled any_length(sort_of(float32, Shapes::symbolic, {1, 3}).graph, target);
    for (const std::int64_t eighths : {5, 6, 7, 8}) {
      const Sizes sizes{1, (eighths * eighth) - (eighths % 2 == 0 ? 0 : 77)};
      CAPTURE(sizes);
      CHECK(compiles_correctly(sort_of(float32, Shapes::constant, sizes), {target}));
      const Example example = sort_of(float32, Shapes::symbolic, sizes);
      CHECK(matches(any_length(example.inputs), interpret(example.graph, example.inputs)));
    }
  }
}

TEST_CASE("one sort serves rows of any length", "[sorting][cpu]") {
  for (const auto& [type, target] :
       {std::pair(float32, vector_targets().back()), {uint64, host_target()}}) {
    const Compiled code(sort_of(type, Shapes::symbolic, {2, 3}).graph, target);
    for (const std::int64_t length : ir::join(lengths, {1, 2})) {
      CAPTURE(type, length);
      const Example example = sort_of(type, Shapes::symbolic, {length == 40'000 ? 8 : 2, length});
      CHECK(matches(code(example.inputs), interpret(example.graph, example.inputs)));
    }
  }
}

TEST_CASE("a sort keeps zeros and NaNs in the order in which they came", "[sorting]") {
  constexpr auto nan = std::numeric_limits<float>::quiet_NaN();
  const std::array ties{0.0F, -0.0F, nan, -nan, std::nanf("7"), INFINITY, -INFINITY};
  const jit::function compiled([](const jit::array& x) { return jit::sort(x); });
  for (const std::size_t length : {7, 20, 300, 70'000}) {
    for (const std::size_t kinds : {2, 7}) {
      CAPTURE(length, kinds);
      std::vector<float> values(length);
      for (std::size_t i = 0; i < length; ++i)
        values[i] = i % 3 == 1 ? std::sin(static_cast<float>(i)) : ties[(i * i / 2 + i) % kinds];
      std::multimap<std::pair<bool, float>, float> stable;
      for (const float x : values)
        stable.emplace(std::pair(std::isnan(x), std::isnan(x) ? 0 : x), x);
      std::vector<std::uint32_t> expected;
      for (const auto& [key, x] : stable) expected.push_back(std::bit_cast<std::uint32_t>(x));

      const jit::array x = jit::asarray(values);
      for (const jit::array& sorted : {jit::sort(x), compiled(x)})
        CHECK(std::ranges::equal(sorted.to_vector<float>(), expected, {},
                                 [](float y) { return std::bit_cast<std::uint32_t>(y); }));
    }
  }
}

}  // namespace
}  // namespace tests
