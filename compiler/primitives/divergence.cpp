#include "compiler/primitives/divergence.h"

#include <algorithm>

#include "compiler/transforms/vmap.h"

namespace jit::primitives {
namespace {

/// Whether running a body on any inputs does no harm. The derivative of a product of matrices lets
/// a NaN through even beside a zero cotangent.
bool is_harmless(const Graph& body) {
  return std::ranges::all_of(body.nodes, [](const Node& node) {
    return has_value(node.op) && node.op != Op::matmul && !convolves(node.op) &&
           !is_linear_algebra(node.op);
  });
}

Value select_rows(Value takes, Value if_true, Value if_false) {
  return select(broadcast(takes, if_true.shape(), {0}), if_true, if_false);
}

/// The outputs of `body`, all batched, which are right for the elements that `takes` marks.
Values run_for_some(Value takes, const Graph& body, Values x, const Mask& batched) {
  Builder& builder = takes.builder();
  const Dim size = takes.shape()[0];
  if (!is_harmless(body)) {
    const Value positions = builder.iota({size}, 0);
    const Value donor = reduce(Op::maximum, select(takes, positions, full_like(positions, 0)), {0});
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!batched[i]) continue;
      const Value borrowed = apply(Op::stop_gradient, gather(x[i], {&donor, 1}));
      x[i] = select_rows(takes, x[i], repeat_first(borrowed, size));
    }
  }
  return builder.inline_graph(
      transforms::vmap(body, batched, size, Mask(body.outputs.size(), true)).graph, x);
}

using BodyBuilder = std::function<Values(Builder&, const Values&)>;

/// `body(x)` if `runs`, and otherwise `otherwise(x)` with zeros for the values that it leaves
/// empty.
Values run_if(Value runs, const Values& x, const BodyBuilder& body, const BodyBuilder& otherwise) {
  const Values operands = join({convert(runs, int64)}, x);
  const auto branch = [&](const BodyBuilder& build) {
    return build_graph(
        types_of(operands), runs.builder().location,
        [&](Builder& builder, const Values& in) { return build(builder, drop_front(in, 1)); });
  };
  const Graph taken = branch(body);
  const Graph skipped = branch([&](Builder& builder, const Values& in) {
    Values outputs = otherwise(builder, in);
    outputs.resize(taken.outputs.size());
    return or_zeros(builder, outputs, taken.types(taken.outputs));
  });
  return add_region(runs.builder(), Op::cond, operands, {{skipped, taken}});
}

/// A scan whose steps from `limit` on change no carry and give zeros.
Values limited_scan(Builder& builder, const Region& scan, const Values& x, Value limit) {
  Region region = outline_of(scan);
  region.operands = join(region.operands, {Role::stacked, Role::whole});
  const Values operands = join(x, {builder.iota({scan.length}, 0), limit});
  const auto step = [&](Builder& inner, const Values& in) {
    return inner.inline_graph(scan.bodies.front(), in);
  };
  const auto sit_out = [&](Builder&, const Values& in) {
    Values outputs(scan.results.size());
    for (const auto [operand, result] : scan.carries()) outputs[result] = in[operand];
    return outputs;
  };
  region.bodies = {build_graph(
      in_body(operands, region.operands), builder.location, [&](Builder&, const Values& in) {
        return run_if(less(in[x.size()], in.back()), drop_back(in, 2), step, sit_out);
      })};
  return add_region(builder, Op::scan, operands, std::move(region));
}

}  // namespace

BatchedValues divergent_cond(const RegionCall& call, const Mask& batched) {
  const std::vector<Graph>& branches = call.region().bodies;
  const Value which = call.x[0];
  Values results;
  for (std::size_t k = 0; k < branches.size(); ++k) {
    const Value takes =
        k + 1 < branches.size() ? equal(which, k) : less(which, 0) | less_equal(k, which);
    const auto run = [&](Builder&, const Values& in) {
      return run_for_some(in.back(), branches[k], drop_back(in, 1), batched);
    };
    const Values x = join(call.x, {takes});
    Values own = is_harmless(branches[k])
                     ? run(call.builder, x)
                     : run_if(any(takes), x, run, [](Builder&, const Values&) { return Values(); });
    for (std::size_t i = 0; i < results.size(); ++i)
      own[i] = select_rows(takes, own[i], results[i]);
    results = std::move(own);
  }
  return {results, Mask(results.size(), true)};
}

BatchedValues divergent_while(const RegionCall& call, const Mask& batched, const Dim& size) {
  const Region& loop = call.region();
  Values x = call.x;
  Mask varies = batched;
  for (const auto [operand, result] : loop.carries()) {
    if (!batched[operand]) x[operand] = repeat_first(x[operand], size);
    varies[operand] = true;
  }
  x = join({any(x[0])}, x);
  const auto step = [&](Builder&, const Values& in) {
    const Values state = drop_front(in, 1);
    Values next = run_for_some(state[0], loop.bodies.front(), state, varies);
    for (const auto [operand, result] : loop.carries())
      next[result] = select_rows(state[0], next[result], state[operand]);
    return join({any(next[0])}, next);
  };
  const Values results = add_region(call.builder, Op::while_loop, x,
                                    {{build_graph(types_of(x), call.node.location, step)},
                                     join({Role::carried}, loop.operands),
                                     join({Role::carried}, loop.results)});
  return {drop_front(results, 1), Mask(loop.results.size(), true)};
}

BatchedValues divergent_recompute(const RegionCall& call, const Mask& batched, const Dim& size) {
  const Graph& body = call.region().bodies.front();
  const auto limit_scans = [&](Builder& builder, const Values& in) {
    return rewrite_into(builder, body, drop_front(in, 1), nullptr,
                        [&](NodeId, const Node& node, const Values& x) {
                          if (node.op == Op::scan && node.region().length == Dim::steps())
                            return limited_scan(builder, node.region(), x, in[1]);
                          return builder.add_results(node.op, x, node.get<RegionPointer>());
                        });
  };
  const Value most = reduce(Op::maximum, call.x[0], {0});
  const Values x = join({apply(Op::maximum, most, full_like(most, 0))}, call.x);
  const Graph limited = build_graph(join({most.type()}, body.types(body.parameters)),
                                    call.node.location, limit_scans);
  auto [graph, outputs] = transforms::vmap(limited, join({false}, batched), size);
  return {add_region(call.builder, Op::recompute, x, {{std::move(graph)}}), std::move(outputs)};
}

}  // namespace jit::primitives
