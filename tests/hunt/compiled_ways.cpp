#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>

#include <deque>
#include <filesystem>

#include "compiler/aot/library.h"
#include "compiler/ir/sizes.h"
#include "frontend/call_graph.h"
#include "runtime/aot/interface.h"
#include "tests/hunt/judge.h"
#include "tests/hunt/ways.h"
#include "tests/support/arrays.h"

namespace tests::hunt {
namespace {

namespace fs = std::filesystem;

Fence fence_of(int variant) { return variant / 4 % 4 == 0 ? Fence::before : Fence::after; }

/// A program, as the one function of a C library that is loaded into this process.
class LoadedLibrary {
 public:
  LoadedLibrary(const Graph& graph, const Target& target) {
    const fs::path folder = fs::temp_directory_path() / fmt::format("arrayjit-hunt-{}", getpid());
    jit::aot::write_library("hunt", {{"f", graph}}, target, folder);
    const std::string shared = folder / "shared.so";
    link(folder / "libhunt.a", shared);
    handle_ = dlopen(shared.c_str(), RTLD_NOW);
    fs::remove_all(folder);
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }

  /// Every argument is a word, and a C function ignores those that it does not take.
  std::int64_t call(const char* name, std::vector<std::uintptr_t> words) const {
    if (words.size() > most_words) throw Undecided("the function has too many arguments");
    words.resize(most_words);
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return reinterpret_cast<std::int64_t (*)(decltype(I)...)>(dlsym(handle_, name))(words[I]...);
    }(std::make_index_sequence<most_words>());
  }

 private:
  static constexpr std::size_t most_words = 120;

  static void link(const std::string& archive, const std::string& shared) {
    std::vector<std::string> words = {C_COMPILER,
                                      "-shared",
                                      "-o",
                                      shared,
                                      "-Wl,--whole-archive",
                                      archive,
                                      "-Wl,--no-whole-archive,--as-needed",
                                      LAPACK_LIBRARY,
                                      "-lm"};
    std::vector<char*> command(words.size() + 1);
    std::ranges::transform(words, command.begin(), [](std::string& word) { return word.data(); });
    pid_t linker = 0;
    int status = 0;
    if (posix_spawn(&linker, command[0], nullptr, nullptr, command.data(), environ) != 0 ||
        waitpid(linker, &status, 0) < 0 || status != 0)
      throw std::runtime_error("the library does not link");
  }

  void* handle_;
};

void last_task_first(void*, int count, void (*task)(void*, int), void* job) {
  while (count > 0) task(job, --count);
}

}  // namespace

Verdict check_fenced(const Program& program, int variant) {
  const Compiled compiled(program.graph, vector_targets()[variant % vector_targets().size()]);
  return judge(program, [&](const Inputs& inputs) { return compiled(inputs, fence_of(variant)); });
}

Verdict check_function(const Program& program, int variant) {
  const Graph graph = program.at_its_sizes();
  const jit::device_scope scope(tested_device());
  const ir::Type first = graph[graph.outputs[0]].type;
  const bool by_variable = variant % 4 == 1;
  // The graph has numbered its measured sizes without the trace.
  const bool by_mask = variant % 4 == 2 && !ir::has_op(graph, Op::measure);
  const jit::variable variable(jit::zeros(to_sizes(first.shape), first.element));
  const array everything = jit::ones(to_sizes(first.shape), bool_);
  jit::function function([&](const Arrays& x, const array& mask) {
    Arrays y = jit::frontend::call_graph(graph, x, {"hunt", {}});
    if (by_variable) variable.assign(std::exchange(y[0], mask));
    if (by_mask) y[0] = array(y[0](mask));
    return y;
  });

  return judge(program, [&](const Inputs& inputs) {
    Random random(variant);
    Arrays arguments;
    std::map<std::size_t, array> kept;
    for (const Data& data : inputs.arguments) {
      arguments.push_back(array_of(data));
      if (random.one_in(3)) kept[arguments.size() - 1] = arguments.back();
    }
    Arrays results = function(std::move(arguments), everything);
    if (by_variable) results[0] = variable.value();
    if (by_mask) results[0] = results[0].reshape(everything.shape());
    DataList outputs;
    for (const array& result : results) outputs.push_back(data_of(result));
    for (const auto& [i, argument] : kept) {
      if (!matches(data_of(argument), inputs.arguments[i]))
        throw std::logic_error("an argument that was not moved in has changed");
    }
    return outputs;
  });
}

Verdict check_ahead_of_time(const Program& program, int variant) {
  const Graph& graph = program.graph;
  const LoadedLibrary library(graph,
                              variant % 2 == 0 ? jit::aot::portable_target() : host_target());
  return judge(program, [&](const Inputs& inputs) {
    std::array<char, 256> message{};
    arrayjit_host host{};
    host.error = message.data();
    host.error_bytes = message.size();
    host.parallel_for = last_task_first;
    host.threads = 1 + (variant % 3);
    std::vector<std::uintptr_t> words = {reinterpret_cast<std::uintptr_t>(&host)};
    words.insert(words.end(), inputs.sizes.begin(), inputs.sizes.begin() + ir::count_sizes(graph));
    host.workspace_bytes = library.call("hunt_f_workspace_with", words);

    std::deque<FencedBlock> blocks;
    for (const Data& argument : inputs.arguments)
      blocks.emplace_back(argument.tensor(), fence_of(variant));
    const std::vector<ir::Type> results = graph.types(graph.outputs);
    for (const auto& [type, shape] : results)
      blocks.emplace_back(evaluate(element_count(shape), inputs.sizes) * itemsize(type),
                          fence_of(variant));
    blocks.emplace_back(host.workspace_bytes, fence_of(variant));
    for (const FencedBlock& block : blocks)
      words.push_back(reinterpret_cast<std::uintptr_t>(block.data()));
    const auto status = static_cast<int>(library.call("hunt_f_with", words));
    if (status == ARRAYJIT_INDEX_ERROR) throw jit::index_error(message.data());
    if (status != 0) throw std::runtime_error(message.data());

    DataList outputs;
    for (const auto& [type, shape] : results)
      outputs.emplace_back(blocks[inputs.arguments.size() + outputs.size()].read(
          type, evaluate(shape, inputs.sizes)));
    return outputs;
  });
}

}  // namespace tests::hunt
