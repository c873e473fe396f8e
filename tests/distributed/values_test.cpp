#include <unistd.h>

#include <thread>

#include "runtime/thread_count.h"
#include "tests/distributed/ranks.h"

namespace tests {
namespace {

using distributed::ends;

TEST_CASE_METHOD(Ranks, "the group is the launcher's") {
  const char* started = std::getenv("OMPI_COMM_WORLD_SIZE");
  CHECK(std::to_string(size) == (started != nullptr ? started : "1"));
  CHECK(world.local_rank() == rank);
  CHECK(distributed::init() == world);
  CHECK(same(all_gather(rank, world), jit::arange(size)));
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  CHECK(jit::runtime::thread_count() * size <= std::max(cores, size));
}

TEST_CASE_METHOD(Ranks, "every collective takes every dtype") {
  for (int number = 0; number <= static_cast<int>(jit::complex128); ++number) {
    const auto type = static_cast<dtype>(number);
    const auto everything = [&](const array& x) {
      return std::vector{all_sum(x, world),
                         all_mean(x, world),
                         all_gather(x, world),
                         broadcast(x, world, size - 1),
                         shift(x, world),
                         shift(x, world, -1, ends::periodic),
                         is_complex(type) ? x : all_max(x, world)};
    };
    // The first rides with the roll call, and the second goes to MPI's own collectives.
    const jit::function compiled(everything, jit::signature{jit::spec(type, {"n", 2})});
    for (const std::int64_t rows : {3, 20'000, 0}) {
      CAPTURE(type, rows);
      const array all = inputs(type, {rows, 2});
      const std::vector<array> found = compiled(all[rank]);
      CHECK(same(found[0], type == jit::bool_ ? jit::sum(all, 0) : jit::sum(all, 0, type)));
      CHECK((found[1].dtype() == jit::mean(all, 0).dtype() &&
             near(found[1], jit::mean(all, 0), 1e-6)));
      CHECK(same(found[2], all));
      CHECK(same(found[3], all[-1]));
      CHECK(same(found[4], rank > 0 ? all[rank - 1] : jit::zeros_like(all[0])));
      CHECK(same(found[5], all[(rank + 1) % size]));
      if (!is_complex(type)) CHECK(same(found[6], jit::max(all, 0)));
    }
  }
}

TEST_CASE_METHOD(Ranks, "special values come through") {
  const double nan = -std::numeric_limits<double>::quiet_NaN();
  for (const dtype type : {jit::float16, jit::float32, jit::float64}) {
    const array x = jit::asarray({rank == size - 1 ? nan : jit::inf, -1.0 - rank, -jit::inf}, type);
    CHECK(same(all_max(x, world), jit::asarray({nan, -1.0, -jit::inf}, type)));
  }
  const std::uint64_t greatest = UINT64_MAX;
  CHECK(all_max(jit::asarray(rank == 0 ? greatest : 1UL), world).item<std::uint64_t>() == greatest);
  // Added in 16 bits, the sum would be infinite.
  CHECK(same(all_mean(jit::asarray(60'000, jit::float16), world),
             jit::asarray(60'000, jit::float16)));
}

struct Pair {
  array first;
  std::vector<array> rest;
};
JIT_TREE(Pair, first, rest);

TEST_CASE_METHOD(Ranks, "trees of small and large arrays go eagerly") {
  Pair all{inputs(jit::int8, {}), {}};
  for (const int count : {5, 100'000, 3000, 0, 3001, 3002, 3003, 7})
    all.rest.push_back(inputs(jit::float32, {count}, count));
  all.rest.push_back(inputs(jit::float64, {7000}));
  const Pair own = jit::tree_map([&](const array& x) { return x[rank]; }, all);
  const std::vector<array> sums = jit::leaves(all_sum(own, world));
  const std::vector<array> stacks = jit::leaves(all);
  for (std::size_t i = 0; i < sums.size(); ++i)
    CHECK(same(sums[i], jit::sum(stacks[i], 0, stacks[i].dtype())));
}

TEST_CASE_METHOD(Ranks, "halos come from both neighbours") {
  const auto [previous, next] = exchange_halos(10 + rank, 20 + rank, world);
  CHECK(previous.item<int>() == (rank > 0 ? 19 + rank : 0));
  CHECK(next.item<int>() == (rank < size - 1 ? 11 + rank : 0));
  const auto [before, after] = exchange_halos(10 + rank, 20 + rank, world, ends::periodic);
  CHECK(before.item<int>() == 20 + ((rank + size - 1) % size));
  CHECK(after.item<int>() == 10 + ((rank + 1) % size));
  CHECK(shift(1, world, 100).item<int>() == 0);
}

TEST_CASE_METHOD(Ranks, "collectives run in loops and branches") {
  const jit::function f([&](const array& x) {
    const array grown = jit::fori_loop(
        0, 3, [&](const array&, const array& c) { return c + all_sum(x, world); }, x);
    const auto is_small = [&](const array& c) { return all_max(c, world) < 100; };
    const array doubled = jit::while_loop(is_small, [](const array& c) { return 2 * c; }, x);
    return std::tuple(grown, doubled,
                      jit::cond(x > 0, [&] { return broadcast(x, world); }, [&] { return x; }));
  });
  const auto [grown, doubled, chosen] = f(jit::asarray(rank + 1));
  CHECK(grown.item<int>() == rank + 1 + (3 * size * (size + 1) / 2));
  CHECK(doubled.item<int>() == (rank + 1) * (size == 1 ? 128 : 64));
  CHECK(chosen.item<int>() == 1);
}

TEST_CASE_METHOD(Ranks, "what a rank does with a result does not change what it sends") {
  // Rank 0 has a constant operand that it sends twice, in a loop, and ignores one result.
  const jit::function f([&](const array& x) {
    const auto step = [&](const array& i, const array& total) {
      const array first = all_sum(rank == 0 ? jit::asarray(1) : x + 0 * i + 0 * total, world);
      const array second = all_sum(rank == 0 ? jit::asarray(1) : first, world);
      return total + (rank == 0 ? first : second);
    };
    return jit::fori_loop(0, 2, step, 0);
  });
  CHECK(f(jit::asarray(1)).item<int>() == 2 * (rank == 0 ? size : 1 + (size * (size - 1))));

  const auto both = [&](const array& x) {
    return std::vector{all_sum(x, world), all_max(x, world)};
  };
  const std::vector<array> found =
      rank == 0 ? both(jit::asarray(rank)) : jit::function(both)(jit::asarray(rank));
  CHECK(same(jit::stack(found), jit::asarray({size * (size - 1) / 2, size - 1})));
}

TEST_CASE_METHOD(Ranks, "independent collectives are sent together") {
  const jit::function f([&](const array& x) {
    const array a = jit::exp(all_sum(jit::sin(x), world));
    const array b = all_max(jit::sum(x), world);
    return all_sum(a * b, world);
  });
  const jit::lowered plan = f.lower(jit::ones(8));
  const std::string text = plan.text(jit::stage::fused);
  const std::string_view joined = "sent with the next";
  CHECK(has(text, size > 1 ? joined : "kernel"));
  CHECK(text.find(joined) == text.rfind(joined));
  const auto page =
      std::filesystem::temp_directory_path() / fmt::format("collectives{}.html", getpid());
  plan.write_html(page);
  CHECK(std::filesystem::remove(page));
}

TEST_CASE_METHOD(Ranks, "a program's own communicator is adopted") {
  int is_running = 0;
  MPI_Initialized(&is_running);
  if (is_running == 0) {
    CHECK(has(message_of<jit::device_error>([] { distributed::init(MPI_COMM_WORLD); }),
              "MPI is not running"));
    return;
  }
  MPI_Comm evens_or_odds = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &evens_or_odds);
  const distributed::group half = distributed::init(evens_or_odds);
  MPI_Comm_free(&evens_or_odds);
  CHECK(half.rank() == rank / 2);
  const jit::function f(
      [&](const array& x) { return std::pair(all_gather(x, half), all_sum(x, world)); });
  CHECK(same(f(rank).first, jit::arange(rank % 2, size, 2)));
}

TEST_CASE_METHOD(Ranks, "misuse is refused") {
  CHECK(has(message_of<jit::index_error>([&] { broadcast(1, world, size); }), "there is no rank"));
  CHECK(has(message_of<jit::dtype_error>([&] { all_max(jit::ones(1, jit::complex64), world); }),
            "no order"));
  CHECK(has(message_of<jit::trace_error>([&] {
              jit::function([&] { return jit::zeros(all_sum(1, world).item<int>()); })();
            }),
            "traced"));
}

TEST_CASE_METHOD(Ranks, "ranks that disagree are all told who", "[several]") {
  const bool is_odd = rank == size - 1;
  const std::string who = fmt::format("rank {} is at ", size - 1);
  const auto sum_of = [&](const array& x) {
    return message_of<jit::shape_error>([&] { all_sum(x, world); });
  };
  CHECK(
      has(sum_of(is_odd ? jit::ones({2, 3}) : jit::ones({3, 2})), who + "a sum of float64[2, 3]"));
  CHECK(has(sum_of(jit::ones(is_odd ? 100'000 : 1)), "rank 0 is at a sum of float64[1]"));
  CHECK(has(sum_of(jit::ones(is_odd ? 0 : 1)), who + "a sum of float64[0]"));
  CHECK(
      has(sum_of(jit::ones(2, is_odd ? jit::float16 : jit::float32)), who + "a sum of float16[2]"));
  CHECK(has(message_of<jit::shape_error>([&] { broadcast(1, world, is_odd ? 1 : 0); }),
            "with root 1"));
  CHECK(has(message_of<jit::shape_error>([&] { is_odd ? all_max(1, world) : all_sum(1, world); }),
            who + "a max"));
  CHECK(all_sum(1, world).item<int>() == size);

  jit::aot_library library("sums");
  library.add(
      "total", [&](const array& x) { return all_sum(x, world); }, jit::spec(jit::float32, {2}));
  CHECK(has(message_of<jit::trace_error>([&] { library.write("never"); }), "has a collective"));
}

TEST_CASE_METHOD(Ranks, "a message may pass 2 GiB", "[.large]") {
  const std::int64_t count = (std::int64_t{1} << 29) + 5;
  const auto ramp = [&](int start) { return jit::arange(count, jit::int32) + start; };
  const array own = jit::function(ramp)(rank);
  const jit::function equals([&](const array& x, int factor, int start) {
    return jit::all(x == factor * ramp(0) + start);
  });
  CHECK(equals(all_sum(own, world), size, size * (size - 1) / 2).item<bool>());
  CHECK(equals(broadcast(own, world, size - 1), 1, size - 1).item<bool>());
  CHECK(equals(shift(own, world, 1, ends::periodic), 1, (rank + size - 1) % size).item<bool>());
}

}  // namespace
}  // namespace tests
