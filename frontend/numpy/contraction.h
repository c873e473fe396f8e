// Sums of products of two arrays, which every product in the NumPy layer comes down to.
#pragma once

#include "frontend/op_call.h"

namespace jit::frontend {

/// The dtype that a product computes in, and the one that it gives.
struct Precision {
  dtype computed;
  dtype gives;
};

/// For a result of `type`. 16-bit floats are computed as float32.
Precision precision_for(dtype type);

/// A stack of matrices, in the last two axes of `values`.
struct Matrices {
  array values;
  bool is_transposed = false;  ///< read in place, so that it costs an eager call no copy
};

/// The matrix products, whose batch axes broadcast, reshaped to `result`.
array multiplied(const Site& site, const Matrices& left, const Matrices& right, Precision precision,
                 const ir::Shape& result);

enum class Conjugate : bool { neither, first };

/// The sum of `a * b` along ascending axes. Both have one rank, and broadcast along the others.
array summed_product(const Site& site, const Argument& a, const Argument& b, const ir::Axes& along,
                     Precision precision, Conjugate conjugate = Conjugate::neither);

/// An array with a different label on each axis. Axes with one label have one size.
struct Labelled {
  array values;
  ir::Axes labels;
};

/// The same array with its axes in `order`, and an axis of size 1 for each label that it lacks.
array arranged(const Site& site, const Labelled& x, const ir::Axes& order);

/// Sums over the labels that are not `kept`.
Labelled summed(const Site& site, const Labelled& x, const ir::Axes& kept, Precision precision);

/// Multiplies, and sums over the labels that are not `kept`, which both must have. The result's
/// labels are in the order of `kept` where that costs nothing.
Labelled contracted(const Site& site, const Labelled& a, const Labelled& b, const ir::Axes& kept,
                    Precision precision);

}  // namespace jit::frontend
