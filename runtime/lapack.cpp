#include "runtime/lapack.h"

#include <cstdlib>

#include "runtime/shared_library.h"

namespace jit::runtime {
namespace {

Lapack load() {
  const char* chosen = secure_getenv("JIT_LAPACK");
  const SharedLibrary library(
      "linalg", chosen != nullptr && *chosen != 0 ? chosen : JIT_DEFAULT_LAPACK,
      "install OpenBLAS (libopenblas0-pthread), or name a LAPACK in JIT_LAPACK");
  // Its threads would fight ours, and results would depend on their number.
  if (void* set_threads = library.optional_symbol("openblas_set_num_threads"))
    reinterpret_cast<void (*)(int)>(set_threads)(1);
#define JIT_LOADED(name) reinterpret_cast<FortranFunction>(library.symbol(#name)),
  return {{JIT_EACH_LAPACK_FUNCTION(JIT_LOADED)},
          reinterpret_cast<int (*)()>(library.optional_symbol("openblas_get_parallel"))};
#undef JIT_LOADED
}

}  // namespace

const Lapack& lapack() {
  static const Lapack loaded = load();
  return loaded;
}

}  // namespace jit::runtime
