#include "tools/passes.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "compiler/ir/sizes.h"
#include "compiler/ir/type_parser.h"
#include "compiler/ir/verifier.h"
#include "compiler/passes/common_subexpressions.h"
#include "compiler/passes/dead_code.h"
#include "compiler/passes/expand_linalg.h"
#include "compiler/passes/expand_markers.h"
#include "compiler/passes/lower_collectives.h"
#include "compiler/passes/lower_complex.h"
#include "compiler/passes/multiply_add.h"
#include "compiler/passes/nan_checks.h"
#include "compiler/passes/pad_convolutions.h"
#include "compiler/passes/pipeline.h"
#include "compiler/passes/region_boundaries.h"
#include "compiler/passes/rescue_variables.h"
#include "compiler/passes/scope_sizes.h"
#include "compiler/passes/simplify.h"
#include "compiler/passes/sink_products.h"
#include "compiler/passes/widen_halves.h"
#include "compiler/transforms/vjp.h"
#include "compiler/transforms/vmap.h"
#include "tools/text_files.h"

namespace jit::tools {
namespace {

using namespace ir;

/// One use of a pass.
struct Call {
  runtime::Site site;
  const Graph& graph;
  Words& parameter_names;
  std::vector<std::size_t> chosen;  ///< the parameters that follow "=", in that order
  const compiler::Target& target;
  const std::string& batch;

  [[nodiscard]] Mask mask() const {
    Mask marked(graph.parameters.size());
    for (const std::size_t parameter : chosen) marked[parameter] = true;
    return marked;
  }

