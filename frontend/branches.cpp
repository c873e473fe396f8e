#include <algorithm>

#include <jit/jit.h>

#include "frontend/call_graph.h"
#include "frontend/composite.h"
#include "frontend/map_op.h"
#include "frontend/region_operands.h"
#include "frontend/sizes.h"

namespace jit::detail {
namespace {

using namespace frontend;

/// The number of the branch to take, as an int64 in range.
array branch_number(const operand& selector, std::size_t count, bool is_cond, const Site& site) {
  const Composite call(site);
  const array given = call.input(selector);
  if (ir::element_count(type_of(given, site).shape) != 1) {
    site.fail<shape_error>(
        "it takes one number to choose by, not shape {}; use jit::where, or reduce it with any or "
        "all",
        given.shape());
  }
  if (is_cond) return logical_not(given.reshape({})).astype(int64);
  if (is_inexact(given.dtype()))
    site.fail<dtype_error>("the index must be an integer, not {}; convert it with astype",
                           given.dtype());
  const array wide = given.dtype() == uint64 ? given : given.astype(int64);
  return minimum(maximum(wide.reshape({}), 0), count - 1).astype(int64);
}

/// The type of output `i` that the branches agree on. A weak scalar takes the dtype of another's.
std::pair<ir::Type, bool> common_type(const std::vector<Closure>& branches, std::size_t i,
                                      const path_list& paths, const Site& site) {
  const auto type_in = [&](std::size_t k) {
    return branches[k].graph[branches[k].graph.outputs[i]].type;
  };
  const auto standing = [&](std::size_t k) {
    return std::pair(!branches[k].weak_outputs[i], kind_rank(type_in(k).element));
  };
  std::size_t leader = 0;
  for (std::size_t k = 1; k < branches.size(); ++k) {
    if (standing(k) > standing(leader)) leader = k;
  }
  const ir::Type common = type_in(leader);
  for (std::size_t k = 0; k < branches.size(); ++k) {
    const auto [first, second] = std::minmax(k, leader);
    if (type_in(k).shape != common.shape) {
      require_sizes(
          site, same(type_in(k).shape, common.shape),
          "the branches disagree: {} has shape {} in branch {} and {} in branch {}; broadcast or "
          "reshape one",
          paths()[i], to_string(type_in(first).shape), first, to_string(type_in(second).shape),
          second);
    }
    const dtype own = type_in(k).element;
    if (branches[k].weak_outputs[i] ? kind_rank(own) > kind_rank(common.element)
                                    : own != common.element) {
      site.fail<dtype_error>(
          "the branches disagree: {} holds {} in branch {} and {} in branch {}; convert one with "
          "astype",
          paths()[i], type_in(first).element, first, type_in(second).element, second);
    }
  }
  return {common, branches[leader].weak_outputs[i]};
}

/// A branch whose weak outputs have been given their dtypes.
Closure with_types(const Closure& branch, const std::vector<ir::Type>& types, const Site& site) {
  if (ir::take_front(branch.graph.types(branch.graph.outputs), types.size()) == types)
    return branch;
  return Trace::run({}, {}, Trace::Kind::body, site, [&](const Arrays&) {
    Arrays outputs = call_closure(branch, {}, site);
    for (std::size_t i = 0; i < types.size(); ++i)
      outputs[i] = converted(site, {outputs[i], site}, types[i].element, types[i].shape);
    return outputs;
  });
}

}  // namespace

arrays flat_switch(const operand& selector, const std::vector<flat_function>& branches,
                   bool is_cond) {
  const Site site = site_of(is_cond ? "cond" : "switch_case", selector);
  if (branches.empty()) site.fail<shape_error>("it needs at least one branch");
  if (runs_on_host())
    return branches[branch_number(selector, branches.size(), is_cond, site).item<std::size_t>()]
        .body({});

  return in_a_trace(site, [&](Trace& trace) {
    const array which = branch_number(selector, branches.size(), is_cond, site);
    std::vector<Closure> closures;
    for (const flat_function& branch : branches)
      closures.push_back(Trace::run({}, {}, Trace::Kind::body, site, branch.body));
    std::vector<ir::Type> types;
    ir::Mask weak;
    for (std::size_t i = 0; i < closures.front().weak_outputs.size(); ++i) {
      const auto [type, is_weak] = common_type(closures, i, branches.front().paths, site);
      types.push_back(type);
      weak.push_back(is_weak);
    }
    for (Closure& closure : closures) closure = with_types(closure, types, site);
    Arrays results = add_alternatives(trace, ir::Op::cond, {which}, closures, site);
    set_weakness(results, weak);
    return results;
  });
}

void throw_static_value_mismatch(const char* op, here where) {
  Site{op, where}.fail<trace_error>(
      "a field that is not an array differs between the trees, which compiled code cannot follow; "
      "make it a jit::array");
}

}  // namespace jit::detail
