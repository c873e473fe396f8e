// arrayjit: NumPy-style arrays, traced, transformed and compiled.
#pragma once

// IWYU pragma: begin_exports
#include <jit/aot.h>
#include <jit/array.h>
#include <jit/collectives.h>
#include <jit/constants.h>
#include <jit/control_flow.h>
#include <jit/convolution.h>
#include <jit/counters.h>
#include <jit/creation.h>
#include <jit/cumulative.h>
#include <jit/custom_derivatives.h>
#include <jit/debug.h>
#include <jit/device.h>
#include <jit/dtype_info.h>
#include <jit/elementwise.h>
#include <jit/error.h>
#include <jit/files.h>
#include <jit/function.h>
#include <jit/gradient_tape.h>
#include <jit/indexing.h>
#include <jit/linalg.h>
#include <jit/manipulation.h>
#include <jit/matmul.h>
#include <jit/matrices.h>
#include <jit/products.h>
#include <jit/profiler.h>
#include <jit/random.h>
#include <jit/rearranging.h>
#include <jit/reductions.h>
#include <jit/settings.h>
#include <jit/sharing.h>
#include <jit/signature.h>
#include <jit/sorting.h>
#include <jit/special.h>
#include <jit/statistics.h>
#include <jit/transforms.h>
#include <jit/tree.h>
#include <jit/variable.h>
// IWYU pragma: end_exports

/// For programs in which the name `jit` is taken.
namespace arrayjit = jit;
