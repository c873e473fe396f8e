#include "frontend/trace.h"

#include <utility>

#include "frontend/hidden_key.h"

namespace jit::frontend {
namespace {

constinit thread_local Trace* innermost = nullptr;

}  // namespace

Trace::Trace(Constants constants)
    : outer_(std::exchange(innermost, this)),
      folds_constants_(constants == Constants::folded ||
                       (outer_ != nullptr && outer_->folds_constants_)) {}

Trace::~Trace() {
  state_->is_open = false;
  innermost = outer_;
}

Trace* Trace::current() { return innermost; }

Trace& Trace::owner_of(const detail::traced_value& value, const Site& site) {
  Trace* owner = innermost;
  while (owner != nullptr && owner->state_ != value.trace) owner = owner->outer_;
  if (owner == nullptr) throw_escaped(value, site);
  return *owner;
}

Trace::Pause::Pause() : paused_(std::exchange(innermost, nullptr)) {}
Trace::Pause::~Pause() { innermost = paused_; }

Arrays Closure::hidden_arguments(const Site& site) const {
  return draws ? ir::join(captures, {next_hidden_key(site)}) : captures;
}

Closure Trace::run(std::span<const ir::Type> types, const ir::Mask& weak, Constants constants,
                   const Site& site, const std::function<Arrays(const Arrays&)>& body) {
  Trace trace(constants);
  trace.builder_.location = site.location;
  Arrays arguments;
  for (std::size_t i = 0; i < types.size(); ++i) {
    arguments.push_back(trace.wrap(trace.builder_.parameter(types[i]), weak[i]));
  }
  ir::Values outputs;
  ir::Mask weak_outputs;
  for (const array& result : body(arguments)) {
    outputs.push_back(trace.value_of(result, site));
    weak_outputs.push_back(Access::is_weak(result));
  }
  ir::Graph graph = trace.builder_.finish(outputs);
  if (trace.key_) {
    std::erase(graph.parameters, trace.key_.id());
    graph.parameters.push_back(trace.key_.id());
  }
  return {std::move(graph), std::move(trace.captures_), std::move(weak_outputs), trace.draws_ > 0};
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
  if (traced == nullptr) return constant(Access::tensor_of(x));
  if (traced->trace == state_) return {builder_, traced->node};

  owner_of(*traced, site);
  ir::Value& parameter = captured_[traced];
  if (!parameter) {
    parameter = builder_.parameter(traced->type);
    captures_.push_back(x);
  }
  return parameter;
}

array Trace::wrap(ir::Value value, bool weak) {
  return Access::make({state_, value.id(), value.type(), value.node().location}, weak);
}

std::pair<array, std::int64_t> Trace::count_draw(const Site& site) {
  builder_.location = site.location;
  if (!key_) key_ = builder_.parameter({uint32, {2}});
  return {wrap(key_), draws_++};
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
