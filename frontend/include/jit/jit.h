// arrayjit: NumPy-style arrays, traced, transformed and compiled.
#pragma once

// IWYU pragma: begin_exports
#include <jit/array.h>
#include <jit/counters.h>
#include <jit/creation.h>
#include <jit/elementwise.h>
#include <jit/error.h>
#include <jit/function.h>
#include <jit/manipulation.h>
#include <jit/matmul.h>
#include <jit/random.h>
#include <jit/reductions.h>
#include <jit/transforms.h>
#include <jit/tree.h>
#if __has_include(<jit/files.h>)
#include <jit/files.h>
#endif
#if __has_include(<jit/sharing.h>)
#include <jit/sharing.h>
#endif
#if __has_include(<jit/special.h>)
#include <jit/special.h>
#endif
#if __has_include(<jit/products.h>)
#include <jit/products.h>
#endif
#if __has_include(<jit/dtype_info.h>)
#include <jit/dtype_info.h>
#endif
#if __has_include(<jit/rearranging.h>)
#include <jit/rearranging.h>
#endif
#if __has_include(<jit/matrices.h>)
#include <jit/matrices.h>
#endif
#if __has_include(<jit/statistics.h>)
#include <jit/statistics.h>
#endif
#if __has_include(<jit/sorting.h>)
#include <jit/sorting.h>
#endif
#if __has_include(<jit/cumulative.h>)
#include <jit/cumulative.h>
#endif
// IWYU pragma: end_exports

/// For programs in which the name `jit` is taken.
namespace arrayjit = jit;
