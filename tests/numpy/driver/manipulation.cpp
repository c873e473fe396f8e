#include "table.h"

namespace driver {

READS(jit::pad_mode) {
  return enumerator<jit::pad_mode>(argument, {"constant", "edge", "reflect", "symmetric", "wrap"});
}

READS(jit::sections) {
  const auto count = Reader<int>::read(argument);
  return count ? jit::sections(*count) : jit::sections(required<shape>(argument));
}

using jit::detail::literal;

/// A literal whose integers are read as sizes.
struct Counts : literal {};

READS(Counts) {
  if (const auto size = Reader<dim>::read(argument); size && size->is_symbolic())
    return Counts{*size};
  Counts counts{required<literal>(argument)};
  if (const auto entries = Reader<std::vector<Counts>>::read(argument))
    counts.list.assign(entries->begin(), entries->end());
  return counts;
}

Table manipulation_table() {
  using jit::sections;
  return {
      FUNCTION(astype, operand, dtype),
      FUNCTION(reshape, operand, shape),
      FUNCTION(ravel, operand),
      FUNCTION(expand_dims, operand, axes),
      FUNCTION(squeeze, operand, axes),
      FUNCTION(atleast_1d, operand),
      FUNCTION(atleast_2d, operand),
      FUNCTION(atleast_3d, operand),
      FUNCTION(transpose, operand, axes),
      FUNCTION(permute_dims, operand, axes),
      FUNCTION(matrix_transpose, operand),
      FUNCTION(swapaxes, operand, int, int),
      FUNCTION(moveaxis, operand, axes, axes),
      FUNCTION(broadcast_to, operand, shape),
      FUNCTION(broadcast_arrays, Arrays),
      row<std::vector<shape>>("broadcast_shapes",
                              [](const std::vector<shape>& shapes) {
                                return jit::zeros(jit::broadcast_shapes(shapes));
                              }),
      FUNCTION(concatenate, Arrays, MaybeAxis),
      FUNCTION(concat, Arrays, MaybeAxis),
      FUNCTION(append, operand, operand, MaybeAxis),
      FUNCTION(stack, Arrays, int),
      FUNCTION(hstack, Arrays),
      FUNCTION(vstack, Arrays),
      FUNCTION(dstack, Arrays),
      FUNCTION(column_stack, Arrays),
      FUNCTION(block, literal),
      FUNCTION(flip, operand, axes),
      FUNCTION(fliplr, operand),
      FUNCTION(flipud, operand),
      FUNCTION(rot90, operand, int, axes),
      FUNCTION(roll, operand, shape, axes),
      FUNCTION(repeat, operand, Counts, MaybeAxis),
      FUNCTION(tile, operand, shape),
      FUNCTION(pad, operand, Counts, jit::pad_mode, literal),
      FUNCTION(split, operand, sections, int),
      FUNCTION(array_split, operand, sections, int),
      FUNCTION(hsplit, operand, sections),
      FUNCTION(vsplit, operand, sections),
      FUNCTION(dsplit, operand, sections),
      FUNCTION(unstack, operand, int),
      FUNCTION(take, operand, literal, MaybeAxis),
      FUNCTION(take_along_axis, operand, operand, MaybeAxis),
      FUNCTION(put_along_axis, operand, operand, operand, MaybeAxis),
      FUNCTION(one_hot, operand, dim, dtype, int),
      FUNCTION(select, Arrays, Arrays, operand),
  };
}

}  // namespace driver
