// Other libraries' arrays and dtypes. Ours in Python are NumPy's dtypes, and ml_dtypes' bfloat16.
#pragma once

#include <jit/array.h>

#include "frontend/python/interpreter.h"
#include "runtime/diagnostics.h"

namespace jit::python {

using runtime::Site;

/// Imports NumPy, and gives `module` the functions that export arrays.
void bind_foreign(nb::module_& module);

nb::handle python_dtype(dtype type);
/// From anything that `numpy.dtype` takes.
dtype dtype_from(nb::handle like, const Site& site);

/// Whether it is a NumPy array or scalar, or offers DLPack.
bool is_foreign_array(nb::handle object);
/// From such an array, or anything else that `numpy.asarray` takes. It shares what memory it can,
/// unless a trace or a tape might keep it.
array import_array(nb::handle object, const Site& site);

}  // namespace jit::python
