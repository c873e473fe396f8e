// Reading and writing a strided window of an array. The arguments have been checked.
#pragma once

#include "frontend/op_call.h"

namespace jit::frontend {

/// The window of `x`, reshaped to `result`.
array sliced(const Site& site, const Argument& x, const ir::Window& window,
             const ir::Shape& result);

/// `x` with `values` in the window, in `x`'s own memory if nothing else refers to that. `values`
/// has `x`'s dtype, and is seen in the shape `aligned`, whose every size is the window's or 1.
array with_window(const Site& site, const array& x, const ir::Window& window, const array& values,
                  const ir::Shape& aligned);

}  // namespace jit::frontend
