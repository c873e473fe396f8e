// LAPACK is the user's to link with, and only a library that calls it has these symbols.
#include "runtime/aot/call.h"
#include "runtime/lapack_call.h"

#define JIT_DECLARED(name) void name();
#define JIT_LISTED(name) name,

extern "C" {
JIT_EACH_LAPACK_FUNCTION(JIT_DECLARED)  // NOLINT(readability-identifier-naming): Fortran's
[[gnu::weak]] int openblas_get_parallel();
}

namespace jit::glue {

extern "C" runtime::Status arrayjit_call_lapack(runtime::Host* host,
                                                const runtime::LibraryCall* call) {
  static constexpr runtime::Lapack lapack{{JIT_EACH_LAPACK_FUNCTION(JIT_LISTED)},
                                          openblas_get_parallel};
  if (!static_cast<Call*>(host)->admits(*call)) return runtime::Status::library_failed;
  return runtime::call_lapack(lapack, *host, *call);
}

}  // namespace jit::glue
