#include "runtime/copy.h"

#include <algorithm>
#include <cstring>

namespace jit::runtime {
namespace {

constexpr std::int64_t task_bytes = 128 << 10;

struct Copy {
  const std::byte* from;
  std::byte* to;
  std::int64_t bytes;
};

void copy_tasks(const void* frame, std::int64_t begin, std::int64_t end, void*) {
  const auto [from, to, bytes] = *static_cast<const Copy*>(frame);
  const std::int64_t first = begin * task_bytes;
  std::memcpy(to + first, from + first, std::min(end * task_bytes, bytes) - first);
}

}  // namespace

Tensor copied(const Tensor& source, const Site& caller) {
  Tensor result = allocate_result(source.type(), source.sizes(), caller, source.place());
  if (source.place().is_gpu()) {
    gpu_of(source.place()).transfer({result.data(), source.data(), source.bytes()});
    return result;
  }
  const Copy copy{static_cast<const std::byte*>(source.data()),
                  static_cast<std::byte*>(result.data()), source.bytes()};
  run_job({copy_tasks, &copy, (copy.bytes + task_bytes - 1) / task_bytes, 0},
          copy.bytes > 2 * task_bytes);
  return result;
}

}  // namespace jit::runtime
