#include "compiler/primitives/region_rules.h"

#include <algorithm>

#include "compiler/primitives/settle.h"
#include "compiler/transforms/cotangents.h"
#include "compiler/transforms/jvp.h"
#include "compiler/transforms/transpose.h"
#include "compiler/transforms/vmap.h"

namespace jit::primitives {
namespace {

/// Moves the batch axis of a stacked value past the axis of steps, or back.
Value swap_if_stacked(Value x, Role role) { return role == Role::stacked ? move_axis(x, 0, 1) : x; }

/// The transpose of a region. Its operands are the residuals, the results' cotangents and the
/// totals of the whole linear operands, which a loop carries. Its results follow `order_`.
class Transposed {
 public:
  Transposed(const RegionCall& call, const Values& cotangents, const Values& totals)
      : call_(call), region_(outline_of(call.region())) {
    const Region& forward = call.region();
    const Role total_role = is_loop(call.node.op) ? Role::carried : Role::whole;
    region_.operands.clear();
    region_.results.clear();
    region_.is_reversed = is_loop(call.node.op) && !forward.is_reversed;

    for (std::size_t i = 0; i < call.x.size(); ++i) {
      is_residual_.push_back(call.x[i] && forward.operands[i] != Role::carried);
      if (is_residual_[i]) pass(call.x[i], forward.operands[i]);
    }
    for (std::size_t i = 0; i < cotangents.size(); ++i) {
      has_cotangent_.push_back(cotangents[i] || forward.results[i] == Role::carried);
      if (has_cotangent_[i])
        pass(cotangents[i] ? cotangents[i] : call.builder.zeros(forward.types[i]),
             forward.results[i]);
    }
    has_total_.resize(call.x.size());
    const Graph& body = forward.bodies.front();
    for (const Role role : {Role::carried, Role::whole, Role::stacked}) {
      for (std::size_t i = 0; i < call.x.size(); ++i) {
        if (is_residual_[i] || forward.operands[i] != role) continue;
        order_.push_back(i);
        region_.results.push_back(role == Role::whole ? total_role : role);
        has_total_[i] = role == Role::whole && (totals[i] || total_role == Role::carried);
        if (has_total_[i])
          pass(totals[i] ? totals[i] : call.builder.zeros(body[body.parameters[i]].type),
               total_role);
      }
    }
    for (const Graph& each : forward.bodies) region_.bodies.push_back(transposed(each));
  }

  void add_to(Values& totals) && {
    const Values terms = add_region(call_.builder, call_.node.op, operands_, std::move(region_));
    for (std::size_t k = 0; k < terms.size(); ++k) {
      Value& total = totals[order_[k]];
      total = has_total_[order_[k]] ? terms[k] : transforms::add_cotangent(total, terms[k]);
    }
  }

 private:
  void pass(Value operand, Role role) {
    operands_.push_back(operand);
    region_.operands.push_back(role);
  }

  [[nodiscard]] Graph transposed(const Graph& body) const {
    const auto pull = [&](Builder& builder, const Values& parameters) {
      std::span rest(parameters);
      const auto take = [&](const Mask& mask) {
        return spread_over(std::exchange(rest, rest.subspan(std::ranges::count(mask, true))), mask);
      };
      const Values residuals = take(is_residual_);
      const Values cotangents = take(has_cotangent_);
      Values totals = take(has_total_);
      transforms::transpose_into(builder, body, residuals, cotangents, totals);
      Values outputs;
      for (const std::size_t i : order_)
        outputs.push_back(totals[i] ? totals[i] : builder.zeros(body[body.parameters[i]].type));
      return outputs;
    };
    return build_graph(in_body(operands_, region_.operands), call_.node.location, pull);
  }

  const RegionCall& call_;
  Region region_;
  Values operands_;
  Mask is_residual_;
  Mask has_cotangent_;
  Mask has_total_;
  std::vector<std::size_t> order_;  ///< the linear operands: carried, whole, and stacked
};

}  // namespace

Type region_type(const Node& node, const OperandTypes& x) {
  const Region& region = node.region();
  require(region.operands.size() == x.size(), "each operand has a role");
  std::vector<Type> parameters;
  for (std::size_t i = 0; i < x.size(); ++i) {
    require(region.operands[i] != Role::stacked ||
                (x[i]->rank() > 0 && x[i]->shape[0] == region.length),
            "a stacked operand has a row for each step");
    parameters.push_back(in_body(*x[i], region.operands[i]));
  }
  const Graph& first = region.bodies.front();
  for (const Graph& body :
       std::span(region.bodies).first(is_custom(node.op) ? 1 : region.bodies.size())) {
    require(body.types(body.parameters) == parameters, "a body takes the operands");
    require(body.types(body.outputs) == first.types(first.outputs), "the bodies agree");
  }
  for (const auto [operand, result] : region.carries())
    require(*x[operand] == region.types[result], "a carry keeps its type");
  require(!is_steered(node.op) || *x[0] == Type{node.op == Op::while_loop ? bool_ : int64, {}},
          "one number steers it");
  return {bool_, {}};
}

Duals region_jvp(const RegionCall& call, const Values& tangents) {
  Mask active = present(tangents);
  Mask active_results;
  Region region = outline_of(call.region());
  region.bodies = settle(call.node, active, active_results, [&](const Graph& body) {
    auto [graph, outputs] = transforms::jvp(body, active, active_results);
    return std::pair(std::move(graph), std::move(outputs));
  });
  region.operands = join(region.operands, filter(region.operands, active));
  region.results = join(region.results, filter(region.results, active_results));

  const Values dense =
      or_zeros(call.builder, filter(tangents, active), types_of(filter(call.x, active)));
  const Values results =
      add_region(call.builder, call.node.op, join(call.x, dense), std::move(region));
  const std::size_t count = active_results.size();
  return {take_front(results, count), spread_over(drop_front(results, count), active_results)};
}

void region_transpose(const RegionCall& call, const Values& cotangents, Values& totals) {
  Transposed(call, cotangents, totals).add_to(totals);
}

BatchedRegion::BatchedRegion(const Node& unbatched, Mask batched, const Dim& size)
    : region(outline_of(unbatched.region())), operands(std::move(batched)) {
  region.bodies = settle(unbatched, operands, results, [&](const Graph& body) {
    auto [graph, outputs] = transforms::vmap(body, operands, size, results);
    return std::pair(std::move(graph), std::move(outputs));
  });
}

BatchedValues BatchedRegion::add(const RegionCall& call, const Mask& batched, const Dim& size) && {
  Values x = call.x;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (operands[i])
      x[i] = swap_if_stacked(batched[i] ? x[i] : repeat_first(x[i], size), region.operands[i]);
  }
  Values values = add_region(call.builder, call.node.op, x, std::move(region));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (results[i]) values[i] = swap_if_stacked(values[i], call.region().results[i]);
  }
  return {values, results};
}

