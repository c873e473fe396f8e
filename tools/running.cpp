// The commands that call a graph: run and bench.
#include <algorithm>
#include <charconv>
#include <chrono>

#include <jit/counters.h>
#include <jit/files.h>
#include <jit/profiler.h>

#include "compiler/ir/scanner.h"
#include "frontend/callable.h"
#include "frontend/invocation.h"
#include "frontend/signature.h"
#include "tools/guards.h"
#include "tools/inputs.h"
#include "tools/text_files.h"

namespace jit::tools {
namespace {

using frontend::Tensor;

device device_named(std::string_view name) {
  if (name == "cpu") return cpu();
  if (name == "cuda") return cuda();
  int index = -1;
  const char* end = name.data() + name.size();
  if (!name.starts_with("cuda:") || std::from_chars(name.data() + 5, end, index).ptr != end ||
      index < 0)
    throw UsageError(fmt::format("there is no device '{}'; choose cpu, cuda or cuda:N", name));
  return cuda(index);
}

template <class Work>
double seconds_for(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Compiled code, with its arguments on its device.
class Call {
 public:
  Call(const ir::Parsed& program, const Options& options, device place, Missing missing) {
    const Inputs inputs = gather_inputs(program, options, missing);
    for (const array& argument : inputs.arguments)
      arguments_.push_back(frontend::Access::tensor_of(argument).on(place));

    // Variables are the business of the program that was traced.
    ir::Graph graph =
        guarded(frontend::Callable(program.graph, context_, false).graph, inputs.sizes);
    ir::Shape sizes;
    if (options.specializes) {
      graph = specialized(graph, inputs.sizes);
    } else {
      for (const std::optional<std::int64_t>& size : inputs.sizes)
        sizes.push_back(size.value_or(0));
    }
    extents_ = frontend::extents_of(graph, sizes);
    const std::int64_t hits = counters().disk_hits;
    compile_seconds = seconds_for(
        [&] { executable_ = compiler::compile(graph, site_.op, compiler::target_of(place)); });
    was_on_disk = counters().disk_hits > hits;
  }

  /// Waits for a GPU.
  std::vector<Tensor> operator()() const {
    frontend::TensorList arguments;
    for (const Tensor& argument : arguments_) arguments.push_back(&argument);
    std::vector<Tensor> results(executable_.outputs.size());
    frontend::invoke(executable_, arguments, context_, results, site_, nullptr, &extents_);
    if (executable_.place.is_gpu()) synchronize();
    return results;
  }

  double compile_seconds = 0;
  bool was_on_disk = false;

 private:
  runtime::Site site_{"graph", {}};
  frontend::Context context_;
  std::vector<Tensor> arguments_;
  runtime::Executable::Extents extents_;
  runtime::Executable executable_;
};

/// A result keeps the name that the text gives it, unless that is a number or is taken.
Words result_names(const Words& in_text) {
  Words names;
  for (const std::string& name : in_text) {
    const bool is_usable =
        !ir::is_digit(name[0]) && !name.starts_with("arr_") && std::ranges::count(names, name) == 0;
    names.push_back(is_usable ? name : fmt::format("arr_{}", names.size()));
  }
  return names;
}

std::string duration_text(double seconds) {
  if (seconds < 1e-3) return fmt::format("{:.2f} us", seconds * 1e6);
  return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

/// The time of each call, in ascending order.
std::vector<double> timed_calls(const Call& call, std::int64_t most_calls, double most_seconds) {
  std::vector<double> times;
  double total = 0;
  do {
    total += times.emplace_back(seconds_for(call));
  } while (std::ssize(times) < most_calls && total < most_seconds);
  std::ranges::sort(times);
  return times;
}

}  // namespace

void run(const Options& options) {
  const device place = device_named(options.device);
  const std::string& path = options.output;
  if (!path.empty() && !path.ends_with(".npy") && !holds_named_arrays(path))
    throw UsageError(fmt::format("--output {}: end it in .npy, .npz or .safetensors", path));
  const ir::Parsed program = read_graph(options.graph, ir::Unlocated::takes_its_line);
  const Words names = result_names(program.output_names);
  if (path.ends_with(".npy") && names.size() != 1) {
    throw error(fmt::format("a .npy file holds one array, and the graph returns {}; use .npz",
                            names.size()));
  }

  const std::vector<Tensor> results = Call(program, options, place, Missing::refused)();
  std::map<std::string, array> named;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const array result = frontend::Access::make(results[i].on(cpu()));
    named.emplace(names[i], result);
    const ir::Type type{result.dtype(), ir::to_dims(result.shape())};
    if (path.empty())
      write_text("", fmt::format("{}: {}\n{}\n", names[i], to_string(type), result));
  }
  if (holds_named_arrays(path)) {
    save_named(path, named, compression::stored, {});
  } else if (!path.empty()) {
    save(path, named.begin()->second, {});
  }
}

void bench(const Options& options) {
  constexpr std::int64_t most_timed = 10'000'000;
  constexpr std::int64_t most_profiled = 100;

  const device place = device_named(options.device);
  const Call call(read_graph(options.graph, ir::Unlocated::takes_its_line), options, place,
                  Missing::made_up);
  const double first = seconds_for(call);
  const double seconds =
      options.calls > 0 ? std::numeric_limits<double>::infinity() : options.seconds;
  const std::vector<double> times =
      timed_calls(call, options.calls > 0 ? options.calls : most_timed, seconds);
  const auto quantile = [&](std::size_t percent) {
    return duration_text(times[times.size() * percent / 100]);
  };
  write_text("", fmt::format("device      {}\ncompile     {}{}\nfirst call  {}\ncalls       {}\n"
                             "fastest     {}\nmedian      {}\n90% within  {}\n",
                             place, duration_text(call.compile_seconds),
                             call.was_on_disk ? " (from the disk cache)" : "", duration_text(first),
                             times.size(), quantile(0), quantile(50), quantile(90)));
  if (!options.profiles && options.trace.empty()) return;

  {  // The code is compiled again with clocks, and its first call is as cold as any.
    const profiler warming;
    call();
  }
  profiler kernels;
  timed_calls(call, std::min(std::ssize(times), most_profiled), seconds);
  kernels.stop();
  if (options.profiles) write_text("", "\n" + kernels.text());
  if (!options.trace.empty()) kernels.write_chrome_trace(options.trace, {});
}

}  // namespace jit::tools
