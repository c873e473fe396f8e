// A workload is arrayjit's side of a benchmark row. The other sides are in peers/.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <jit/jit.h>

using Arrays = std::vector<jit::array>;

/// A function and its arguments.
struct Call {
  Call(std::function<Arrays()> first, std::function<void(benchmark::State&)> timed)
      : once(std::move(first)), repeat(std::move(timed)) {}

  template <class F, class... Arguments>
    requires std::invocable<const F&, const Arguments&...>
  explicit Call(const F& f, const Arguments&... arguments)
      : once([=] { return jit::leaves(f(arguments...)); }), repeat([=](benchmark::State& state) {
          auto left = state.max_iterations;
          for ([[maybe_unused]] auto iteration : state) {
            benchmark::DoNotOptimize(f(arguments...));
            if (--left == 0) jit::synchronize();
          }
        }) {
    if constexpr (requires { f.lower_for(jit::target::cuda(""), arguments...); })
      lower_for = [=](const jit::target& processor) {
        return f.lower_for(processor, arguments...);
      };
  }

  std::function<Arrays()> once;
  std::function<void(benchmark::State&)> repeat;
  std::function<jit::lowered(const jit::target&)> lower_for;  ///< empty for eager code
};

/// By name, what makes a call from a row's inputs.
using Workloads = std::map<std::string, std::function<Call(const Arrays&)>>;

/// The workload of a function that takes the first so many inputs.
template <std::size_t Count, class F>
auto compiled(F f) {
  return [f](const Arrays& in) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return Call(jit::function(f), in.at(I)...);
    }(std::make_index_sequence<Count>());
  };
}

/// The workload of a function that takes an array and an integer.
template <class F>
auto with_integer(F f) {
  return [f](const Arrays& in) { return Call(jit::function(f), in.at(0), in.at(1).item<int>()); };
}

/// All that a program offers. Each program that links `driver.cpp` defines it.
std::vector<Workloads> families();

Workloads array_workloads();
Workloads kernel_workloads();
Workloads network_workloads();
Workloads loop_workloads();
Workloads matrix_workloads();
Workloads sweep_workloads();
Workloads compile_workloads();
