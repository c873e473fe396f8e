#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <fstream>

#include "tests/support/arrays.h"
#include "tests/support/cache_folder.h"
#include "tests/support/catch.h"
#include "tests/support/child.h"
#include "tests/support/graphs.h"

namespace tests {
namespace {

namespace fs = std::filesystem;
using jit::slice;

void set_limit(int resource, rlim_t amount) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(amount, limit.rlim_max);
  setrlimit(resource, &limit);
}

/// Lets the process map only so much more memory.
void leave_room_for(std::int64_t bytes) {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  set_limit(RLIMIT_AS, (pages * sysconf(_SC_PAGESIZE)) + bytes);
}

/// Has the kernel kill this process when it makes a system call.
void die_at(unsigned call) {
  std::array<sock_filter, 4> steps = {
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{steps.size(), steps.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

TEST_CASE("a failed allocation is an error that changes nothing", "[footprint]") {
  constexpr std::int64_t length = 30'000'000;
  const jit::variable state(jit::ones({length}));
  const array held = state.value();  // so that a write must copy
  const jit::function with_a_temporary([](const array& x) { return jit::sort(x)(7); });
  const jit::function with_a_mask([](const array& x) { return x(x > 0); });
  const jit::function with_a_tape(jit::grad([](const array& x, const array& steps) {
    return jit::fori_loop(0, steps, [](const array&, const array& y) { return y * y; }, x);
  }));
  array written = held;
  const std::vector<std::function<void()>> calls = {
      [&] { (void)(held + held); },     [&] { (void)with_a_temporary(held); },
      [&] { (void)with_a_mask(held); }, [&] { (void)with_a_tape(held(0), length); },
      [&] { state.at(0).assign(5); },   [&] { written(0) = 5; }};
  for (std::size_t i = 0; i < calls.size(); ++i) {
    CAPTURE(i);
    CHECK(in_a_child([&] {
            leave_room_for(100 << 20);
            const bool is_refused =
                static_cast<bool>(throws<jit::limit_error>(calls[i], {"out of memory"}));
            set_limit(RLIMIT_AS, RLIM_INFINITY);
            const bool is_unchanged = jit::all((state.value() == 1) & (written == 1)).item<bool>();
            calls[i]();
            return is_refused && is_unchanged;
          }) == "true");
  }
}

TEST_CASE("what LLVM takes to be fatal is an error") {
  Sketch sketch;
  const Example example = sketch.finish({-sketch.input(float32, {3})});
  Target impossible = host_target();
  impossible.triple = "x86_64-unknown-linux-gnu";
  impossible.cpu = "i386";
  impossible.features = "-64bit";
  // LLVM then leaks what it was making, so this has a process of its own.
  CHECK(in_a_child([&] {
          return throws<jit::internal_error>([&] { Compiled(example.graph, impossible); },
                                             {"LLVM gave up", "64-bit"}) &&
                 compiles_correctly(example);
        }) == "true");
}

TEST_CASE("sizes whose product overflows are refused") {
  constexpr std::int64_t huge = std::int64_t{1} << 32;
  const array x = jit::ones({4});
  const array empty = jit::zeros({0, huge});
  const std::vector<Unary> calls = {
      [&](const array&) { return jit::zeros({huge, huge}); },
      [&](const array& a) { return jit::broadcast_to(a, {huge, huge, 4}); },
      [&](const array& a) { return a.reshape(huge, huge, -1); },
      [&](const array& a) { return a.reshape((huge << 30) + 1, 4); },  // which wraps to 4
      [&](const array& a) { return jit::tile(a, {huge, huge}); },
      [&](const array& a) { return jit::repeat(a, huge << 30); },
      [&](const array& a) { return jit::pad(a, huge << 30); },
      [&](const array&) { return jit::eye(huge); },
      [&](const array&) { return jit::arange(INT64_MIN, INT64_MAX); },
      [&](const array&) { return jit::linspace(0, 1, INT64_MAX); },
      [&](const array&) { return jit::random::normal(jit::random::key(0), {huge, huge}); },
      [&](const array&) { return jit::matmul(empty.T(), empty); },
      [&](const array&) {
        return jit::sum(empty.reshape(0, huge, 1) + empty.reshape(0, 1, huge), 0);
      },
      [&](const array& a) {
        return jit::scan([](const array& c) { return std::pair(c, c); }, a, jit::none, huge << 30)
            .second;
      }};
  const auto is_refused = [&](const Unary& call) -> Verdict {
    try {
      return throws<jit::limit_error>([&] { call(x); }, {});
    } catch (const jit::shape_error&) {
      return {};
    }
  };
  for (std::size_t i = 0; i < calls.size(); ++i) {
    CAPTURE(i);
    for (const Unary& call : {calls[i], Unary(jit::function(calls[i]))}) {
      CHECK(is_refused(call));
    }
  }
}

TEST_CASE("arrays past two to the 31 elements give the right answers", "[large]") {
  constexpr std::int64_t rows = 65'539;
  constexpr std::int64_t columns = 32'771;
  constexpr std::int64_t length = rows * columns;
  constexpr std::int64_t far = (std::int64_t{1} << 31) + 12'345;
  static_assert(far < length);
  array x = jit::ones({length}, uint8);
  x(far) = 7;
  const array positions = jit::asarray({far, -std::int64_t{1}, far - length});

  const auto gives = [&](const Unary& f, std::int64_t expected) {
    return f(x).item<std::int64_t>() == expected &&
           jit::function(f)(x).item<std::int64_t>() == expected;
  };
  using X = const array&;
  CHECK(gives([&](X a) { return jit::sum(a); }, length + 6));
  CHECK(gives([&](X a) { return jit::argmax(a + a); }, far));
  CHECK(gives([&](X a) { return jit::argmax(a(slice(jit::none, jit::none, -1))); },
              length - 1 - far));
  CHECK(gives([&](X a) { return jit::sum(a(positions)); }, 15));
  CHECK(gives([&](X a) { return a.at(positions).add(1)(far); }, 9));
  CHECK(gives([&](X a) { return jit::argmax(jit::concatenate({a(slice(3)), a})); }, far + 3));
  CHECK(gives([&](X a) { return jit::cumsum(a, 0, uint8)(-1); }, (length + 6) % 256));
  CHECK(gives([&](X a) { return jit::argmax(jit::max(a.reshape(rows, columns), 0)); },
              far % columns));
  CHECK(gives(
      [&](X a) { return jit::matmul(a.reshape(rows, columns), a(slice(columns)))(far / columns); },
      (columns + 6) % 256));
  CHECK(jit::argmax(x.reshape(rows, columns).T()).item<std::int64_t>() ==
        (far % columns * rows) + (far / columns));
}

// The kernel kills it at the write that takes a file past its limit.
TEST_CASE("a process that is killed while it saves leaves the old file") {
  const CacheFolder folder;
  fs::create_directories(folder.path);
  const array old = jit::arange(50);
  const array next = sample(float64, {20'000});
  for (const char* name : {"x.npy", "x.npz", "x.safetensors"}) {
    const fs::path path = folder.path / name;
    const bool is_single = path.extension() == ".npy";
    const auto save = [&](const array& x) {
      is_single ? jit::save(path, x) : jit::save_named(path, {{"x", x}});
    };
    save(old);
    for (const int bytes : {0, 5, 100, 80'000, 160'000}) {
      CAPTURE(name, bytes);
      CHECK(in_a_child([&] {
              set_limit(RLIMIT_FSIZE, bytes);
              save(next);
              return true;
            }) == "XFSZ");
      CHECK(same(is_single ? jit::load(path) : jit::load_named(path).at("x"), old));
    }
  }
}

TEST_CASE("a process that is killed while it writes a cache entry spoils no entry") {
  const CacheFolder folder;
  const array x = make(float64, {1, 2});
  const auto run = [&](int factor) {
    return same(jit::function([=](const array& a) { return a * factor; })(x),
                make(float64, {1.0L * factor, 2.0L * factor}));
  };
  REQUIRE(run(3));
  for (const unsigned call : {SYS_write, SYS_renameat}) {
    CHECK(in_a_child([&] {
            die_at(call);
            return static_cast<bool>(run(5));
          }) == "SYS");
  }
  const jit::counter_values before = jit::counters();
  CHECK(run(3));
  CHECK(run(5));
  CHECK(run(5));
  CHECK(jit::counters().compilations - before.compilations == 1);
  CHECK(jit::counters().disk_hits - before.disk_hits == 2);
}

}  // namespace
}  // namespace tests
