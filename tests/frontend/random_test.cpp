// Random streams. The expected numbers are JAX's, with 64-bit types on.
#include <complex>
#include <set>
#include <thread>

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

TEST_CASE("16-bit floats", "[random]") {
  const auto table = [](dtype type) {
    return [type](const array& key) {
      return jit::concatenate({random::uniform(key, {4}, type),
                               random::uniform(key, {4}, type, -2, 5),
                               random::normal(key, {4}, type), random::gumbel(key, {3}, type)})
          .astype(float64);
    };
  };
  CHECK(draws(42, table(float16),
              make(float64, {0.076171875, 0.1904296875, 0.9755859375, 0.7568359375, -1.466796875,
                             -0.6669921875, 4.828125, 3.296875, -1.4296875, -0.87548828125,
                             1.974609375, 0.69677734375, -0.9453125, -0.505859375, 3.69921875})));
  CHECK(draws(
      42, table(bfloat16),
      make(float64, {0.6328125, 0.84375, 0.96875, 0.8359375, 2.4375, 3.90625, 4.78125, 3.84375,
                     0.34375, 1.015625, 1.890625, 0.984375, 0.78125, 1.7734375, 3.453125})));
}

TEST_CASE("complex normals", "[random]") {
  const auto parts = [](dtype type) {
    return [type](const array& key) {
      const array z = random::normal(key, {2}, type);
      return jit::concatenate({jit::real(z), jit::imag(z)});
    };
  };
  CHECK(draws(42, parts(complex64),
              make(float32, {0.05368746, -0.34389618, 0.42833984, 0.56500947}), 1e-6));
  CHECK(draws(42, parts(complex128),
              make(float64, {-0.5093295292642132, -0.18428781404443714, 0.45954304860759587,
                             0.08377702715980621}),
              1e-14));
}

TEST_CASE("exponential and Gumbel floats", "[random]") {
  CHECK(draws(
      42, [](const array& key) { return random::exponential(key, {3}); },
      make(float64, {0.5563942243855916, 0.015123860720489336, 0.8536549993431988}), 1e-15));
  CHECK(draws(
      42, [](const array& key) { return random::gumbel(key, {3}); },
      make(float64, {0.16062720630382138, -1.4348544993307841, 0.5890136500161952}), 1e-15));
}

TEST_CASE("integers of every width, up to the ends of their range", "[random]") {
  const auto integers = [](std::int64_t low, std::int64_t high, dtype type) {
    return random::randint(random::key(42), {4}, low, high, type);
  };
  CHECK(holds(integers(-128, 128, int8), int8, {4}, {68, -110, 55, 65}));
  CHECK(holds(integers(0, 256, uint8), uint8, {4}, {196, 18, 183, 193}));
  CHECK(holds(integers(-1000, 1000, int16), int16, {4}, {-356, -86, -929, -631}));
  CHECK(holds(integers(-5, 1'000'000, uint16), uint16, {4}, {13508, 45074, 33975, 48321}));
  CHECK(holds(integers(0, 1LL << 32, uint32), uint32, {4},
              {3125294276, 3383865362, 780371127, 1127988417}));
  CHECK(holds(integers(INT32_MIN, 1LL << 31, int32), int32, {4},
              {977810628, 1236381714, -1367112521, -1019495231}));
  CHECK(holds(integers(3, INT64_MAX, uint64), uint64, {4},
              {4466307427195926076, 869870568124700357, 1104727848944880794, 5941106550063542322}));
}

TEST_CASE("categories", "[random]") {
  const array logits = make(float64, {2, 3}, {0, 1, 2, 3, 0, -1});
  CHECK(draws(
      42, [&](const array& key) { return random::categorical(key, logits); }, make(int64, {2, 0})));
  CHECK(holds(random::categorical(random::key(42), logits, 0), int64, {3}, {1, 1, 0}));
  CHECK(holds(random::categorical(random::key(42), logits, -1, {4, 2}), int64, {4, 2},
              {2, 0, 1, 0, 2, 0, 1, 0}));
}

TEST_CASE("permutations", "[random]") {
  const array key = random::key(42);
  CHECK(draws(
      42, [](const array& k) { return random::permutation(k, 8); },
      make(int64, {7, 4, 2, 5, 3, 6, 0, 1})));
  CHECK(holds(random::permutation(key, jit::arange(8).reshape(2, 4), -1), int64, {2, 4},
              {2, 3, 0, 1, 6, 7, 4, 5}));
  // This one takes two rounds.
  CHECK(holds(random::permutation(key, 2000)(jit::slice(5)), int64, {5},
              {1474, 815, 539, 874, 1693}));
  CHECK(holds(random::permutation(key, 0), int64, {0}, {}));
  const auto first = [&](const array& x) { return random::permutation(key, x)[0]; };
  CHECK(holds(jit::grad(first)(jit::zeros({8})), float64, {8}, {0, 0, 0, 0, 0, 0, 0, 1}));
}

