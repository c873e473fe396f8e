// Calls that have been made before reach the system's allocator no more. This is a program of its
// own because it replaces that allocator's entry points, as glibc allows.
#include <cerrno>
#include <cstdlib>

#include <jit/jit.h>

#include "bench/kernels.h"
#include "tests/support/catch.h"

namespace {

constinit thread_local std::int64_t allocations = 0;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-*)
extern "C" {
void* __libc_malloc(std::size_t bytes);
void* __libc_memalign(std::size_t alignment, std::size_t bytes);

void* malloc(std::size_t bytes) noexcept {
  ++allocations;
  return __libc_malloc(bytes);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t bytes) noexcept {
  ++allocations;
  *block = __libc_memalign(alignment, bytes);
  return *block != nullptr ? 0 : ENOMEM;
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-*)

TEST_CASE("a steady state calls no malloc") {
  const jit::function sigmoid(kernels::sigmoid);
  const jit::function gradient(jit::grad<0, 1, 2>(kernels::weighted_layernorm));
  for (const std::int64_t rows : {1, 2000}) {
    const jit::array x = jit::ones({rows, 64}, jit::float32);
    const jit::array gain = jit::ones({64}, jit::float32);
    const auto count = [&] {
      const std::int64_t before = allocations;
      static_cast<void>(gradient(sigmoid(x) + kernels::sigmoid(x), gain, x.sum(0), x * gain));
      return allocations - before;
    };
    CHECK(count() > 0);
    count();
    CHECK(count() == 0);
  }
}
