#include "frontend/region_operands.h"

#include <algorithm>

#include "frontend/hidden_key.h"

namespace jit::frontend {
namespace {

/// More make a tree, since each takes stack, and sees the operands of all the others.
constexpr std::size_t most_branches = 8;

using Inliner = std::function<ir::Values(const Closure&, ir::Builder&, const ir::Values&)>;

ir::Values add_choice(ir::Builder& builder, ir::Op op, ir::Values operands,
                      std::span<const Closure> closures, const Inliner& run) {
  const std::size_t group = (closures.size() + most_branches - 1) / most_branches;
  if (group > 1) {
    const ir::Value divisor = builder.fill(static_cast<std::int64_t>(group));
    operands.insert(operands.begin() + 1, ir::apply(ir::Op::remainder, operands[0], divisor));
    operands[0] = ir::apply(ir::Op::floor_divide, operands[0], divisor);
  }
  ir::Region region;
  while (!closures.empty()) {
    const auto some = closures.first(std::min(group, closures.size()));
    const auto build = [&](ir::Builder& inner, const ir::Values& x) {
      return some.size() == 1 ? run(some.front(), inner, x)
                              : add_choice(inner, op, ir::drop_front(x, 1), some, run);
    };
    region.bodies.push_back(ir::build_graph(ir::types_of(operands), builder.location, build));
    closures = closures.subspan(some.size());
  }
  return ir::add_region(builder, op, std::move(operands), std::move(region));
}

}  // namespace

RegionOperands::RegionOperands(Trace& trace, const Arrays& own, const Site& site)
    : trace_(trace), site_(site) {
  for (const array& x : own) append(x);
}

std::size_t RegionOperands::append(const array& x) {
  trace_.builder().location = site_.location;
  values_.push_back(trace_.value_of(x, site_));
  return values_.size() - 1;
}

void RegionOperands::add(const Context& context) {
  for (const array& captured : context.captures) {
    const ir::NodeId node = trace_.value_of(captured, site_).id();
    if (!captures_.contains(node)) captures_[node] = append(captured);
  }
  if (context.draws && !key_) key_ = append(next_hidden_key(site_));
  for (const Variable& variable : context.reads) {
    if (!reads_.contains(variable)) reads_[variable] = append(read_variable(variable, site_));
  }
  for (const Variable& variable : context.writes) {
    if (std::ranges::count(writes_, variable) == 0) writes_.push_back(variable);
  }
}

ir::Value RegionOperands::at(std::size_t position, const ir::Values& x) const {
  return x[x.size() - values_.size() + position];
}

ir::Value RegionOperands::reading(const Variable& variable, const ir::Values& x) const {
  return at(reads_.at(variable), x);
}

ir::Values RegionOperands::arguments_for(const Context& context, const ir::Values& x) const {
  ir::Values arguments;
  for (const array& captured : context.captures)
    arguments.push_back(at(captures_.at(trace_.value_of(captured, site_).id()), x));
  if (context.draws && key_) arguments.push_back(at(*key_, x));
  for (const Variable& variable : context.reads) arguments.push_back(reading(variable, x));
  return arguments;
}

Arrays add_alternatives(Trace& trace, ir::Op op, const Arrays& selector,
                        const std::vector<Closure>& closures, const Site& site) {
  RegionOperands operands(trace, selector, site);
  for (const Closure& closure : closures) operands.add(closure.context);
  const Variables& writes = operands.writes();

  const Inliner run = [&](const Closure& closure, ir::Builder& builder, const ir::Values& x) {
    for (const Variable& variable : writes)
      ir::assign(operands.reading(variable, x), variable->number);
    const ir::Values own =
        builder.inline_graph(closure.graph, operands.arguments_for(closure.context, x));
    const Variables& written = closure.context.writes;
    ir::Values outputs = ir::drop_back(own, written.size());
    for (const Variable& variable : writes) {
      const auto found = std::ranges::find(written, variable);
      outputs.push_back(found != written.end() ? *(own.end() - (written.end() - found))
                                               : operands.reading(variable, x));
    }
    return outputs;
  };
  trace.builder().location = site.location;
  return trace.take_outputs({{}, false, writes, writes},
                            add_choice(trace.builder(), op, operands.values(), closures, run),
                            site);
}

}  // namespace jit::frontend
