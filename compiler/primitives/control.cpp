// Loops and branches.
#include <algorithm>
#include <array>
#include <map>

#include "compiler/primitives/divergence.h"
#include "compiler/primitives/region_rules.h"
#include "compiler/primitives/settle.h"

namespace jit::primitives {
namespace {

using transforms::Split;
using transforms::Stages;

/// Splits a scan or a cond into a known one, which also gives residuals, and a staged one.
class RegionSplitter {
 public:
  RegionSplitter(const RegionCall& call, Stages& stages)
      : call_(call), stages_(stages), operands_(stages.staged_among(call.x)) {
    parts_ = settle(call.node, operands_, results_, [&](const Graph& body) {
      Split parts = transforms::split(body, operands_, results_);
      return std::pair(parts, parts.staged_outputs);
    });
    require_linear(is_scan() || !operands_[0], call.node);
    known_ = filter(call.x, negated(operands_));
    known_roles_ = filter(call.region().operands, negated(operands_));
    known_count_ = std::ranges::count(results_, false);
    for (std::size_t body = 0; body < parts_.size(); ++body) find_residuals(body);
  }

  Values run() {
    const Values known = add_known();
    auto next = known.begin() + static_cast<std::ptrdiff_t>(known_count_);
    for (Residual& residual : residuals_) {
      if (!residual.value) residual.value = *next++;
    }
    return merged(known, add_staged(), results_);
  }

 private:
  /// Only one branch runs, so branches share those of one type.
  struct Residual {
    Type type;
    Role role;
    Value value;  ///< outside the region; empty until the known region gives it
  };

  [[nodiscard]] bool is_scan() const { return call_.node.op == Op::scan; }

  /// An operand is passed on as it is, and what no step of a scan changes is computed before it.
  void find_residuals(std::size_t body) {
    const Graph& known = parts_[body].known;
    Values outside(known.size());
    Roles roles(known.size(), Role::whole);
    if (is_scan()) {
      const Mask is_whole = having(known_roles_, Role::whole);
      outside =
          replay_available(call_.builder, known, spread_over(filter(known_, is_whole), is_whole));
    }
    for (std::size_t i = 0; i < known_.size(); ++i) {
      if (known_roles_[i] == Role::carried) continue;
      outside[known.parameters[i]] = known_[i];
      roles[known.parameters[i]] = known_roles_[i];
    }
    std::multimap<std::string, std::size_t> unused;
    for (std::size_t i = 0; i < residuals_.size(); ++i) {
      if (!residuals_[i].value) unused.emplace(to_string(residuals_[i].type), i);
    }
    std::vector<std::size_t>& own = residuals_of_.emplace_back();
    for (const NodeId node : drop_front(known.outputs, known_count_)) {
      const Type& type = known[node].type;
      const auto shared =
          outside[node] || unused.empty() ? unused.end() : unused.find(to_string(type));
      if (shared != unused.end() && residuals_[shared->second].type == type) {
        own.push_back(unused.extract(shared).mapped());
        continue;
      }
      own.push_back(residuals_.size());
      const bool is_stacked = is_scan() && !outside[node];
      residuals_.push_back({type, is_stacked ? Role::stacked : roles[node], outside[node]});
    }
  }

  /// A branch gives zeros for the residuals that only others have.
  Values add_known() {
    Region region = outline_of(call_.region());
    region.operands = known_roles_;
    region.results = filter(region.results, negated(results_));
    for (const Residual& residual : residuals_) {
      if (!residual.value) region.results.push_back(residual.role);
    }
    for (std::size_t body = 0; body < parts_.size(); ++body) {
      const Graph& known = parts_[body].known;
      const auto build = [&](Builder& builder, const Values& x) {
        const Values own = builder.inline_graph(known, x);
        Values outputs = take_front(own, known_count_);
        Values saved(residuals_.size());
        std::size_t next = known_count_;
        for (const std::size_t i : residuals_of_[body]) saved[i] = own[next++];
        for (std::size_t i = 0; i < saved.size(); ++i) {
          if (!residuals_[i].value)
            outputs.push_back(saved[i] ? saved[i] : builder.zeros(residuals_[i].type));
        }
        return outputs;
      };
      region.bodies.push_back(
          build_graph(known.types(known.parameters), call_.node.location, build));
    }
    return add_region(call_.builder, call_.node.op, known_, std::move(region));
  }

  Values add_staged() {
    Mask passed = operands_;
    if (!is_scan()) passed[0] = true;  // which branch
    Region region = outline_of(call_.region());
    region.operands = filter(region.operands, passed);
    region.results = filter(region.results, results_);
    Values x = filter(call_.x, passed);
    const std::size_t first_residual = x.size();
    for (const Residual& residual : residuals_) {
      x.push_back(residual.value);
      region.operands.push_back(residual.role);
    }
    for (std::size_t body = 0; body < parts_.size(); ++body) {
      const auto build = [&](Builder& builder, const Values& in) {
        Values arguments = filter(in, filter(operands_, passed));
        for (const std::size_t i : residuals_of_[body]) arguments.push_back(in[first_residual + i]);
        return builder.inline_graph(parts_[body].staged, arguments);
      };
      region.bodies.push_back(build_graph(in_body(x, region.operands), call_.node.location, build));
    }
    return add_region(stages_.staged, call_.node.op, stages_.stage(x), std::move(region));
  }

  const RegionCall& call_;
  Stages& stages_;
  Mask operands_;  ///< those that are staged
  Mask results_;
  std::vector<Split> parts_;
  Values known_;
  Roles known_roles_;
  std::size_t known_count_ = 0;  ///< of results
  std::vector<Residual> residuals_;
  std::vector<std::vector<std::size_t>> residuals_of_;  ///< by body
};

Values split_with_residuals(const RegionCall& call, Stages& stages) {
  return RegionSplitter(call, stages).run();
}

/// The known loop only counts its steps. The staged part is a scan of that length in a `recompute`,
/// so the tape, whose size no type outside has to mention, is made just before it is read.
Values while_split(const RegionCall& call, Stages& stages) {
  Mask staged;
  const Values known = add_known_part(call, stages, staged, true);
  Region steps = call.region();
  steps.length = Dim::steps();
  return with_recomputed(
      call, stages, known, staged, known.back(),
      [&](Builder& builder, const Values& x) { return add_region(builder, Op::scan, x, steps); });
}

BatchedValues while_batch(const RegionCall& call, const Mask& batched, const Dim& size) {
  BatchedRegion alike(call.node, batched, size);
  return alike.operands[0] ? divergent_while(call, batched, size)
                           : std::move(alike).add(call, batched, size);
}

BatchedValues cond_batch(const RegionCall& call, const Mask& batched, const Dim& size) {
  return batched[0] ? divergent_cond(call, batched) : region_batch(call, batched, size);
}

Type result_type(const Node& node, const OperandTypes&) { return node.get<Type>(); }

constexpr RegionRules scan_rules{region_jvp, split_with_residuals, region_transpose, region_batch};
constexpr RegionRules while_rules{region_jvp, while_split, nullptr, while_batch};
constexpr RegionRules cond_rules{region_jvp, split_with_residuals, region_transpose, cond_batch};

constexpr std::array control_rows = {
    region_row(Op::scan, "scan", scan_rules),
    region_row(Op::while_loop, "while", while_rules),
    region_row(Op::cond, "cond", cond_rules),
    Primitive{Op::result, "result", {1}, result_type},
};

}  // namespace

std::span<const Primitive> control_primitives() { return control_rows; }

}  // namespace jit::primitives
