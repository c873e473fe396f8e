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
// IWYU pragma: end_exports

/// For programs in which the name `jit` is taken.
namespace arrayjit = jit;
