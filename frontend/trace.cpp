#include "frontend/trace.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/region.h"
#include "compiler/passes/dead_code.h"
#include "frontend/recording.h"

namespace jit::frontend {

/// A level takes a few kilobytes of stack, beside the user's own.
constexpr int deepest_traces = 128;

bool Context::creates(const Variable& written) const {
  return std::ranges::count(reads, written) == 0;
}

Trace::Trace(Kind kind)
    : outer_(std::exchange(innermost, this)),
      root_(outer_ != nullptr ? outer_->root_ : *this),
      earlier_measures_(root_.measures_),
      kind_(kind),
      folds_constants_(kind == Kind::function || (outer_ != nullptr && outer_->folds_constants_)) {}

Trace::~Trace() {
  state_->is_open = false;
  innermost = outer_;
}

Trace& Trace::owner_of(const detail::traced_value& value, const Site& site) {
  Trace* owner = innermost;
  while (owner != nullptr && owner->state_ != value.trace) owner = owner->outer_;
  if (owner == nullptr) throw_escaped(value, site);
  return *owner;
}

bool Trace::is_within(const TraceState& state) {
  const Trace* trace = innermost;
  while (trace != nullptr && trace->state_.get() != &state) trace = trace->outer_;
  return trace != nullptr;
}

Trace::Pause::Pause() : paused_(std::exchange(innermost, nullptr)) {}
Trace::Pause::~Pause() { innermost = paused_; }

Closure Trace::run(std::span<const ir::Type> types, const ir::Mask& weak, Kind kind,
                   const Site& site, const std::function<Arrays(const Arrays&)>& body) {
  int depth = 0;
  for (const Trace* outer = innermost; outer != nullptr; outer = outer->outer_) ++depth;
  if (depth == deepest_traces) {
    site.fail<limit_error>(
        "functions, transforms and control flow nest more than {} deep; a recursion is unrolled, "
        "so write it as a loop",
        deepest_traces);
  }
  Trace trace(kind);
  trace.builder_.location = site.location;
  ir::Values parameters;
  Arrays arguments;
  for (std::size_t i = 0; i < types.size(); ++i) {
    parameters.push_back(trace.builder_.parameter(types[i]));
    arguments.push_back(trace.wrap(parameters[i], weak[i]));
    trace.root_.is_symbolic_ |= !ir::is_constant(types[i].shape);
  }
  return trace.finish(std::move(parameters), body(arguments), site);
}

Closure Trace::finish(ir::Values parameters, const Arrays& results, const Site& site) {
  Closure closure{.graph = {}, .context = {}, .weak_outputs = weakness_of(results)};
  Context& context = closure.context;
  ir::Values outputs;
  for (const array& result : results) outputs.push_back(value_of(result, site));
  for (const auto& [captured, parameter] : captures_) {
    context.captures.push_back(captured);
    parameters.push_back(parameter);
  }
  context.draws = draws();
  if (key_) parameters.push_back(key_);

  for (const auto& [variable, parameter, now, is_written] : variables_) {
    if (parameter) {
      context.reads.push_back(variable);
      parameters.push_back(parameter);
    } else {
      closure.creates_variables = true;
      if (variable.use_count() == 1) continue;
      if (kind_ == Kind::body)
        site.fail<trace_error>(
            "a variable that is created inside it outlives it; create the variable beforehand");
    }
    if (!is_written) continue;
    context.writes.push_back(variable);
    outputs.push_back(now);
  }
  closure.constants = std::move(constants_);
  closure.graph = builder_.finish(outputs);
  std::ranges::transform(parameters, closure.graph.parameters.begin(), &ir::Value::id);
  if (root_.measures_ > earlier_measures_ && (kind_ == Kind::mapped || kind_ == Kind::body))
    closure.graph = with_sizes_enclosed(closure.graph, site);
  return closure;
}

ir::Dim Trace::measure(ir::Value count) {
  const ir::Dim size = ir::Dim::measured(root_.measures_++);
  builder_.add(ir::Op::measure, {count}, size);
  return size;
}

/// A size that is measured in a body stays there, and so the body's derivative can save no array of
/// that size. A checkpoint has it computed again instead.
ir::Graph Trace::with_sizes_enclosed(const ir::Graph& graph, const Site& site) const {
  // `x(mask) = value` has measured the mask, in case it was to be read.
  ir::Graph live = passes::remove_dead_code(graph);
  if (kind_ != Kind::body || std::ranges::count(live.nodes, ir::Op::measure, &ir::Node::op) == 0)
    return live;
  const int first = ir::Dim::measured(earlier_measures_).as_atom()->id;
  const auto is_own = [&](const ir::Atom& size) { return size.is_measured() && size.id <= first; };
  for (const ir::Type& type : live.types(live.outputs)) {
    if (std::ranges::none_of(type.shape, [&](const auto& size) { return any_atom(size, is_own); }))
      continue;
    site.fail<shape_error>(
        "a result has shape {}, which depends on data inside it; reduce that there, or keep the "
        "shape with jit::where",
        type.shape);
  }
  return ir::build_graph(live.types(live.parameters), site.location,
                         [&](ir::Builder& builder, const ir::Values& x) {
                           return ir::add_region(builder, ir::Op::checkpoint, x, {{live}});
                         });
}

ir::Value Trace::constant(const Tensor& values) {
  return folds_constants_ ? builder_.constant(values) : builder_.add(ir::Op::constant, {}, values);
}

ir::Value Trace::value_of(Scalar number) {
  return folds_constants_ ? builder_.fill(number)
                          : constant(Tensor::copy_of(number.type(), {}, number.data()));
}

ir::Value Trace::value_of(const array& x, const Site& site) {
  require_value(x, site);
  const detail::traced_value* traced = Access::traced(x);
  if (traced == nullptr) {
    const Tensor& values = Access::tensor_of(x);
    if (const array* stand_in = stand_in_for(values)) return value_of(*stand_in, site);
    if (is_recorded(values)) return capture(x, values.identity(), 0, site);
    note_constant(values);
    return constant(values);
  }
  if (traced->trace == state_) return {builder_, traced->node};
  owner_of(*traced, site);
  return capture(x, traced->trace.get(), traced->node, site);
}

ir::Value Trace::capture(const array& x, const void* owner, ir::NodeId node, const Site& site) {
  ir::Value& parameter = captured_[{owner, node}];
  if (!parameter) {
    parameter = builder_.parameter(type_of(x, site));
    captures_.push_back({x, parameter});
  }
  return parameter;
}

void Trace::note_constant(const Tensor& values) {
  if (!is_inexact(values.type())) return;
  for (Trace* trace = this; trace != nullptr; trace = trace->outer_) {
    if (trace->kind_ == Kind::function) trace->constants_.push_back(values);
  }
}

const array* Trace::captured_by(ir::NodeId parameter) const {
  const auto found = std::ranges::find(captures_, parameter,
                                       [](const Capture& each) { return each.parameter.id(); });
  return found != captures_.end() ? &found->captured : nullptr;
}

ir::Value Trace::follow(const array& x, const Site& site) {
  const ir::Value value = value_of(x, site);
  if (const Tensor& values = Access::tensor_of(x))
    followed_.try_emplace(values.identity(), values, wrap(value));
  return value;
}

const array* Trace::stand_in_for(const Tensor& values) const {
  const auto found = followed_.find(values.identity());
  if (found != followed_.end()) return &found->second.second;
  return outer_ != nullptr ? outer_->stand_in_for(values) : nullptr;
}

array Trace::wrap(ir::Value value, bool weak) {
  return Access::make({state_, value.id(), value.type(), value.node().location}, weak);
}

std::pair<array, std::int64_t> Trace::count_draw(const Site& site) {
  builder_.location = site.location;
  if (!key_) key_ = builder_.parameter({uint32, {2}});
  return {wrap(key_), draws_++};
}

Trace::Held& Trace::held(const Variable& variable, const Site& site) {
  builder_.location = site.location;
  const auto [position, is_new] =
      variable_positions_.try_emplace(variable->number, variables_.size());
  if (is_new) {
    const ir::Value parameter = builder_.parameter(variable->type);
    variables_.push_back({variable, parameter, parameter, false});
  }
  return variables_[position->second];
}

void Trace::create(const Variable& variable, const array& x, const Site& site) {
  variable_positions_[variable->number] = variables_.size();
  variables_.push_back({variable, {}, {}, true});
  write(variable, x, site);
}

array Trace::read(const Variable& variable, const Site& site) {
  return wrap(held(variable, site).now);
}

void Trace::write(const Variable& variable, const array& x, const Site& site) {
  Held& state = held(variable, site);
  if (kind_ == Kind::mapped && state.parameter) {
    site.fail<trace_error>(
        "under vmap every element would write to the same variable; return the values and assign "
        "them afterwards, or use jit::map");
  }
  state.now = value_of(x, site);
  runtime::ensure(state.now.type() == variable->type, "a variable keeps its type");
  state.is_written = true;
  ir::assign(state.now, variable->number);
}

Arrays Trace::take_outputs(const Context& context, const ir::Values& outputs, const Site& site) {
  Arrays results;
  for (const ir::Value& output : ir::drop_back(outputs, context.writes.size()))
    results.push_back(wrap(output));
  auto next = outputs.begin() + std::ssize(results);
  for (const Variable& variable : context.writes) {
    if (context.creates(variable)) {
      create(variable, wrap(*next++), site);
    } else {
      write(variable, wrap(*next++), site);
    }
  }
  return results;
}

const Tensor& concrete_elements(const array& x, const Site& site) {
  if (const Tensor& values = Access::tensor_of(x)) return values;
  require_value(x, site);
  throw_escaped(*Access::traced(x), site);
}

std::string origin_of(const detail::traced_value& value) {
  const std::string what = "a traced " + to_string(value.type);
  return value.location ? fmt::format("{}, made at {},", what, value.location.text()) : what;
}

void throw_escaped(const detail::traced_value& value, const Site& site) {
  if (value.trace->is_open) {
    site.fail<trace_error>(
        "{} is used on another thread than the one that traces it; keep a traced function's work "
        "on one thread",
        origin_of(value));
  }
  site.fail<trace_error>(
      "{} is used after its trace ended; return it from the traced function instead of storing it "
      "outside",
      origin_of(value));
}

}  // namespace jit::frontend
