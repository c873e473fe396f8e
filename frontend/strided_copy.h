// Copies between layouts, for memory that is not yet an array. Strides count elements.
#pragma once

#include <jit/dtype.h>
#include <jit/shape.h>

namespace jit::frontend {

/// The strides of dense elements whose last axis varies fastest.
shape row_major_strides(const shape& sizes);
/// The strides of dense elements whose first axis varies fastest.
shape column_major_strides(const shape& sizes);

/// Copies at least one element, at any alignment. Each pointer is to the element at index zero.
void copy_strided(dtype type, const shape& sizes, const void* source, const shape& source_strides,
                  void* target, const shape& target_strides);

}  // namespace jit::frontend
