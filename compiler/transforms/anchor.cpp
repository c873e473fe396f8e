#include "compiler/transforms/anchor.h"

#include "compiler/ir/collective.h"

namespace jit::transforms {

using namespace ir;

namespace {

/// Zeros that are linear in `tangent`, whatever its values are.
Value zeros_from(Value tangent, const Type& type) {
  const Value nothing = slice_axis(reshape(tangent, {element_count(tangent.shape())}), 0, 0, 0);
  return broadcast(convert(reduce(Op::add, nothing, {0}), type.element), type.shape, {});
}

/// `region` with one more operand, which it only hands to the regions in it that need an anchor.
RegionPointer with_spare_operand(Region region) {
  region.operands.push_back(Role::whole);
  for (Graph& body : region.bodies) {
    Builder builder;
    const Values parameters = builder.parameters_like(body);
    const Value spare = builder.parameter({float32, {}});
    const auto of_region = [&](NodeId, const Node& node, const Values& x) {
      if (is_custom(node.op) || !involves_other_ranks(node))
        return builder.add_results(node.op, x, node.get<RegionPointer>());
      return builder.add_results(node.op, join(x, {spare}), with_spare_operand(node.region()));
    };
    body = builder.finish(rewrite_into(builder, body, parameters, nullptr, of_region));
  }
  return std::make_shared<const Region>(std::move(region));
}

}  // namespace

Values anchored(Values tangents, const Node& node, const Values& x, Value anchor) {
  const std::size_t count = is_custom(node.op) ? node.region().arguments : x.size();
  for (std::size_t i = 0; i < count; ++i) {
    if (is_inexact(x[i].element()))
      tangents[i] = primitives::add_tangents(tangents[i], zeros_from(anchor, x[i].type()));
  }
  return tangents;
}

primitives::Duals anchored_jvp(const primitives::RegionCall& call, const Values& tangents,
                               Value anchor) {
  const auto rule = primitives::primitive(call.node.op).region->jvp;
  const bool has_anchor = !tangents.empty() && tangents.back() &&
                          tangents.back().id() == anchor.id() &&
                          call.region().operands.back() == Role::whole;
  if (has_anchor) return rule(call, tangents);
  Node wider = call.node;  // a rule takes the operands from its call, and not from this
  wider.attributes = with_spare_operand(call.region());
  const Value spare = call.builder.zeros({float32, {}});
  return rule({call.builder, wider, join(call.x, {spare})},
              join(tangents, {zeros_from(anchor, spare.type())}));
}

}  // namespace jit::transforms
