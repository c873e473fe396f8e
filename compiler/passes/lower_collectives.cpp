#include "compiler/passes/lower_collectives.h"

#include <array>

#include "compiler/ir/collective.h"
#include "compiler/ir/region.h"

namespace jit::passes {
namespace {

using namespace ir;

Value alone(const Node& node, Value x) {
  const auto& how = node.get<Collective>();
  const bool shifts = how.pattern() == Pattern::shift_up || how.pattern() == Pattern::shift_down;
  return shifts && how.argument > 0 ? full_like(x, 0) : reshape(x, node.type.shape);
}

/// Turns a float's bits into an integer that is ordered as the float is, and back.
Value ordered(Value bits) {
  const Value magnitude = full_like(bits, Scalar::highest(bits.element()));
  return select(less(bits, 0), bits ^ magnitude, bits);
}

/// Neither library lets a NaN win, so NaNs become the greatest integer, which is a NaN's bits.
Value greatest(Value x, const Collective& how) {
  const dtype type = x.element();
  const dtype word = itemsize(type) == 8 ? int64 : int32;
  if (is_floating(type)) {
    const Value keys = ordered(bitcast(x, word));
    const Value nan = full_like(keys, Scalar::highest(word));
    return bitcast(ordered(collective(Pattern::max, select(equal(x, x), keys, nan), how)), type);
  }
  const Value keys = convert(x, word);
  const Value offset =
      full_like(keys, is_unsigned_integer(type) ? Scalar::lowest(word) : Scalar(0));
  return convert(collective(Pattern::max, keys ^ offset, how) ^ offset, type);
}

Value lowered(Value x, const Collective& how) {
  const dtype type = x.element();
  if (is_complex(type)) {
    const Shape parts = join(x.shape(), {1});
    const Value y = lowered(
        concatenate(std::array{reshape(real(x), parts), reshape(imag(x), parts)}, x.rank()), how);
    const auto part = [&](int which) {
      return reshape(slice_axis(y, y.rank() - 1, which, 1), drop_back(y.shape(), 1));
    };
    return complex(part(0), part(1));
  }
  if (!runtime::reduces(how.pattern())) return collective(how.pattern(), x, how);
  if (is_half(type)) return convert(lowered(convert(x, float32), how), type);
  if (how.pattern() == Pattern::max) return greatest(x, how);
  const dtype word = itemsize(type) == 8 ? int64 : int32;
  return convert(collective(how.pattern(), is_floating(type) ? x : convert(x, word), how), type);
}

}  // namespace

Graph lower_collectives(const Graph& graph) {
  if (!has_op(graph, Op::collective)) return graph;
  return rewrite_everywhere(graph, [](Builder& builder, const Node& node, const Values& x) {
    if (node.op != Op::collective) return builder.replay(node, x);
    const auto& how = node.get<Collective>();
    return how.ranks == 1 ? alone(node, x[0]) : lowered(x[0], how);
  });
}

}  // namespace jit::passes
