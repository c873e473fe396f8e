// The expected values are NumPy's, and the costs opt_einsum's.
#include <algorithm>

#include "frontend/numpy/contraction_order.h"
#include "tests/support/behaviour.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::einsum;
using X = const array&;

TEST_CASE("einsum of one operand", "[einsum]") {
  CHECK(gives([](X x) { return einsum("aZ", x); }, {2, 3}, {3, 2}, {-9, 12, -2, 19, 5, -3}));
  CHECK(gives([](X x) { return einsum("ii", x); }, {3, 3}, {}, {28}));
  CHECK(gives([](X x) { return einsum("ijii->ji", x); }, {2, 3, 2, 2}, {3, 2},
              {-9, 9, 19, 8, 18, 7}));
  CHECK(gives([](X x) { return einsum(" i ... -> ... ", x); }, {2, 1, 3}, {1, 3}, {3, 17, 2}));
  CHECK(gives([](X x) { return einsum("", x); }, {}, {}, {-9}));
}

TEST_CASE("einsum of two operands", "[einsum]") {
  CHECK(gives([](X x) { return einsum("ij,kj->ki", x, x * x); }, {2, 3}, {2, 2},
              {-612, 973, -1973, 8560}));
  CHECK(gives([](X x) { return einsum("ij,ji->i", x, x.T()); }, {2, 3}, {2}, {110, 514}));
  CHECK(gives([](X x) { return einsum("ij,k->kj", x, x[0]); }, {2, 3}, {3, 3},
              {-27, -153, -18, -6, -34, -4, 15, 85, 10}));
  CHECK(gives([](X x) { return einsum("ijb,bjk->kbi", x, x); }, {2, 3, 2}, {2, 2, 2},
              {467, 111, 199, 2, 21, 199, -100, 237}));
  CHECK(gives([](X x) { return einsum("...j,...j", x, scattered({2, 3})); }, {2, 1, 3}, {2, 2},
              {110, -161, -161, 514}));
  CHECK(gives([](X x) { return einsum("ij,jk", x, scattered({3, 2})); }, {2, 1}, {2, 2},
              {-135, -63, -30, -14}));
  CHECK(gives([](X x) { return einsum("ij,kj", x, x); }, {2, 0}, {2, 2}, {0, 0, 0, 0}));
  CHECK(gives([](X x) { return einsum(",i", 3, x); }, {2}, {2}, {-27, -6}));
}

TEST_CASE("einsum of many operands", "[einsum]") {
  CHECK(gives([](X x) { return einsum("ij,jk,jl,mm->lki", x, x, x, x); }, {2, 2}, {2, 2, 2},
              {-2337, 2115, -846, 2430, -846, 2430, -972, 5244}));
  const array turn = make(int64, {2, 2}, {1, 1, 1, 0});
  CHECK(holds(einsum("ab,bc,cd,de,ef,fg,gh,hi,ij,jk,kl", Arrays(11, turn)), int64, {2, 2},
              {144, 89, 89, 55}));
  std::string many = "i";
  for (int i = 1; i < 1000; ++i) many += ",i";
  CHECK(holds(einsum(many, Arrays(1000, make(int64, {-1, 1, 0}))), int64, {}, {2}));
}

TEST_CASE("einsum promotes once, and rounds 16-bit floats once", "[einsum]") {
  const array bytes = make(int8, {100, 100});
  CHECK(holds(einsum("i->", bytes), int8, {}, {-56}));
  CHECK(holds(einsum("i,j->j", bytes, make(int16, {1})), int16, {1}, {200}));
  CHECK(holds(einsum("i->", make(bool_, {1, 1})), bool_, {}, {1}));
  const array halves = make(float16, {2048, 1});
  CHECK(holds(einsum("i,j->", halves, make(float16, {1, 2})), float16, {}, {6148}));
  const jit::promotion_scope strict(jit::promotion::strict);
  CHECK(throws_here<jit::dtype_error>([&] { einsum("i,i", bytes, halves); }, {"einsum", "strict"}));
}