  /// Names one more parameter, as `wanted` if that is free.
  void add_parameter(std::string wanted) const {
    while (std::ranges::count(parameter_names, wanted) > 0) wanted += '_';
    parameter_names.push_back(std::move(wanted));
  }
};

/// Without a choice, the first parameter.
Mask differentiated(Call& call) {
  if (call.graph.parameters.empty()) call.site.fail<error>("the graph has no parameter");
  if (call.chosen.empty()) call.chosen = {0};
  for (const std::size_t parameter : call.chosen) {
    const dtype element = call.graph[call.graph.parameters[parameter]].type.element;
    if (!is_inexact(element)) {
      call.site.fail<dtype_error>(
          "%{} holds {}, which has no derivative; choose others with {}=NAME,...",
          call.parameter_names[parameter], element, call.site.op);
    }
  }
  return call.mask();
}

/// The outputs, and then the chosen parameters' cotangents. `cotangent_of` gives an output's.
Graph pulled_back(Call& call, const std::function<Value(Builder&, std::size_t)>& cotangent_of) {
  const Mask active = differentiated(call);
  const transforms::Vjp parts = transforms::vjp(call.graph, active);
  Builder builder;
  const Values x = builder.parameters_like(call.graph);
  const std::size_t count = call.graph.outputs.size();
  Values seeds;
  for (std::size_t i = 0; i < count; ++i) seeds.push_back(cotangent_of(builder, i));
  const Values forward = builder.inline_graph(parts.forward, x);
  const Values backward = builder.inline_graph(
      parts.backward, join(drop_front(forward, count), filter(seeds, parts.active_outputs)));
  Values outputs = take_front(forward, count);
  const Values cotangents = spread_over(backward, active);
  for (const std::size_t parameter : call.chosen) outputs.push_back(cotangents[parameter]);
  return passes::remove_dead_code(builder.finish(outputs));
}

Graph value_and_grad(Call& call) {
  const std::vector<Type> outputs = call.graph.types(call.graph.outputs);
  if (outputs.size() != 1 || outputs[0].rank() > 0 || !is_floating(outputs[0].element)) {
    call.site.fail<shape_error>(
        "the graph must return one real scalar, and returns {}; vjp takes any graph",
        outputs.size() == 1 ? to_string(outputs[0]) : fmt::format("{} values", outputs.size()));
  }
  return pulled_back(call, [&](Builder& builder, std::size_t) {
    return builder.fill(Scalar(1).to(outputs[0].element));
  });
}

Graph grad(Call& call) {
  Graph both = value_and_grad(call);
  both.outputs = drop_front(both.outputs, 1);
  return passes::remove_dead_code(both);
}

Graph vjp(Call& call) {
  return pulled_back(call, [&](Builder& builder, std::size_t output) {
    const Type& type = call.graph[call.graph.outputs[output]].type;
    if (!is_inexact(type.element)) return Value();
    if (is_measured(type.shape)) {
      call.site.fail<shape_error>(
          "the size of result {} depends on data, so no caller could give its cotangent", output);
    }
    call.add_parameter(fmt::format("cotangent{}", output));
    return builder.parameter(type);
  });
}

Graph jvp(Call& call) {
  const Mask active = differentiated(call);
  Mask inexact;
  for (const NodeId id : call.graph.outputs)
    inexact.push_back(is_inexact(call.graph[id].type.element));
  for (const std::string& name : filter(call.parameter_names, active))
    call.add_parameter("d" + name);
  return transforms::jvp(call.graph, active, inexact).graph;
}

/// A name that the graph has already is that size.
Dim batch_size(const Call& call) {
  const std::string& text = call.batch;
  if (is_size_name(text)) {
    const Words names = size_names(call.graph);
    return Dim::size(static_cast<int>(std::ranges::find(names, text) - names.begin()), text);
  }
  std::int64_t length = -1;
  if (std::from_chars(text.data(), text.data() + text.size(), length).ptr !=
          text.data() + text.size() ||
      length < 0)
    throw UsageError(fmt::format("--batch takes a length or a name, not '{}'", text));
  return length;
}

Graph vmap(Call& call) {
  const Mask batched = call.chosen.empty() ? Mask(call.graph.parameters.size(), true) : call.mask();
  if (batched.empty()) call.site.fail<error>("the graph has no parameter");
  const Mask all(call.graph.outputs.size(), true);
  return transforms::vmap(call.graph, batched, batch_size(call), all).graph;
}

template <auto Pass>
Graph plain(Call& call) {
  return Pass(call.graph);
}

template <auto Pass>
Graph for_target(Call& call) {
  return Pass(call.graph, call.target);
}

Graph dead_code(Call& call) { return passes::remove_dead_code(call.graph); }

Graph across_boundaries(Call& call) {
  return passes::move_across_boundaries(call.graph, passes::simplify);
}

struct Row {
  std::string_view name;
  Graph (*apply)(Call& call);
  std::string_view purpose;
  bool takes_parameters = false;
};

constexpr std::array rows{
    Row{"grad", grad, "the gradient of a scalar, in these parameters or else the first", true},
    Row{"value_and_grad", value_and_grad, "the scalar, and then its gradient", true},
    Row{"vjp", vjp, "also takes the results' cotangents, and gives the parameters'", true},
    Row{"jvp", jvp, "also takes the parameters' tangents, and gives the results'", true},
    Row{"vmap", vmap, "maps over a new first axis of these parameters, or else of all", true},
    Row{"nan_checks", plain<passes::add_nan_checks>, "adds a check wherever a NaN can arise"},
    Row{"optimize", for_target<passes::optimize>,
        "all of the following, as the compiler runs them"},
    Row{"expand_markers", for_target<passes::expand_markers>,
        "inlines checkpoints and custom derivatives"},
    Row{"scope_sizes", plain<passes::scope_sizes>, "makes a region of each measured size's uses"},
    Row{"sink_products", plain<passes::sink_products>, "moves sums of thin products out of scans"},
    Row{"expand_linalg", for_target<passes::expand_linalg>,
        "unrolls small matrices, and calls a library for others"},
    Row{"pad_convolutions", plain<passes::pad_convolutions>, "adds the zeros that windows reach"},
    Row{"lower_collectives", plain<passes::lower_collectives>,
        "leaves only the collectives that MPI and NCCL share"},
    Row{"lower_complex", plain<passes::lower_complex>, "turns complex numbers into pairs of reals"},
    Row{"widen_halves", plain<passes::widen_halves>, "computes 16-bit floats in float32"},
    Row{"simplify", plain<passes::simplify>, "rewrites nodes into cheaper ones of the same value"},
    Row{"region_boundaries", across_boundaries, "moves work into and out of loops and branches"},
    Row{"common_subexpressions", plain<passes::merge_common_subexpressions>,
        "merges nodes that compute the same"},
    Row{"rescue_variables", plain<passes::rescue_variables>,
        "keeps assignments only where a check fails"},
    Row{"dead_code", dead_code, "removes what no result or effect needs"},
    Row{"multiply_add", plain<passes::fuse_multiply_adds>, "fuses multiplies into adds"},
};

const Row& row_for(std::string_view request) {
  const std::string_view name = request.substr(0, request.find('='));
  const auto* row = std::ranges::find(rows, name, &Row::name);
  if (row == rows.end())
    throw UsageError(fmt::format("there is no pass '{}'; `jitc opt --list` names them", name));
  if (name != request && !row->takes_parameters)
    throw UsageError(fmt::format("the pass {} takes no parameters", name));
  return *row;
}

std::vector<std::size_t> chosen_in(std::string_view request, const Words& names,
                                   const runtime::Site& site) {
  std::vector<std::size_t> chosen;
  for (std::size_t end = request.find('='); end != std::string_view::npos;) {
    request.remove_prefix(end + 1);
    end = request.find(',');
    chosen.push_back(parameter_named(request.substr(0, end), names, site));
  }
  return chosen;
}

bool has_node(const Graph& graph, bool (*is_wanted)(const Node&)) {
  bool is_found = false;
  for_each_node(graph, [&](const Node& node) { is_found |= is_wanted(node); });
  return is_found;
}

/// What `scope_sizes` makes. No transform has a rule for it.
bool is_scoped(const Node& node) {
  return node.op == Op::deliver || (node.op == Op::recompute && node.region().length != 0);
}

bool steers_derivatives(const Node& node) {
  return node.op == Op::stop_gradient || is_custom(node.op);
}

}  // namespace

std::string pass_list() {
  std::string text;
  for (const Row& row : rows) {
    const std::string usage = fmt::format("{}{}", row.name, row.takes_parameters ? "[=X,...]" : "");
    text += fmt::format("{:<24}{}\n", usage, row.purpose);
  }
  return text;
}

void check_pass(std::string_view request) { row_for(request); }

void apply_passes(const Words& requests, Parsed& program, const compiler::Target& target,
                  const std::string& batch) {
  std::string_view rewriter;  // a pass that may have dropped what only derivatives read
  for (const std::string& request : requests) {
    const Row& row = row_for(request);
    const runtime::Site site{row.name, {}};
    if (row.takes_parameters && has_node(program.graph, is_scoped))
      site.fail<error>("a size here depends on data; transform the graph before it is optimized");
    if (row.takes_parameters && row.apply != vmap && !rewriter.empty()) {
      site.fail<error>("it must come before {}, which need not keep stop_gradient and custom rules",
                       rewriter);
    }
    if (!row.takes_parameters && has_node(program.graph, steers_derivatives)) rewriter = row.name;
    Words& names = program.parameter_names;
    Call call{site, program.graph, names, chosen_in(request, names, site), target, batch};
    program.graph = row.apply(call);
    verify(program.graph);
  }
}

}  // namespace jit::tools
