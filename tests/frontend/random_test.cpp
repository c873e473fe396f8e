// Random streams. The expected numbers are JAX's, with 64-bit types on.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

namespace random = jit::random;

/// Whether `draw` gives `expected` from the key of `seed`, eagerly and compiled.
Verdict draws(int seed, const std::function<array(const array&)>& draw, const array& expected,
              double tolerance = 0) {
  return always_gives(draw, random::key(seed), expected, tolerance);
}

TEST_CASE("a key is the two halves of its seed", "[random]") {
  CHECK(holds(random::key(42), uint32, {2}, {0, 42}));
  CHECK(holds(random::key(-1), uint32, {2}, {4294967295, 4294967295}));
  CHECK(always_gives(random::key, jit::asarray((std::int64_t{1} << 32) + 5), make(uint32, {1, 5})));
}

TEST_CASE("keys split and fold as JAX's do", "[random]") {
  CHECK(draws(
      0, [](const array& key) { return random::split(key); },
      make(uint32, {2, 2}, {1797259609, 2579123966, 928981903, 3453687069})));
  const auto [first, second, third] = random::split<3>(random::key(42));
  CHECK(holds(jit::concatenate({first, second, third}), uint32, {6},
              {1832780943, 270669613, 64467757, 2916123636, 2465931498, 255383827}));
  CHECK(always_gives(random::fold_in, random::key(0), jit::asarray(4),
                     make(uint32, {2285895361, 433833334})));
}

TEST_CASE("bits of every width", "[random]") {
  const auto bits_are = [](int seed, dtype type, const Numbers& values) {
    return draws(
        seed, [&](const array& key) { return random::bits(key, values.size(), type); },
        make(type, values));
  };
  CHECK(bits_are(0, uint32, {4070199207, 4202968722, 1427181096}));
  CHECK(bits_are(42, uint32, {2098992034, 2919706841, 2646866425}));
  CHECK(bits_are(42, uint64, {7871734211187709741, 276886910877598708}));
  CHECK(bits_are(42, uint16, {5026, 12505, 63993}));
  CHECK(bits_are(42, uint8, {162, 217, 249, 215, 21}));
}

TEST_CASE("uniform floats", "[random]") {
  const auto three = [](const array& key) { return random::uniform(key, {3}, float32); };
  CHECK(draws(0, three, make(float32, {0.947667003, 0.978579879, 0.332291484})));
  CHECK(draws(42, three, make(float32, {0.488709569, 0.679797173, 0.616271496})));
  CHECK(holds(random::uniform(random::key(0)), float64, {}, {0.41845711171638644}));
  CHECK(draws(
      42, [](const array& key) { return random::uniform(key, {2, 2}); },
      make(float64, {2, 2},
           {0.4267275666499091, 0.015010069515314584, 0.5741444178995352, 0.7298188969046309})));
  CHECK(draws(
      42, [](const array& key) { return random::uniform(key, {3}, float64, -2, 5); },
      make(float64, {0.9870929665493635, -1.894929513392798, 2.0190109252967465}), 1e-15));
}

TEST_CASE("normal floats", "[random]") {
  const auto three = [](const array& key) { return random::normal(key, {3}, float32); };
  CHECK(draws(0, three, make(float32, {1.622642, 2.025265, -0.4335944}), 1e-5));
  CHECK(draws(42, three, make(float32, {-0.02830462, 0.4671318, 0.2957029}), 1e-5));
  CHECK(draws(
      42, [](const array& key) { return random::normal(key, {4}); },
      make(float64,
           {-0.18471174528191162, -2.169824560397754, 0.18693555179382582, 0.6122653570510959}),
      1e-13));
}

TEST_CASE("a long normal stream is right in its tails and at its end", "[random]") {
  const auto landmarks = [](dtype type) {
    const array x = random::normal(random::key(42), {100'003}, type);
    return jit::stack({x.min(), x.max(), x[-1]});
  };
  CHECK(near(landmarks(float32),
             make(float32, {-4.480391502380371, 4.380119800567627, 0.6493329405784607}), 1e-5));
  CHECK(near(landmarks(float64),
             make(float64, {-4.480111980443948, 4.239669117452375, 0.5830735219159969}), 1e-11));
}

TEST_CASE("integers and bools", "[random]") {
  const auto integers_are = [](std::int64_t low, std::int64_t high, dtype type,
                               const Numbers& values) {
    return draws(
        42, [&](const array& key) { return random::randint(key, values.size(), low, high, type); },
        make(type, values));
  };
  CHECK(integers_are(-5, 100, int32, {94, 49, 76, -1, 84, 19}));
  CHECK(integers_are(0, 10, int64, {5, 8, 3, 1, 5, 6}));
  CHECK(integers_are(0, 1'000'000'000'000, int64, {464050701877, 604979476158, 848944880791}));
  CHECK(integers_are(7, 7, int64, {7, 7}));
  CHECK(draws(
      42, [](const array& key) { return random::bernoulli(key, 0.3, jit::shape{10}); },
      make(bool_, {0, 1, 0, 0, 0, 0, 0, 0, 1, 1})));
}

TEST_CASE("vmap over keys draws what each key draws alone", "[random]") {
  const auto draw = [](const array& key) {
    return random::uniform(random::fold_in(key, 1), {5}, float32);
  };
  const array keys = random::split(random::key(7), 3);
  CHECK(always_gives(jit::vmap(draw), keys,
                     jit::stack({draw(keys[0]), draw(keys[1]), draw(keys[2])})));
}

}  // namespace
}  // namespace tests