TEST_CASE("einsum says what is wrong with its subscripts", "[einsum]") {
  const array x = scattered({2, 3});
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"ij", "describe 1 operands, but there are 2"},
      {"ij,ij,", "describe 3 operands"},
      {"ij,i", "operand 1 has 2 axes but 1 labels"},
      {"ijk...,ij", "operand 0 has 2 axes but 3 labels"},
      {"i1,ij", "\"1\" at position 1"},
      {"ij,i\xff", "position 4"},
      {"i..,ij", "three dots"},
      {"......,ij", "only one ellipsis"},
      {"ij,ij- >i", "one \"->\""},
      {"ij,ij->i->j", "position 8"},
      {"ij,ij->i,j", "only one result"},
      {"ij,ij->k", "'k' is in the result but in no operand"},
      {"ij,ij->ii", "'i' is in the result twice"},
      {"i...,ij->i", "no place for the axes of the ellipsis"},
      {"ii,ij", "'i' is repeated in operand 0"},
      {"ij,ji", "'j' has size 2 in operand 1"},
      {"i...,...j", "an axis of the ellipsis has size 2"},
      {std::string(1'000'000, 'i'), "(cut short): no array has more than 32 axes"}};
  for (const auto& mistake : mistakes) {
    const Texts parts = {"einsum", mistake.second};
    CHECK(throws_here<jit::shape_error>([&] { einsum(mistake.first, x, x); }, parts));
  }
}

TEST_CASE("einsum keeps its intermediates small", "[einsum]") {
  const array thin = jit::ones({500, 2});
  const jit::function chain([](X a) { return einsum("ij,kj,kl->il", a, a, a); });
  CHECK(chain.lower(thin).workspace_bytes() < 1000);
  const jit::function traced([](X a) { return einsum("ij,ij->", a, a); });
  CHECK(traced.lower(thin).workspace_bytes() == 0);
}

/// The multiplications that the chosen order takes. Label `a` has the first size, and so on.
std::int64_t cost_of(const Texts& operands, const std::string& result, const Sizes& given) {
  using namespace jit::frontend;
  const auto set_of = [](const std::string& labels) {
    LabelSet set;
    for (const char label : labels) set.set(label - 'a');
    return set;
  };
  LabelSizes sizes{};
  std::ranges::copy(given, sizes.begin());
  std::vector<LabelSet> terms;
  for (const std::string& labels : operands) terms.push_back(set_of(labels));
  std::int64_t total = 0;
  for (const ContractionStep& step : contraction_order(terms, set_of(result), sizes)) {
    std::int64_t cost = 1;
    for (std::size_t label = 0; label < given.size(); ++label) {
      if (terms[step.left][label] || terms[step.right][label]) cost *= given[label];
    }
    total += cost;
    terms.push_back(step.kept);
  }
  REQUIRE(terms.back() == set_of(result));
  return total;
}

TEST_CASE("the order of a few operands is the cheapest", "[einsum]") {
  CHECK(cost_of({"ab", "bc", "cd", "de", "ef", "fg"}, "ag", {30, 35, 15, 5, 10, 20, 25}) == 15125);
  CHECK(cost_of({"ea", "fb", "abcd", "gc", "hd"}, "efgh", {10, 11, 12, 13, 5, 20, 7, 30}) ==
        518960);
  CHECK(cost_of({"a", "b", "abc"}, "c", {2, 2, 1000}) == 4004);
  CHECK(cost_of({"abc", "bd", "cde", "ef", "fga", "gh", "hi", "ij"}, "j",
                {3, 9, 4, 12, 2, 7, 20, 5, 11, 6}) == 1763);
}

TEST_CASE("the order of many operands costs no more than opt_einsum's greedy one", "[einsum]") {
  CHECK(cost_of({"ab", "bc", "cd", "de", "ef", "fg", "gh", "hi", "ij", "jk", "kl", "lm", "m"}, "a",
                {40, 7, 90, 3, 55, 60, 8, 31, 77, 5, 64, 20, 50}) <= 51380);
  CHECK(cost_of({"aj", "abk", "bcl", "cm", "djn", "deko", "eflp", "fmq", "gn", "gho", "hip", "iq"},
                "", {2, 3, 4, 5, 6, 2, 3, 4, 5, 6, 2, 3, 4, 5, 6, 2, 3}) <= 5928);
}

}  // namespace
}  // namespace tests
