#include "frontend/tape.h"

#include <algorithm>
#include <limits>
#include <queue>
#include <ranges>
#include <set>

#include "compiler/ir/collective.h"
#include "compiler/ir/region.h"
#include "frontend/by_node.h"

namespace jit::frontend {
namespace {

using ir::NodeId;
using ir::Op;
using ir::Value;
using ir::Values;

constexpr NodeId never = std::numeric_limits<NodeId>::max();

/// The tapes that are on in this thread form a list.
constinit thread_local Tape* newest = nullptr;

}  // namespace

/// Builds the graph between sources and targets. Each source is an input that is added to its
/// nodes. That sum is never computed, since every node whose value is at hand is saved as a
/// parameter.
class Tape::Cut {
 public:
  Cut(Tape& tape, const Site& site)
      : tape_(tape), nodes_(tape.builder()), site_(site), stops_(tape.twins_) {}

  Differentiable run(const std::vector<detail::tape_source>& sources, const Arrays& targets) {
    std::vector<NodeId> ends;
    for (const array& target : targets) ends.push_back(tape_.value_of(target, site_).id());
    const ByNode<NodeId> counted = reach(tape_.watched_);
    for (const detail::tape_source& source : sources) add_source(source, counted);
    since_ = reach(starts_);

    became_ = held_ = {tape_.first_, nodes_.size(), Value()};
    const std::vector<NodeId> needed = needed_for(ends);
    for (const NodeId id : std::views::reverse(needed)) copy(id);
    Values outputs;
    for (const NodeId end : ends) outputs.push_back(became_[end]);
    return {{builder_.finish(outputs), {}, weakness_of(targets)},
            std::move(arguments_),
            sources.size(),
            targets,
            std::move(saved_)};
  }

 private:
  /// For each node that follows from `starts`, the first node whose use of it counts.
  [[nodiscard]] ByNode<NodeId> reach(const std::map<NodeId, NodeId>& starts) const {
    ByNode<NodeId> since(tape_.first_, nodes_.size(), never);
    for (const auto& [node, first] : starts) since.set(node, first);
    for (NodeId id = tape_.first_; id < tape_.end_.value_or(nodes_.size()); ++id) {
      if (takes_from(id, since)) since.set(id, id);
    }
    return since;
  }

  [[nodiscard]] bool takes_from(NodeId id, const ByNode<NodeId>& since) const {
    const ir::Node& node = nodes_[id];
    return (is_inexact(node.type.element) || ir::is_region(node.op)) && !stops_.contains(id) &&
           id < tape_.end_.value_or(never) &&
           (std::ranges::any_of(
                node.operands, [&](NodeId operand) { return since[operand] <= id; }) ||
            (id >= tape_.first_ && ir::involves_other_ranks(node)));
  }

  void add_source(const detail::tape_source& source, const ByNode<NodeId>& counted) {
    std::vector<NodeId> nodes;
    if (const auto* x = std::get_if<array>(&source)) {
      arguments_.push_back(*x);
      nodes.push_back(tape_.value_of(*x, site_).id());
    } else {
      const Variable& variable =
          detail::variable_access::state_of(std::get<jit::variable>(source), site_);
      for (auto [it, end] = tape_.readings_.equal_range(variable->number); it != end; ++it)
        nodes.push_back(it->second);
      stops_.insert(nodes.begin(), nodes.end());
      const std::optional<array> reading =
          nodes.empty() ? std::nullopt : tape_.saved(nodes.front());
      arguments_.push_back(reading ? *reading : read_variable(variable, site_));
    }
    const Value input = builder_.parameter(type_of(arguments_.back(), site_));
    for (const NodeId node : nodes) {
      if (counted[node] == never) continue;
      starts_[node] = counted[node];
      inputs_.emplace(node, input);
    }
  }

  /// Which values an eager tape has kept differs among ranks, so all run every collective again.
  [[nodiscard]] bool is_repeated(NodeId id) const {
    return tape_.recording_ && nodes_[id].op == Op::collective && id >= tape_.first_ &&
           id < tape_.end_.value_or(never) && ir::involves_other_ranks(nodes_[id]);
  }

  [[nodiscard]] bool is_computed(NodeId id) const {
    return takes_from(id, since_) || is_repeated(id) || ir::is_region(nodes_[id].op) ||
           !tape_.saved(id);
  }

  /// The latest comes first.
  [[nodiscard]] std::vector<NodeId> needed_for(const std::vector<NodeId>& ends) const {
    std::priority_queue<NodeId> pending(ends.begin(), ends.end());
    for (NodeId id = tape_.first_; id < nodes_.size(); ++id) {
      if (is_repeated(id) || (ir::involves_other_ranks(nodes_[id]) && takes_from(id, since_)))
        pending.push(id);
    }
    std::vector<NodeId> needed;
    while (!pending.empty()) {
      const NodeId id = needed.emplace_back(pending.top());
      while (!pending.empty() && pending.top() == id) pending.pop();
      if (!is_computed(id)) continue;
      for (const NodeId operand : nodes_[id].operands) pending.push(operand);
    }
    return needed;
  }

