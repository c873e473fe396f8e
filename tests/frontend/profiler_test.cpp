#include <jit/profiler.h>

#include <fstream>
#include <regex>
#include <sstream>
#include <thread>

#include "tests/support/arrays.h"
#include "tests/support/cache_folder.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using Kernels = std::vector<jit::kernel_profile>;

Kernels kernels_of(const std::function<void()>& work) {
  const jit::profiler profiler;
  work();
  return profiler.kernels();
}

/// The one kernel whose name has `part` in it.
jit::kernel_profile named(Kernels kernels, std::string_view part) {
  Texts names;
  for (const jit::kernel_profile& kernel : kernels) names.push_back(kernel.name);
  CAPTURE(names, part);
  std::erase_if(kernels, [&](const auto& each) { return each.name.find(part) == part.npos; });
  REQUIRE(kernels.size() == 1);
  return kernels.front();
}

std::string line_above(std::source_location where = std::source_location::current()) {
  return fmt::format("{}:{}", where.file_name(), where.line() - 1);
}

array oddly_placed(const array& x);

TEST_CASE("a profile has each kernel's calls and work and lines", "[profiler]") {
  const jit::function f([](const array& x, const array& w) { return tanh(jit::matmul(x, w)); });
  const std::string line = line_above();
  const array x = sample(float32, {37, 19});
  const array w = sample(float32, {19, 23});
  const array expected = f(x, w);

  jit::profiler profiler;
  const Arrays results = {f(x, w), f(x, w), f(x, w)};
  profiler.stop();
  CHECK(same(results.back(), expected));
  f(x, w);

  REQUIRE(profiler.kernels().size() == 1);
  const jit::kernel_profile kernel = profiler.kernels().front();
  CHECK(kernel.name == "kernel0_matmul_tanh_profiler_test_" + line.substr(line.rfind(':') + 1));
  CHECK(kernel.operation == "jit::function");
  CHECK(kernel.lines == Texts{line});
  CHECK(kernel.place == tested_device());
  CHECK(kernel.calls == 3);
  CHECK(kernel.seconds > 0);
  CHECK(kernel.bytes == 3 * 4 * ((37 * 19) + (19 * 23) + (37 * 23)));
  CHECK(kernel.flops == 3 * 37 * 23 * ((2 * 19) + 1));
  CHECK(kernel.gigaflops_per_second() == kernel.flops.value_or(0) / kernel.seconds * 1e-9);
  CHECK(
      mentions(profiler.text(), {"GB/s", "GFLOP/s", "100.0%", kernel.name, "profiler_test.cpp:"}));
  CHECK(mentions(f.lower(x, w).text(jit::stage::assembly), {kernel.name}));
}

TEST_CASE("an eager op is profiled at each line and size that it meets", "[profiler]") {
  const Arrays inputs = {sample(float64, {100}), sample(float64, {4, 50})};
  Texts lines(2);
  Kernels kernels = kernels_of([&] {
    for (const array& x : inputs) jit::exp(x);
    lines[0] = line_above();
    jit::exp(inputs[0]);
    lines[1] = line_above();
  });
  REQUIRE(kernels.size() == 2);
  std::ranges::sort(kernels, std::greater(), &jit::kernel_profile::calls);
  for (const int i : {0, 1}) {
    CHECK(kernels[i].name == "kernel0_exp");
    CHECK(kernels[i].operation == "exp");
    CHECK(kernels[i].lines == Texts{lines[i]});
    CHECK(kernels[i].calls == 2 - i);
    CHECK(kernels[i].flops == (i == 0 ? 300 : 100));
    CHECK(kernels[i].bytes == (i == 0 ? 300 : 100) * 16);
  }
}

TEST_CASE("work follows symbolic sizes and sizes that depend on data", "[profiler]") {
  const jit::function f([](const array& x) { return jit::sqrt(x(x > 0)); },
                        jit::signature{jit::spec(float32, {"n"})});
  const Arrays inputs = {jit::arange(-100, 700, float32), jit::arange(-5, 302, float32)};
  const auto both = [&] {
    for (const array& x : inputs) f(x);
  };
  CHECK(named(kernels_of(both), "sqrt").flops == 699 + 301);
}

TEST_CASE("a kernel is named for what it does", "[profiler]") {
  const array x = sample(float32, {40, 30});
  const array rows = make(int32, {3, 1, 3});
  const std::map<std::string, Binary> cases = {
      {"copy", [](const array& a, const array&) { return a.T(); }},
      {"sum", [](const array& a, const array&) { return jit::sum(a, 1); }},
      {"sort", [](const array& a, const array&) { return jit::argsort(a); }},
      {"gather", [](const array& a, const array& i) -> array { return a(i); }},
      {"scatter", [](const array& a, const array& i) { return a.at(i).add(1); }}};
  for (const auto& [word, f] : cases) {
    const jit::profiler profiler;
    std::ignore = jit::function(f)(x, rows);
    CAPTURE(profiler.text());
    CHECK(std::regex_search(profiler.text(), std::regex("_" + word + "_\\w*profiler_test_\\d+")));
  }
}

