#include "compiler/codegen/vector_memory.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/lanes.h"
#include "compiler/ir/kernel.h"

namespace jit::codegen {
namespace {

/// A bool is a bit in a register and a byte in memory.
dtype stored_as(dtype type) { return type == bool_ ? uint8 : type; }

Code pointer_to(const Access& access, Code offset) {
  return access.base.builder->address(access.base, stored_as(access.element), offset);
}

Code pointer_to_lane(const Access& access, int lane) {
  return pointer_to(access, lane == 0 ? access.offset : access.offset + access.stride * lane);
}

Code pointers_to_lanes(const Access& access) {
  if (access.offset.lanes() > 1) return pointer_to(access, access.offset);
  const Code numbers = access.base.builder->lane_numbers(int64, access.lanes.width);
  return pointer_to(access, access.offset + numbers * access.stride);
}

enum class Means : std::uint8_t { contiguous, reversed, lane_by_lane, masked, scattered };

Means means_of(const Access& access, bool guarded) {
  if (access.offset.lanes() > 1) return Means::scattered;
  if (guarded || access.lanes.mask)
    return access.constant_stride == 1 ? Means::masked : Means::scattered;
  if (access.constant_stride == 1 && access.lanes.count > 1) return Means::contiguous;
  return access.constant_stride == -1 && access.lanes.all() ? Means::reversed : Means::lane_by_lane;
}

/// Every other element, or third or fourth, as whole vectors and a shuffle. The last vector starts
/// early, so that nothing is read beyond the last lane's element.
Code load_spaced(const Access& access, int stride) {
  const int width = access.lanes.width;
  const int last = (stride - 1) * width;
  Codes parts;
  for (int first = 0; first <= last; first += width) {
    const Code offset = access.offset + (first == last ? first - stride + 1 : first);
    parts.push_back(
        access.base.builder->load(pointer_to(access, offset), {stored_as(access.element), width}));
  }
  const Code all = joined(parts);
  return permute(all, all, width,
                 [&](int i) { return (i * stride) + (i * stride >= last ? stride - 1 : 0); });
}

Code load_stored(const Access& access, Code guard) {
  CodeBuilder& builder = *access.base.builder;
  const int width = access.lanes.width;
  const CodeType type{stored_as(access.element), width};
  if (width == 1) {
    if (!guard) return builder.load(pointer_to(access, access.offset), type);
    return select(guard, builder.load(pointer_to(access, select(guard, access.offset, 0)), type),
                  0);
  }
  const auto mask = [&] {
    const Code active = access.lanes.as_mask(builder);
    return guard ? active & guard : active;
  };
  switch (means_of(access, static_cast<bool>(guard))) {
    case Means::contiguous:
      return widened(builder.load(pointer_to_lane(access, 0), {type.element, access.lanes.count}),
                     width);
    case Means::reversed: return reversed(builder.load(pointer_to_lane(access, width - 1), type));
    case Means::masked: return builder.load(pointer_to_lane(access, 0), type, mask());
    case Means::scattered: return builder.load(pointers_to_lanes(access), type, mask());
    case Means::lane_by_lane: break;
  }
  if (const std::int64_t stride = access.constant_stride.value_or(0);
      ir::is_short_stride(stride, width) && access.lanes.all()) {
    return load_spaced(access, static_cast<int>(stride));
  }
  Code vector = builder.constant(Scalar(0).to(type.element), width);
  for (int lane = 0; lane < access.lanes.count; ++lane) {
    vector =
        builder.insert(vector, lane, builder.load(pointer_to_lane(access, lane), {type.element}));
  }
  return vector;
}

}  // namespace

Code ActiveLanes::as_mask(CodeBuilder& builder) const {
  return mask ? mask : builder.lane_numbers(int32, width) < count;
}

Code load(const Access& access, Code guard) {
  return cast(load_stored(access, guard), access.element);
}

void store(const Access& access, Code value) {
  CodeBuilder& builder = *access.base.builder;
  const int width = access.lanes.width;
  value = splat(cast(value, stored_as(access.element)), width);
  if (width == 1) {
    builder.store(pointer_to(access, access.offset), value);
    return;
  }
  switch (means_of(access, false)) {
    case Means::contiguous:
      builder.store(pointer_to_lane(access, 0), lanes_from(value, 0, access.lanes.count));
      break;
    case Means::reversed: builder.store(pointer_to_lane(access, width - 1), reversed(value)); break;
    case Means::masked: builder.store(pointer_to_lane(access, 0), value, access.lanes.mask); break;
    case Means::scattered:
      builder.store(pointers_to_lanes(access), value, access.lanes.as_mask(builder));
      break;
    case Means::lane_by_lane:
      for (int lane = 0; lane < access.lanes.count; ++lane) {
        builder.store(pointer_to_lane(access, lane), builder.extract(value, lane));
      }
  }
}

void store_atomically(const Access& access, ir::Op op, Code value) {
  if (access.element == bool_)
    op = op == ir::Op::minimum || op == ir::Op::bitwise_and ? ir::Op::minimum : ir::Op::maximum;
  access.base.builder->atomic(op, pointer_to(access, access.offset),
                              cast(value, stored_as(access.element)));
}

bool can_move_together(const Access& first, int count) {
  return count > 1 && first.lanes.width > 1 && first.lanes.all() && first.offset.lanes() == 1 &&
         first.constant_stride != 1 &&
         (first.constant_stride == count || count == first.lanes.width);
}

Codes load_together(const Access& first, int count) {
  CodeBuilder& builder = *first.base.builder;
  const int width = first.lanes.width;
  const dtype stored = stored_as(first.element);
  Codes values;
  if (count == width) {
    for (int row = 0; row < width; ++row)
      values.push_back(builder.load(pointer_to_lane(first, row), {stored, width}));
    values = transposed(values);
  } else {
    const Code all = builder.load(pointer_to_lane(first, 0), {stored, width * count});
    for (int which = 0; which < count; ++which) {
      values.push_back(permute(all, all, width, [&](int i) { return (i * count) + which; }));
    }
  }
  for (Code& value : values) value = cast(value, first.element);
  return values;
}

void store_together(const Access& first, const Codes& values) {
  CodeBuilder& builder = *first.base.builder;
  const int width = first.lanes.width;
  const int count = static_cast<int>(values.size());
  Codes stored;
  for (const Code& value : values)
    stored.push_back(splat(cast(value, stored_as(first.element)), width));
  if (count == width) {
    stored = transposed(stored);
    for (int row = 0; row < width; ++row) builder.store(pointer_to_lane(first, row), stored[row]);
    return;
  }
  const Code all = joined(stored);
  builder.store(pointer_to_lane(first, 0), permute(all, all, width * count, [&](int i) {
                  return ((i % count) * width) + (i / count);
                }));
}

}  // namespace jit::codegen
