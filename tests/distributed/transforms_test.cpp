// Each collective is checked beside its twin on the stacked inputs of all ranks, in one process.
#include "examples/classifier.h"
#include "tests/distributed/ranks.h"

namespace tests {
namespace {

struct Twins {
  const char* name;
  Unary apart;
  Unary stacked;
};

std::vector<Twins> twins(const distributed::group& world) {
  const int size = world.size();
  const auto to_all = [=](const array& x) { return jit::stack(std::vector(size, x)); };
  const auto shifted = [=](const array& all, int offset) {
    const array source = jit::expand_dims(jit::arange(size) - offset, 1);
    return jit::where((source >= 0) & (source < size), jit::roll(all, offset, 0), 0);
  };
  return {
      {"sum", [=](const array& x) { return all_sum(x, world); },
       [=](const array& all) { return to_all(jit::sum(all, 0)); }},
      {"mean", [=](const array& x) { return all_mean(x, world); },
       [=](const array& all) { return to_all(jit::mean(all, 0)); }},
      {"max", [=](const array& x) { return all_max(x, world); },
       [=](const array& all) { return to_all(jit::max(all, 0)); }},
      {"gather", [=](const array& x) { return all_gather(x, world); }, to_all},
      {"broadcast", [=](const array& x) { return broadcast(x, world, size - 1); },
       [=](const array& all) { return to_all(all[-1]); }},
      {"shift", [=](const array& x) { return shift(x, world, -1); },
       [=](const array& all) { return shifted(all, -1); }},
      {"rotate", [=](const array& x) { return shift(x, world, 1, distributed::ends::periodic); },
       [=](const array& all) { return jit::roll(all, 1, 0); }},
  };
}

/// The gradient of the sum, over the ranks, of a weighted sum of squares.
Unary slope(const Unary& f, const array& weights) {
  return jit::grad([=](const array& x) { return jit::sum(jit::square(f(x)) * weights); });
}

TEST_CASE_METHOD(Ranks, "a derivative goes through collectives that only other ranks need") {
  const int size = world.size();
  const bool is_first = world.rank() == 0;
  const array x = jit::arange(2.0) + 1 + (10 * world.rank());
  const array ones = jit::ones({2});
  const auto both_gradients_are = [&](const Unary& loss, const array& expected) {
    const Unary looped = [&](const array& a) {
      return jit::fori_loop(
          0, 2, [&](const array&, const array& total) { return total + loss(a) / 2; },
          jit::zeros({}));
    };
    bool all_right = true;
    for (const Unary& f :
         {loss, Unary(jit::function(loss)), Unary(jit::checkpoint(loss)), looped}) {
      all_right &= jit::all(jit::grad(f)(x) == expected).item<bool>();
      all_right &= jit::all(jit::function(jit::grad(f))(x) == expected).item<bool>();
    }
    return all_right;
  };
  CHECK(both_gradients_are(
      [&](const array& a) {
        const array plain = all_sum(a, world);
        const array squares = all_sum(a * a, world);
        return jit::sum(is_first ? plain : squares);
      },
      1 + 2 * (size - 1) * x));
  CHECK(both_gradients_are(
      [&](const array& a) {
        const array firsts = all_sum(is_first ? a : ones, world);
        const array others = all_sum(is_first ? ones : a, world);
        return jit::sum(firsts + 10 * others);
      },
      ones * (is_first ? size : 10 * size)));
  CHECK(both_gradients_are(
      [&](const array& a) {
        const array squares = all_sum(a * a, world);
        return is_first ? jit::sum(squares) : jit::zeros({});
      },
      2 * x));
  CHECK(both_gradients_are(
      [&](const array& a) { return jit::sum(broadcast(is_first ? a : ones, world)); },
      ones * (is_first ? size : 0)));

  // Ranks that keep different values on an eager tape.
  CHECK(both_gradients_are(
      [&](const array& a) {
        array total = all_sum(a, world);
        if (is_first) total(0) = 0.0;
        return jit::sum(total);
      },
      jit::asarray({size - 1.0, 1.0 * size})));
  const jit::function scaled([&](const array& a) {
    const array total = all_sum(a, world);
    return is_first ? total : 2 * total;
  });
  CHECK(both_gradients_are([&](const array& a) { return jit::sum(scaled(a)); },
                           ones * ((2 * size) - 1)));
  CHECK(both_gradients_are(
      [&](const array& a) {
        const array count = all_sum(jit::ones({}, jit::int32), world);
        return is_first ? jit::sum(a) * count : jit::sum(a);
      },
      ones * (is_first ? size : 1)));

  // Custom rules whose tangents are constants on some ranks.
  const auto stopped = jit::custom_jvp(
      [](const array& a) { return a; },
      [](const array& a, const array&) { return std::pair(a, jit::zeros_like(a)); });
  CHECK(both_gradients_are(
      [&](const array& a) { return jit::sum(all_sum(is_first ? stopped(a) : a, world)); },
      ones * (is_first ? 0 : size)));
  const auto weighted = [&](const array& a, const array& b) {
    const array firsts = all_sum(a, world);
    return firsts + 10 * all_sum(b, world);
  };
  const auto with_rule = jit::custom_jvp(
      weighted, [&](const array& a, const array& b, const array& da, const array& db) {
        const array y = weighted(a, b);
        return std::pair(y, weighted(da, db));
      });
  CHECK(both_gradients_are(
      [&](const array& a) { return jit::sum(is_first ? with_rule(a, ones) : with_rule(ones, a)); },
      ones * (is_first ? size : 10 * size)));

  const bool is_last = world.rank() == size - 1;
  CHECK(both_gradients_are(
      [&](const array& a) {
        const auto [below, above] = exchange_halos(a[0], a[1], world);
        return jit::sum(a) + (is_first ? jit::zeros({}) : 2 * below) +
               (is_last ? jit::zeros({}) : 4 * above);
      },
      jit::asarray({is_first ? 1.0 : 5.0, is_last ? 1.0 : 3.0})));
}

TEST_CASE_METHOD(Ranks, "a derivative goes through a region that only other ranks give a float") {
  const bool is_first = world.rank() == 0;
  const array x = jit::asarray(3.0);
  const bool sends_floats = GENERATE(true, false);
  CAPTURE(sends_floats);
  // The first rank adds a square to its total, and the others only count.
  const auto step = [&](const array& a, const array& total) {
    const array one = jit::ones({}, jit::int32);
    if (!sends_floats) {
      const array positive = all_max((total >= 0).astype(jit::int32), world);
      return total + (is_first ? a * a * positive : one);
    }
    const array sum = all_sum(is_first ? a * a : total.astype(x.dtype()), world);
    return total + (is_first ? sum : one);
  };
  const array start = jit::zeros({}, is_first ? x.dtype() : jit::int32);
  const auto twice = [&](const array& a, const array& total) { return step(a, step(a, total)); };
  const std::vector<Unary> regions{
      [&](const array& a) {
        return jit::fori_loop(
            0, 2, [&](const array&, const array& t) { return step(a, t); }, start);
      },
      [&](const array& a) {
        using State = std::tuple<array, array>;
        const auto [count, total] = jit::while_loop(
            [](const State& s) { return std::get<0>(s) < 2; },
            [&](const State& s) { return State(std::get<0>(s) + 1, step(a, std::get<1>(s))); },
            State(jit::zeros({}, jit::int32), start));
        return total;
      },
      [&](const array& a) {
        return jit::checkpoint([&](const array& total) { return twice(a, total); })(start);
      },
      [&](const array& a) {
        return jit::cond(a > 0, [&] { return twice(a, start); }, [&] { return array(start); });
      }};
  for (const Unary& region : regions) {
    const auto loss = [&](const array& a) { return region(a).astype(x.dtype()) + a; };
    const double expected = is_first ? 13 : 1;
    CHECK(jit::grad(loss)(x).item<double>() == expected);
    CHECK(jit::function(jit::grad(loss))(x).item<double>() == expected);
  }
}

TEST_CASE_METHOD(Ranks, "ranks that differentiate differently are told so", "[several]") {
  const bool is_first = world.rank() == 0;
  const Unary total = [&](const array& a) { return all_sum(a, world); };
  const Unary loss = [&](const array& a) {
    return jit::sum(is_first ? jit::checkpoint(total)(a) : total(a));
  };
  const std::string message =
      message_of<jit::shape_error>([&] { jit::function(jit::grad(loss))(jit::ones({2})); });
  CHECK(
      has(message, "rank 1 is at a sum of float64[2], for the transpose of the tangent of a call"));
  CHECK(has(message, "rank 0 is at a sum of float64[2], for the repeat of a call"));
}

TEST_CASE_METHOD(Ranks, "derivatives are those of the program of all ranks") {
  for (const auto& [name, apart, stacked] : twins(world)) {
    CAPTURE(name);
    const auto first_and_second = [](const Unary& f, const array& x, const array& dx,
                                     const array& weights) {
      const auto [once, twice] = jit::jvp(slope(f, weights), std::tuple(x), std::tuple(dx));
      return jit::stack({once, twice, slope(slope(f, weights), dx)(x)}, -1);
    };
    const jit::signature by_rank{jit::spec(jit::float64, {"n"}), jit::spec(jit::float64, {"n"}),
                                 jit::spec(jit::float64, {})};
    const jit::function compiled(
        [&, f = apart](const array& x, const array& dx, const array& w) {
          return first_and_second(f, x, dx, w);
        },
        by_rank);
    for (const int count : {6, 5000}) {
      const array all = inputs(jit::float64, {count});
      const array directions = inputs(jit::float64, {count}, 1);
      const array weights = jit::expand_dims(
          jit::arange(size) + 1.0, stacked(all).ndim() == 2 ? jit::axes(1) : jit::axes{1, 2});
      const array wanted = first_and_second(stacked, all, directions, weights)[rank];
      CHECK(near(compiled(all[rank], directions[rank], rank + 1.0), wanted));
      CHECK(near(slope(apart, rank + 1.0)(all[rank]), wanted(jit::slice(), 0)));
    }
  }
}

TEST_CASE_METHOD(Ranks,
                 "a rank that has no use for a result joins in a Jacobian by a factor of 0") {
  const array x = jit::arange(3.0) + 1 + (10 * rank);
  const Unary f = [&](const array& a) {
    const array squares = all_sum(a * a, world);
    return rank == 0 ? squares : a + (0 * squares);
  };
  const array expected = jit::diag((2 * x) + (rank == 0 ? 0 : 1));
  CHECK(same(jit::jacrev(f)(x), expected));
  CHECK(same(jit::function(jit::jacrev(f))(x), expected));
}

TEST_CASE_METHOD(Ranks, "vmap sends a whole batch at once") {
  const array all = inputs(jit::float64, {4, 3});
  for (const auto& [name, apart, stacked] : twins(world)) {
    CAPTURE(name);
    CHECK(near(jit::vmap(apart)(all[rank]), jit::vmap(stacked, {1}, 1)(all)[rank]));
    CHECK(near(jit::vmap(slope(apart, 1.0))(all[rank]),
               jit::vmap(slope(stacked, 1.0), {1}, 1)(all)[rank]));
  }
}

TEST_CASE_METHOD(Ranks, "gradients go back through loops and checkpoints") {
  const auto looped = [](const Unary& f) -> Unary {
    return [f](const array& x) {
      const auto step = [&](const array& c) { return jit::sin(c) + 0.1 * f(c * x); };
      const array scanned = jit::fori_loop(
          0, 3, [&](const array&, const array& c) { return jit::checkpoint(step)(c); }, x);
      using Carry = std::pair<array, array>;
      return jit::while_loop([](const Carry& c) { return c.first < 2; },
                             [&](const Carry& c) { return Carry(c.first + 1, step(c.second)); },
                             Carry(0, scanned))
          .second;
    };
  };
  const array all = inputs(jit::float64, {3}) / 9;
  const Twins sum = twins(world).front();
  CHECK(near(jit::function(slope(looped(sum.apart), 1.0))(all[rank]),
             slope(looped(sum.stacked), 1.0)(all)[rank]));
}

TEST_CASE_METHOD(Ranks, "the classifier's gradients match those of one process") {
  const Dataset data = classifier::load("t10k");
  const classifier::Model model = classifier::initial_model(jit::random::key(0));
  const array batch = jit::arange(128) * 7;
  const jit::function gradient(classifier::loss_and_gradient);
  const std::vector<array> shared = jit::leaves(gradient(model, data, batch, world));
  const std::vector<array> alone = jit::leaves(gradient(model, data, batch, distributed::group()));
  for (std::size_t i = 0; i < alone.size(); ++i) {
    const array scale = jit::max(jit::abs(alone[i]));
    CHECK(near(shared[i] / scale, alone[i] / scale, 1e-6));
  }
}

}  // namespace
}  // namespace tests
