// The commands that run nothing: show, opt and compile.
#include <algorithm>
#include <filesystem>

#include "compiler/aot/library.h"
#include "compiler/compile.h"
#include "compiler/inspect/page.h"
#include "compiler/ir/scanner.h"
#include "compiler/ir/text.h"
#include "compiler/passes/pipeline.h"
#include "frontend/callable.h"
#include "tools/guards.h"
#include "tools/passes.h"
#include "tools/sizes.h"
#include "tools/text_files.h"

namespace jit::tools {
namespace {

using compiler::Stage;
using ir::Unlocated;

compiler::Target target_named(const std::string& name) try {
  if (name.empty()) return compiler::host_target();
  return name.starts_with("sm_") ? compiler::cuda_target(name) : compiler::named_target(name);
} catch (const device_error& unknown) {
  throw UsageError(unknown.what());
}

ir::Parsed read_specialized(const Options& options, Unlocated unlocated) {
  ir::Parsed program = read_graph(options.graph, unlocated);
  program.graph = specialized(program.graph, given_sizes(program.graph, options.sizes));
  return program;
}

void write_graph(const ir::Parsed& program, const Options& options) {
  write_text(
      options.output,
      to_text(program.graph, options.omits_locations ? ir::Locations::omit : ir::Locations::show,
              options.is_abridged ? ir::Constants::abridged : ir::Constants::whole,
              program.parameter_names));
}

/// A number is no name.
Words proper_names(Words names) {
  for (std::string& name : names) {
    if (ir::is_digit(name[0])) name.clear();
  }
  return names;
}

}  // namespace

void show(const Options& options) {
  const compiler::Target target = target_named(options.target);
  const auto stage = static_cast<Stage>(std::ranges::find(stages, options.stage) - stages.begin());
  if (stage <= Stage::optimized) {
    ir::Parsed program = read_specialized(options, Unlocated::stays);
    if (stage == Stage::optimized) program.graph = passes::optimize(program.graph, target);
    write_graph(program, options);
    return;
  }
  const compiler::Lowered lowered(read_specialized(options, Unlocated::takes_its_line).graph,
                                  target);
  write_text(options.output, options.as_html
                                 ? inspect::to_html(lowered, display_name(options.graph))
                                 : lowered.text(stage));
}

void opt(const Options& options) {
  if (options.lists_passes) return write_text(options.output, pass_list());
  if (options.graph.empty()) throw UsageError("opt needs a graph, or --list");
  const compiler::Target target = target_named(options.target);
  std::ranges::for_each(options.passes, check_pass);
  ir::Parsed program = read_specialized(options, Unlocated::stays);
  apply_passes(options.passes, program, target, options.batch);
  write_graph(program, options);
}

void compile(const Options& options) {
  const compiler::Target target =
      options.target.empty() ? aot::portable_target() : target_named(options.target);
  std::vector<aot::Function> functions;
  Words unused = options.sizes;
  for (const std::string& word : options.graphs) {
    const std::size_t sign = std::filesystem::exists(word) ? std::string::npos : word.find('=');
    const bool is_named = sign != std::string::npos;
    const std::string path = is_named ? word.substr(sign + 1) : word;
    if (path == "-" && !is_named) throw UsageError("name the function on standard input: NAME=-");
    const ir::Parsed program = read_graph(path, Unlocated::takes_its_line);
    // Variables are the business of the program that was traced.
    const ir::Graph graph = frontend::Callable(program.graph, {}, false).graph;
    const Words own = assignments_for(graph, options.sizes);
    const ir::Graph sized = specialized(graph, given_sizes(graph, own));
    std::erase_if(unused, [&](const auto& each) { return std::ranges::count(own, each) > 0; });
    functions.push_back(
        {is_named ? word.substr(0, sign) : std::filesystem::path(path).stem().string(),
         guarded(sized, given_sizes(sized, {})), proper_names(program.parameter_names),
         proper_names(program.output_names)});
  }
  if (!unused.empty())
    throw shape_error(fmt::format("--size {}: no graph has that size", unused[0]));
  aot::write_library(options.library.empty() ? functions[0].name : options.library, functions,
                     target, options.output.empty() ? "." : options.output);
}

}  // namespace jit::tools
