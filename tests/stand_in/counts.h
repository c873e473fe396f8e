// The one function that the stand-in has and a real driver lacks.
#pragma once

/// The count in this process of "launches" (of kernels, outside graphs), "graph launches",
/// "matmuls", "synchronizations" (waits and copies to the host) or "live bytes". Any other name
/// gives -1.
// NOLINTNEXTLINE(readability-identifier-naming): named like the driver's own functions
extern "C" [[gnu::visibility("default")]] long long standInCount(const char* what);