TEST_CASE("choices", "[random]") {
  const array key = random::key(42);
  const array p = make(float64, {0.1, 0.2, 0, 0.3, 0.4});
  CHECK(holds(random::choice(key, 5, {6}), int64, {6}, {0, 3, 3, 1, 0, 1}));
  CHECK(holds(random::choice(key, 5, {2, 2}, false), int64, {2, 2}, {4, 2, 3, 0}));
  CHECK(draws(
      42, [&](const array& k) { return random::choice(k, 5, {8}, true, p); },
      make(int64, {3, 4, 3, 1, 3, 3, 3, 3})));
  CHECK(holds(random::choice(key, 5, {4}, false, p), int64, {4}, {4, 3, 0, 1}));
  CHECK(holds(random::choice(key, jit::arange(8).reshape(2, 4), {3}, true, jit::none, 1), int64,
              {2, 3}, {1, 2, 3, 5, 6, 7}));
  CHECK(holds(random::choice(key, jit::zeros({0, 2}), {0}), float64, {0, 2}, {}));
}

TEST_CASE("vmap over keys picks what each key picks alone", "[random]") {
  const array p = make(float64, {0.1, 0.2, 0.3, 0.4});
  const auto pick = [&](const array& key) {
    return jit::concatenate({random::permutation(key, 5), random::choice(key, 4, {3}, true, p),
                             random::categorical(key, p, 0, {3})});
  };
  const array keys = random::split(random::key(7));
  CHECK(same(jit::vmap(pick)(keys), jit::stack({pick(keys[0]), pick(keys[1])})));
}

TEST_CASE("draws take the default float", "[random]") {
  const jit::default_float_scope single(float32);
  const array key = random::key(0);
  for (const array& x :
       {random::uniform(key), random::normal(key), random::exponential(key), random::gumbel(key),
        random::rand(), random::randn(), random::normal(0.0, 1.0, {}), random::uniform(0, 1, {})}) {
    CHECK(x.dtype() == float32);
    CHECK(x.ndim() == 0);
  }
}

TEST_CASE("calls with and without a key are told apart", "[random]") {
  const array key = random::key(0);
  CHECK(random::normal(key, {3}).shape() == jit::shape{3});
  CHECK(random::normal(key, 3, float32).shape() == jit::shape{3});
  CHECK(random::normal(key, {3, 4}, float32).shape() == jit::shape{3, 4});
  CHECK(random::randint(key, 3, 0, 5).shape() == jit::shape{3});
  CHECK(random::normal(0.0, 1.0, {3}).shape() == jit::shape{3});
  CHECK(random::normal(0, 1, 3).shape() == jit::shape{3});
  CHECK(random::normal(0, 1, {3, 4}).shape() == jit::shape{3, 4});
  CHECK(random::normal(0, 1, {3, 4}).dtype() == float64);
  CHECK(holds(random::normal(make(float32, {1, 2, 3}), jit::zeros({1}, float32), {3}), float32, {3},
              {1, 2, 3}));
  CHECK(holds(random::randint(4, 5, {2}), int64, {2}, {4, 4}));
  CHECK(holds(jit::sort(random::permutation(4)), int64, {4}, {0, 1, 2, 3}));
}

