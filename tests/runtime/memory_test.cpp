// Blocks, tensors, scalars and the cache.
#include <algorithm>
#include <cstring>
#include <span>

#include "runtime/allocator.h"
#include "runtime/cache.h"
#include "tests/support/arrays.h"
#include "tests/support/catch.h"
#include "tests/support/reference_math.h"

namespace tests {
namespace {

namespace runtime = jit::runtime;
using jit::detail::tensor;

TEST_CASE("blocks are aligned and do not overlap", "[memory]") {
  std::vector<std::span<std::uint8_t>> blocks;
  for (std::size_t bytes = 1; bytes < 5'000'000; bytes += (bytes / 3) + 1) {
    auto* block = static_cast<std::uint8_t*>(runtime::allocate(bytes));
    REQUIRE(block != nullptr);
    CHECK(reinterpret_cast<std::uintptr_t>(block) % runtime::block_alignment == 0);
    std::memset(block, static_cast<int>(blocks.size()), bytes);
    blocks.emplace_back(block, bytes);
  }
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    CHECK(std::ranges::count(blocks[i], i) == std::ssize(blocks[i]));
    runtime::release(blocks[i].data(), blocks[i].size());
  }
}

TEST_CASE("a released block is used again", "[memory]") {
  for (const std::size_t bytes : {100, 1 << 20}) {
    void* first = runtime::allocate(bytes);
    runtime::release(first, bytes);
    runtime::ScopedBlock second;
    CHECK(second.acquire(bytes) == first);
  }
}

TEST_CASE("a view keeps its memory alive", "[memory]") {
  const Data numbers(int32, {6}, {0, 1, 2, 3, 4, 5});
  const tensor view = numbers.tensor().view({2, 2}, 1).view({2}, 2);
  const tensor newer = Data(int32, {6}).tensor();
  CHECK(matches(Data(view), Data(int32, {2}, {3, 4})));
  CHECK(throws<jit::limit_error>([] { tensor::allocate(float64, {1L << 40, 1L << 40}); },
                                 {"out of memory"}));
}

TEST_CASE("the host converts numbers as compiled code does", "[memory]") {
  for (const dtype from : all_dtypes) {
    const Numbers values = special_values(from);
    const tensor source = Data(from, {std::ssize(values)}, values).tensor();
    for (const dtype to : all_dtypes) {
      CAPTURE(from, to);
      Data expected(to, {source.count()});
      std::ranges::transform(values, expected.values.begin(), [&](Number x) {
        return reference_element(Op::convert, from, to, {{{x}}}, Precision::declared).value;
      });
      const tensor target = tensor::allocate(to, source.sizes());
      jit::detail::convert_elements(from, source.data(), to, target.data(), source.count());
      CHECK(matches(Data(target), expected));
    }
  }
}

TEST_CASE("the cache builds each entry once unless building throws", "[memory][threads]") {
  runtime::Cache<int> cache;
  const auto key_of = [](int number) {
    jit::detail::key key;
    key.add(number);
    return key;
  };
  CHECK_THROWS_AS(cache.get(key_of(0), []() -> int { throw std::domain_error("not yet"); }),
                  std::domain_error);
  int builds = 0;
  int right = 0;
  for (int i = 0; i < 2'000; ++i) {
    right += *cache.get(key_of(i % 1'000), [&] { return builds++; }) == i % 1'000 ? 1 : 0;
  }
  CHECK(right == 2'000);
  CHECK(builds == 1'000);
}

}  // namespace
}  // namespace tests
