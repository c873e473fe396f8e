#include "frontend/region_operands.h"

#include <algorithm>

#include "frontend/hidden_key.h"

namespace jit::frontend {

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

  ir::Region region;
  for (const Closure& closure : closures) {
    const auto build = [&](ir::Builder& builder, const ir::Values& x) {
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
    region.bodies.push_back(ir::build_graph(ir::types_of(operands.values()), site.location, build));
  }
  trace.builder().location = site.location;
  return trace.take_outputs(
      {{}, false, writes, writes},
      ir::add_region(trace.builder(), op, operands.values(), std::move(region)), site);
}

}  // namespace jit::frontend
