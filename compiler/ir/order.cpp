#include "compiler/ir/order.h"

namespace jit::ir {

Value key_of(Value x) {
  const dtype type = detail::integer_dtype(itemsize(x.element()), false);
  if (x.element() == bool_ || x.element() == type) return convert(x, type);
  const std::uint64_t sign = std::uint64_t{1} << ((8 * itemsize(type)) - 1);
  const Value bits = bitcast(x, type);
  if (is_integer(x.element())) return bits ^ sign;
  // Counting both ways from the middle gives the two zeros one key.
  const Value magnitude = bits & (sign - 1);
  const Value key = select(less(bits, sign), sign + magnitude, sign - magnitude);
  return select(not_equal(x, x), full_like(key, Scalar::highest(type)), key);
}

Value take_along_last(Value x, Value positions) {
  Values indices;
  for (int axis = 0; axis + 1 < x.rank(); ++axis)
    indices.push_back(x.builder().iota(positions.shape(), axis));
  indices.push_back(positions);
  return gather(x, indices);
}

Value in_order_of(Value model, Value x) { return take_along_last(x, argsort(key_of(model))); }

}  // namespace jit::ir