  void copy(NodeId id) {
    const ir::Node& node = nodes_[id];
    builder_.location = node.location;
    Value value;
    if (is_computed(id)) {
      if (node.op == Op::result) {
        value = ir::copy(became_[id]);
      } else if (ir::is_region(node.op)) {
        for (const Value result : ir::add_without_effects(builder_, node, operands_of(id)))
          became_.set(++id, result);
        return;
      } else if (tape_.recording_) {
        value = ir::replay_derived(builder_, node, operands_of(id), ir::Derivation::repeat);
        if (is_repeated(id)) value = ir::copy(value);  // so that only the copy counts as saved
      } else {
        value = builder_.replay(node, operands_of(id));
      }
    }
    for (auto [it, end] = inputs_.equal_range(id); it != end; ++it)
      value = value ? value + it->second : ir::copy(it->second);

    if (const std::optional<array> held = tape_.saved(id)) {
      arguments_.push_back(*held);
      const Value parameter = builder_.parameter(node.type);
      held_.set(id, parameter);
      if (value) saved_[value.id()] = parameter.id();
      if (!value) value = parameter;
    }
    became_.set(id, value);
  }

  Values operands_of(NodeId id) {
    Values operands;
    for (const NodeId operand : nodes_[id].operands) {
      const bool is_early = since_[operand] != never && id < since_[operand];
      operands.push_back((is_early ? held_ : became_)[operand]);
    }
    return operands;
  }

  Tape& tape_;
  const ir::Builder& nodes_;
  const Site& site_;
  std::map<NodeId, NodeId> starts_;
  std::multimap<NodeId, Value> inputs_;
  std::set<NodeId> stops_;  ///< where derivatives stop: twins, and readings of the sources
  ByNode<NodeId> since_;
  ir::Builder builder_;
  ByNode<Value> became_;
  ByNode<Value> held_;  ///< the saved values, for uses that came before a `watch`
  Arrays arguments_;
  transforms::SavedValues saved_;
};

Tape::Tape(Variables variables)
    : trace_(Trace::current()),
      trace_state_(trace_ != nullptr ? trace_->state() : nullptr),
      recording_(trace_ != nullptr ? nullptr : Recording::join()),
      variables_(variables),
      first_(builder().size()),
      older_(std::exchange(newest, this)) {}

void Tape::stop() {
  if (end_) return;
  end_ = trace_ != nullptr && !trace_state_->is_open ? first_ : builder().size();
  Tape** link = &newest;
  while (*link != nullptr && *link != this) link = &(*link)->older_;
  if (*link == this) *link = older_;
  if (recording_) recording_->leave();
}

bool Tape::is_any_on() { return newest != nullptr; }

bool Tape::is_here() const {
  const Trace* trace = Trace::current();
  return (trace != nullptr ? trace->state() : nullptr) == trace_state_ &&
         thread_ == std::this_thread::get_id();
}

void Tape::require_own_level(const Site& site) const {
  if (is_here()) return;
  site.fail<trace_error>(
      "the tape is used on another thread, or in another traced function, loop or branch, than "
      "made it; make a tape here");
}

ir::Builder& Tape::builder() { return recording_ ? recording_->builder() : trace_->builder(); }

Value Tape::value_of(const array& x, const Site& site) {
  return recording_ ? recording_->value_of(concrete_elements(x, site)) : trace_->value_of(x, site);
}

std::optional<array> Tape::saved(NodeId node) {
  if (!recording_) return trace_->wrap({builder(), node});
  const ir::Node& made = builder()[node];
  const Tensor values = made.op == Op::constant ? made.get<Tensor>() : recording_->saved(node);
  return values ? std::optional(Access::make(values)) : std::nullopt;
}

array Tape::distinct(const array& x, const Site& site) {
  if (Trace* trace = Trace::current())
    return trace->wrap(ir::copy(trace->value_of(x, site)), Access::is_weak(x));
  const Tensor& values = concrete_elements(x, site);
  return Access::make(noted_as_part(values.alias(), values, 0), Access::is_weak(x));
}

array Tape::note_read(const Variable& variable, array value, const Site& site) {
  bool is_distinct = false;
  for (Tape* tape = newest; tape != nullptr; tape = tape->older_) {
    if (tape->variables_ == Variables::ignored || !tape->is_here() || !is_inexact(value.dtype()))
      continue;
    if (!std::exchange(is_distinct, true)) value = distinct(value, site);
    tape->watch(value, site);
    tape->readings_.emplace(variable->number, tape->value_of(value, site).id());
  }
  return value;
}

bool Tape::watch(const array& x, const Site& site) {
  require_own_level(site);
  if (end_)
    site.fail<trace_error>("the tape has stopped, and records nothing more; make a new one");
  const Value node =
      recording_ ? recording_->follow(concrete_elements(x, site)) : trace_->follow(x, site);
  return watched_.emplace(node.id(), builder().size()).second;
}

array Tape::twin_of(const array& x, const Site& site) {
  array twin = distinct(x, site);
  watch(twin, site);
  twins_.insert(value_of(twin, site).id());
  return twin;
}

bool Tape::are_same(const array& a, const array& b, const Site& site) {
  return value_of(a, site).id() == value_of(b, site).id();
}

bool Tape::may_pass_through(const Variable& variable) {
  const auto is_followed = [&](NodeId id) {
    return watched_.contains(id) || (id >= first_ && builder()[id].op != Op::parameter);
  };
  const auto [first, end] = readings_.equal_range(variable->number);
  return std::any_of(first, end, [&](const auto& reading) {
    return std::ranges::any_of(builder()[reading.second].operands, is_followed);
  });
}

Differentiable Tape::between(const std::vector<detail::tape_source>& sources, const Arrays& targets,
                             const Site& site) {
  require_own_level(site);
  return Cut(*this, site).run(sources, targets);
}

}  // namespace jit::frontend