BatchedValues region_batch(const RegionCall& call, const Mask& batched, const Dim& size) {
  return BatchedRegion(call.node, batched, size).add(call, batched, size);
}

BatchedValues one_at_a_time(const RegionCall& call, const Mask& batched, const Dim& size) {
  Region loop{.bodies = {}, .length = size};
  for (const bool is_batched : batched)
    loop.operands.push_back(is_batched ? Role::stacked : Role::whole);
  const Graph& body = loop.bodies.emplace_back(build_graph(
      in_body(call.x, loop.operands), call.node.location, [&](Builder& builder, const Values& x) {
        if (is_region(call.node.op))
          return builder.add_results(call.node.op, x, call.node.get<RegionPointer>());
        builder.replay(call.node, x);
        return Values();
      }));
  const std::size_t count = body.outputs.size();
  loop.results.assign(count, Role::stacked);
  return {add_region(call.builder, Op::scan, call.x, std::move(loop)), Mask(count, true)};
}

BatchedValues both_ways(const RegionCall& call, const Mask& batched, const Dim& size) {
  const auto rule = primitive(call.node.op).region->batch;
  if (!size.is_constant() || size.constant() < 2) return rule(call, batched, size);
  Mask varies;
  const auto together = [&](Builder& builder, const Values& x) {
    auto [values, mask] = rule({builder, call.node, x}, batched, size);
    varies = std::move(mask);
    return values;
  };
  const auto apart = [&](Builder& builder, const Values& x) {
    Values values = one_at_a_time({builder, call.node, x}, batched, size).values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!varies[i])
        values[i] = reshape(slice_axis(values[i], 0, 0, 1), call.region().types[i].shape);
    }
    return values;
  };
  Region either{{build_graph(types_of(call.x), call.node.location, together)}};
  either.bodies.push_back(build_graph(types_of(call.x), call.node.location, apart));
  return {add_region(call.builder, Op::mapped, call.x, std::move(either)), varies};
}

Values all_batched(Values values, const Mask& batched, const Dim& size) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!batched[i]) values[i] = repeat_first(values[i], size);
  }
  return values;
}

Values add_known_part(const RegionCall& call, const transforms::Stages& stages, Mask& staged,
                      bool counts_steps) {
  Mask operands = stages.staged_among(call.x);
  Region region = outline_of(call.region());
  region.bodies = settle(call.node, operands, staged, [&](const Graph& body) {
    transforms::Split parts = transforms::split(body, operands, staged);
    parts.known.outputs.resize(std::ranges::count(parts.staged_outputs, false));
    return std::pair(std::move(parts.known), std::move(parts.staged_outputs));
  });
  require_linear(!is_steered(call.node.op) || !operands[0], call.node);
  region.operands = filter(region.operands, negated(operands));
  region.results = filter(region.results, negated(staged));
  Values x = filter(call.x, negated(operands));

  if (counts_steps) {
    x.push_back(call.builder.fill(std::int64_t{0}));
    region.operands.push_back(Role::carried);
    region.results.push_back(Role::carried);
    Graph& body = region.bodies.front();
    body = build_graph(types_of(x), call.node.location, [&](Builder& builder, const Values& in) {
      return join(builder.inline_graph(body, drop_back(in, 1)), {in.back() + 1});
    });
  }
  return add_region(call.builder, call.node.op, x, std::move(region));
}

Values with_recomputed(const RegionCall& call, transforms::Stages& stages, const Values& known,
                       const Mask& staged, Value steps,
                       const std::function<Values(Builder&, const Values&)>& body) {
  const Values x = stages.stage(join({steps}, call.x));
  const Graph again =
      build_graph(types_of(x), call.node.location, [&](Builder& builder, const Values& in) {
        return filter(body(builder, drop_front(in, 1)), staged);
      });
  return merged(known, add_region(stages.staged, Op::recompute, x, {{without_effects(again)}}),
                staged);
}

Values merged(const Values& first, const Values& rest, const Mask& mask) {
  Values all;
  auto next_first = first.begin();
  auto next_rest = rest.begin();
  for (const bool is_rest : mask) all.push_back(is_rest ? *next_rest++ : *next_first++);
  return all;
}

}  // namespace jit::primitives
