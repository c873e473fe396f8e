// Calls LAPACK on a batch. The JIT and ahead-of-time libraries share this, so it keeps to the rules
// of `aot/description.h`.
#pragma once

#include <array>

#include "runtime/host.h"

/// Applies a macro to the functions of each routine: float32, float64, complex64 and complex128.
// clang-format off
#define JIT_EACH_LAPACK_FUNCTION(X) \
  X(spotrf_) X(dpotrf_) X(cpotrf_) X(zpotrf_) \
  X(sgetrf_) X(dgetrf_) X(cgetrf_) X(zgetrf_) \
  X(sgetrs_) X(dgetrs_) X(cgetrs_) X(zgetrs_) \
  X(strsm_) X(dtrsm_) X(ctrsm_) X(ztrsm_) \
  X(sgeqrf_) X(dgeqrf_) X(cgeqrf_) X(zgeqrf_) \
  X(sorgqr_) X(dorgqr_) X(cungqr_) X(zungqr_) \
  X(ssyevd_) X(dsyevd_) X(cheevd_) X(zheevd_) \
  X(sgesdd_) X(dgesdd_) X(cgesdd_) X(zgesdd_) \
  X(sgeev_) X(dgeev_) X(cgeev_) X(zgeev_)
// clang-format on

namespace jit::runtime {

using FortranFunction = void (*)();

struct Lapack {
  std::array<FortranFunction, 36> functions;  ///< in the order of the macro
  /// `openblas_get_parallel`, if it has that. A serial OpenBLAS may have no locks around its
  /// buffers, so only one thread at a time calls it.
  int (*has_threads)();
};

/// The host's threads share the matrices, or the columns of a system with very many.
Status call_lapack(const Lapack& lapack, Host& host, const LibraryCall& call);

}  // namespace jit::runtime