TEST_CASE("a loop that runs as one kernel is one row with the work of all its steps",
          "[profiler]") {
  const array start = make(float32, {}, {1});
  const auto halve = [](const array& x) { return x * 0.5; };
  const jit::function counted([&](const array& x) {
    return jit::fori_loop(0, 50, [&](const array&, const array& y) { return halve(y); }, x);
  });
  const jit::kernel_profile scan = named(kernels_of([&] { counted(start); }), "scan_multiply");
  CHECK(scan.calls == 1);
  CHECK(scan.flops == 50);

  const jit::function open([&](const array& x) {
    return jit::while_loop([](const array& y) { return y > 0.01; }, halve, x);
  });
  const jit::kernel_profile loop = named(kernels_of([&] { open(start); }), "while");
  CHECK(loop.calls == 1);
  CHECK(loop.flops == (tested_device().is_gpu() ? std::nullopt : std::optional(7.0)));
}

TEST_CASE("the kernels of a wider loop are timed at each step", "[profiler][cpu]") {
  const jit::function f([](const array& x) {
    return jit::fori_loop(0, 3000, [](const array&, const array& y) { return jit::sin(y); }, x);
  });
  const array x = sample(float32, {500});
  const jit::kernel_profile kernel = named(kernels_of([&] { f(x); }), "_sin_");
  CHECK(kernel.calls == 3000);
  CHECK(kernel.flops == 3000 * 500);
}

TEST_CASE("a large product is counted on every device", "[profiler]") {
  const array x = sample(float32, {170, 160});
  const array w = sample(float32, {160, 165});
  const jit::kernel_profile kernel = named(kernels_of([&] { jit::matmul(x, w); }), "matmul");
  CHECK(kernel.flops == 2 * 170 * 160 * 165);
  CHECK(kernel.bytes == 4 * ((170 * 160) + (160 * 165) + (170 * 165)));
}

TEST_CASE("profilers nest and see every thread and outlast errors", "[profiler][threads]") {
  const jit::function f([](const array& x, const array& i) -> array { return jit::exp(x(i)); });
  const array x = sample(float32, {2000});
  const array rows = make(int64, Numbers(2000, 1));
  const jit::profiler outer;
  std::thread([&] { f(x, rows); }).join();
  CHECK(named(kernels_of([&] { f(x, rows); }), "_exp_").calls == 1);
  CHECK(named(outer.kernels(), "_exp_").calls == 2);
  const array bad = make(int64, Numbers(2000, 2000));
  CHECK(throws<jit::index_error>([&] { f(x, bad); }, {"2000", "profiler_test.cpp"}));
  CHECK(named(kernels_of([&] { f(x, rows); }), "_exp_").calls == 1);
}

TEST_CASE("a file's name stays harmless text in names and tables and traces", "[profiler]") {
  const CacheFolder folder;
  const array x = sample(float32, {64});
  const jit::profiler profiler;
  std::ignore = jit::function(oddly_placed)(x);
  CHECK(named(profiler.kernels(), "sin").name == "kernel0_sin_a__b______7");
  CHECK(mentions(profiler.text(), {"a \"b\"?;?\xff.cpp:7\n"}));

  const auto path = folder.path / "trace.json";
  profiler.write_chrome_trace(path);
  CHECK(mentions((std::ostringstream() << std::ifstream(path).rdbuf()).str(),
                 {R"("name":"kernel0_sin_a__b______7")", R"("ph":"X")", R"("flops":64)",
                  "a \\\"b\\\"\\n;\\u001b\uFFFD.cpp:7"}));
  CHECK(throws_here<jit::io_error>([&] { profiler.write_chrome_trace(path / "x"); }, {path}));
}

TEST_CASE("perf is told where kernels are only if it is to be used", "[profiler][cpu]") {
  const std::filesystem::path path = fmt::format("/tmp/perf-{}.map", getpid());
  const array x = sample(float32, {64});
  const auto map_with = [&](const char* setting, const char* from_perf) {
    const Setting first("JIT_PERF_MAP", setting);
    const Setting second("PERF_BUILDID_DIR", from_perf);
    std::filesystem::remove(path);
    std::ignore = jit::function(oddly_placed)(x);
    const std::string map = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    std::filesystem::remove(path);
    return map;
  };
  const std::regex lines(
      "[0-9a-f]{8,} [0-9a-f]+ kernel0_sin_a__b______7\n"
      "[0-9a-f]{8,} [0-9a-f]+ arrayjit_sin_a__b______7\n");
  CHECK(map_with(nullptr, nullptr).empty());
  CHECK(map_with("0", "somewhere").empty());
  CHECK(std::regex_match(map_with("1", nullptr), lines));
  CHECK(std::regex_match(map_with(nullptr, "somewhere"), lines));
}

#line 7 "folder/a \"b\"\n;\033\377.cpp"
array oddly_placed(const array& x) { return jit::sin(x); }

}  // namespace
}  // namespace tests