TEST_CASE("draws without a key have the parameters asked for", "[random]") {
  const auto after_seed = [](const std::function<array()>& draw) {
    random::seed(3);
    return draw();
  };
  const array unit = after_seed([] { return random::rand({10'000}); });
  const array standard = after_seed([] { return random::randn({10'000}); });
  CHECK(near(after_seed([] { return random::uniform(-2, 5, {10'000}); }), unit * 7 - 2));
  CHECK(near(after_seed([] { return random::normal(3, 0.5, {10'000}); }), standard * 0.5 + 3));
  // Four standard errors.
  CHECK(std::abs(unit.mean().item<double>() - 0.5) < 0.012);
  CHECK(std::abs(standard.mean().item<double>()) < 0.04);
  CHECK(std::abs(standard.std().item<double>() - 1) < 0.03);
}

/// Whether no two elements are equal.
bool all_differ(const array& x) {
  const std::vector<double> values = x.to_vector<double>();
  return std::set(values.begin(), values.end()).size() == values.size();
}

TEST_CASE("draws without a key are fresh at each call, and repeat after a seed", "[random]") {
  const jit::function inner([](const array& x) { return x + random::rand({2}); });
  const jit::function outer([&](const array& x) {
    const array first = inner(x);
    const array second = inner(x);
    return jit::concatenate({first, second, random::randn({2})});
  });
  const auto slope = jit::grad([](const array& x) { return jit::sum(x * random::rand({2})); });
  const jit::function compiled_slope(slope);
  const auto slope_of_compiled = jit::grad([&](const array& x) { return jit::sum(x * inner(x)); });
  const array zero = jit::zeros({2});
  const auto run = [&](int seed) {
    random::seed(seed);
    Arrays all;
    for (int repeat = 0; repeat < 2; ++repeat) {
      all.insert(all.end(), {random::rand({2}), inner(zero), outer(zero), slope(zero),
                             compiled_slope(zero), slope_of_compiled(zero)});
    }
    return jit::concatenate(all);
  };
  const array first = run(1);
  CHECK(same(run(1), first));
  CHECK(all_differ(jit::concatenate({first, run(2)})));
}

TEST_CASE("a value and its gradient see the same draw", "[random]") {
  const auto both = jit::value_and_grad([](const array& x) { return x * random::randn(); });
  const jit::function compiled(both);
  for (const auto& [value, slope] : {both(jit::asarray(2.0)), compiled(jit::asarray(2.0))})
    CHECK(same(value, slope * 2));
}

TEST_CASE("gradients flow to the parameters of a draw", "[random]") {
  const array key = random::key(0);
  const auto by_bound = [&](const array& high) {
    return random::uniform(key, {}, float64, 0, high);
  };
  CHECK(near(jit::grad(by_bound)(jit::asarray(3.0)), random::uniform(key)));
  const auto by_mean = [](const array& mean) { return random::normal(mean, 2, {5}).sum(); };
  CHECK(holds(jit::grad(by_mean)(jit::asarray(3.0)), float64, {}, {5}));
}

TEST_CASE("under vmap each member of the batch draws its own numbers", "[random]") {
  const array x =
      jit::vmap([](const array& zero) { return zero + random::rand(); })(jit::zeros({2}));
  CHECK(all_differ(x));
}

TEST_CASE("threads that draw without a key never get the same numbers", "[random][threads]") {
  const jit::function compiled([] { return random::rand({2}); });
  std::vector<Arrays> drawn(4);
  {
    std::vector<std::jthread> threads;
    for (Arrays& own : drawn) {
      threads.emplace_back([&] {
        for (int i = 0; i < 200; ++i) own.push_back(i % 2 == 0 ? compiled() : random::rand({2}));
      });
    }
  }
  std::set<double> distinct;
  for (const Arrays& own : drawn) {
    for (const array& x : own) distinct.insert(x.span<double>().begin(), x.span<double>().end());
  }
  CHECK(distinct.size() == 4 * 200 * 2);
}

TEST_CASE("a draw that is refused uses up no numbers", "[random]") {
  random::seed(5);
  const array expected = random::rand();
  random::seed(5);
  CHECK(throws_here<jit::dtype_error>([] { random::rand({2}, int32); }, {"random::rand", "int32"}));
  CHECK(throws_here<jit::shape_error>([] { random::randn({-1}); }, {"random::randn", "-1"}));
  CHECK(throws_here<jit::error>([] { random::normal(0, -1, {2}); }, {"negative", "-1"}));
  CHECK(throws_here<jit::error>([] { random::randint(3, 3, {2}); }, {"[3, 3)", "above"}));
  CHECK(throws_here<jit::dtype_error>([] { random::permutation(2.5); }, {"integer", "float64"}));
  const array three = jit::ones({3});
  CHECK(throws_here<jit::shape_error>([&] { random::uniform(0, three, {2}); }, {"(3,)", "(2,)"}));
  CHECK(same(random::rand(), expected));
}

TEST_CASE("bad draws are explained", "[random]") {
  using jit::dtype_error;
  using jit::shape_error;
  using namespace random;
  const array k = key(0);
  const array p = jit::ones({3});
  const array rows = jit::ones({2, 3});
  const std::complex<double> i(0, 1);
  CHECK(throws_here<dtype_error>([&] { uniform(k, {}, complex64); }, {"real floats", "complex64"}));
  CHECK(throws_here<dtype_error>([&] { uniform(k, {}, float32, i); }, {"real", "complex128"}));
  CHECK(throws_here<dtype_error>([&] { randint(k, {}, 0, 1, bool_); }, {"integers", "bool"}));
  CHECK(throws_here<dtype_error>([&] { categorical(k, k); }, {"logits", "uint32"}));
  CHECK(throws_here<shape_error>([&] { categorical(k, rows, 1, {3}); }, {"(2,)", "(3,)"}));
  CHECK(throws_here<shape_error>([&] { categorical(k, jit::ones({0})); }, {"no category"}));
  CHECK(throws_here<dtype_error>([&] { permutation(p, 3); }, {"permutation", "random::key"}));
  CHECK(throws_here<shape_error>([&] { permutation(k, p, 1); }, {"permutation", "axis 1"}));
  CHECK(throws_here<shape_error>([&] { choice(k, 3, {4}, false); }, {"4 of 3", "replace"}));
  CHECK(throws_here<shape_error>([&] { choice(k, 0); }, {"choice", "nothing"}));
  CHECK(throws_here<shape_error>([&] { choice(k, 4, {}, true, p); }, {"(4,)", "(3,)"}));
  const jit::function shuffle([&](const array& n) { return permutation(k, n); });
  CHECK(same(shuffle(7), permutation(k, 7)));
  CHECK(throws<shape_error>([&] { shuffle(-1); }, {"random::permutation", "negative"}));
}

}  // namespace
}  // namespace tests
