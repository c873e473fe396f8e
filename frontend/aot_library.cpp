#include <jit/aot.h>

#include <cstdlib>

#include "compiler/aot/interface.h"
#include "frontend/callable.h"
#include "frontend/signature.h"
#include "frontend/targets.h"

namespace jit {

/// For each argument or result that holds arrays, their paths.
using Paths = std::vector<std::vector<std::string>>;

struct detail::aot_function_state {
  aot::Function function;
  Paths inputs;
  Paths outputs;
};

namespace {

using namespace frontend;

constexpr std::string_view op_name = "aot_library";

target checked(const target& processor) {
  compiler_target(processor);  // refuses a bad name
  return processor;
}

target default_target() {
  const char* setting = std::getenv("JIT_AOT_TARGET");
  const std::string name = setting != nullptr && *setting != '\0' ? setting : "portable";
  return name.starts_with("sm_") ? target::cuda(name) : target::cpu(name);
}

Paths paths_in(const detail::exported_trees& trees) {
  Paths paths;
  for (const detail::exported_tree& tree : trees) {
    if (!tree.paths.empty()) paths.push_back(tree.paths);
  }
  return paths;
}

std::vector<std::string> names_of_leaves(const Paths& trees,
                                         const std::vector<std::string>& roots) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < trees.size(); ++i) {
    for (const std::string& path : trees[i])
      names.push_back(path.empty() ? roots[i] : roots[i] + "." + path);
  }
  return names;
}

/// "x", or "x0", "x1" and so on.
std::vector<std::string> default_names(const Paths& trees, std::string_view prefix) {
  std::vector<std::string> roots;
  for (std::size_t i = 0; i < trees.size(); ++i)
    roots.push_back(trees.size() == 1 ? std::string(prefix) : fmt::format("{}{}", prefix, i));
  return names_of_leaves(trees, roots);
}

std::vector<std::string> given_names(const Paths& trees, const std::vector<std::string>& roots,
                                     std::string_view of, const std::string& function,
                                     detail::here where) {
  if (roots.size() != trees.size()) {
    Site{op_name, where}.fail<error>("{} needs one name for each of its {} {}, and was given {}",
                                     function, trees.size(), of, roots.size());
  }
  return names_of_leaves(trees, roots);
}

/// A C function is given only its arguments.
void refuse_context(const Closure& closure, const std::string& name, const Site& site) {
  const Context& context = closure.context;
  if (!context.reads.empty() || !context.writes.empty() || closure.creates_variables) {
    site.fail<trace_error>(
        "{} uses a jit::variable, and a C library keeps no state; take the value as an argument "
        "and return the new one, or capture v.value() as a constant",
        name);
  }
  if (context.draws) {
    site.fail<trace_error>(
        "{} draws from the hidden random key, and a C library keeps no state; take a "
        "jit::random::key as an argument",
        name);
  }
  if (!context.captures.empty()) {
    site.fail<trace_error>(
        "{} captures an array that is being traced or taped; take it as an argument", name);
  }
}

}  // namespace

aot_function aot_function::inputs(const std::vector<std::string>& names, detail::here where) {
  aot::Function& function = state_->function;
  function.inputs =
      given_names(state_->inputs, names, "arguments with arrays", function.name, where);
  return *this;
}

aot_function aot_function::outputs(const std::vector<std::string>& names, detail::here where) {
  aot::Function& function = state_->function;
  function.outputs = given_names(state_->outputs, names, "results", function.name, where);
  return *this;
}

aot_function aot_function::summary(std::string text) {
  state_->function.summary = std::move(text);
  return *this;
}

aot_library::aot_library(std::string name) : aot_library(std::move(name), default_target()) {}

aot_library::aot_library(std::string name, const target& processor)
    : name_(std::move(name)), target_(checked(processor)) {
  aot::check_names(name_, {});
}

aot_function aot_library::add_flat(const function_name& name, const signature& shapes,
                                   const detail::exported_trees& arguments,
                                   const detail::exported_body& run) {
  const Site site{op_name, name.where};
  std::vector<std::string> names{name.text};
  for (const auto& earlier : functions_) names.insert(names.end() - 1, earlier->function.name);
  aot::check_names(name_, names);

  Arrays examples;
  std::vector<std::size_t> ends;
  for (const detail::exported_tree& argument : arguments) {
    examples = ir::join(std::move(examples), argument.leaves);
    ends.push_back(examples.size());
  }
  const Signature checked(shapes, site);
  std::vector<ir::Type> types;
  for (const ir::Type* given : checked.for_leaves(ends, site)) {
    const array& example = examples[types.size()];
    if (given != nullptr) {
      types.push_back(*given);
    } else {
      const Tensor& values = concrete_elements(example, site);
      types.push_back({values.type(), ir::to_dims(values.sizes())});
    }
  }

  auto state = std::make_shared<detail::aot_function_state>();
  state->inputs = paths_in(arguments);
  const Closure closure = Trace::run(types, ir::Mask(types.size()), Trace::Kind::function, site,
                                     [&](const Arrays& leaves) {
                                       const detail::exported_trees results = run(leaves);
                                       state->outputs = paths_in(results);
                                       Arrays flat;
                                       for (const detail::exported_tree& result : results)
                                         flat = ir::join(std::move(flat), result.leaves);
                                       return flat;
                                     });
  refuse_context(closure, name.text, site);
  state->function = {name.text, Callable(closure.graph, closure.context, false).graph,
                     default_names(state->inputs, "x"), default_names(state->outputs, "y")};
  return aot_function(functions_.emplace_back(std::move(state)));
}

void aot_library::write(const std::filesystem::path& folder) const {
  std::vector<aot::Function> functions;
  for (const auto& state : functions_) functions.push_back(state->function);
  aot::write_library(name_, functions, compiler_target(target_), folder);
}

}  // namespace jit
