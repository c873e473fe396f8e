#include <algorithm>
#include <array>
#include <ranges>

#include <jit/error.h>

#include "compiler/target.h"
#include "runtime/gpu.h"

namespace jit::compiler {
namespace {

struct Architecture {
  int capability;
  int multiprocessors;  ///< of its best-known GPU
};

/// Newest first. The driver compiles PTX for any later GPU too.
constexpr std::array<Architecture, 5> architectures{
    {{90, 132}, {89, 128}, {86, 82}, {80, 108}, {75, 40}}};

Target target_for(Architecture architecture) {
  return {.triple = "nvptx64-nvidia-cuda",
          .cpu = fmt::format("sm_{}", architecture.capability),
          .features = "+ptx81",  // the first to allow a kernel more than 512 buffers
          .vector_bytes = runtime::gpu_alignment,
          .has_fma = true,
          .converts_float16 = true,
          .multiprocessors = architecture.multiprocessors,
          .shared_bytes = architecture.capability < 80 ? 64 << 10 : 96 << 10};
}

}  // namespace

Target cuda_target(std::string_view name) {
  for (const Architecture architecture : architectures) {
    if (Target target = target_for(architecture); name == target.cpu) return target;
  }
  throw device_error(fmt::format(
      "there is no CUDA target \"{}\"; choose sm_75, sm_80, sm_86, sm_89 or sm_90", name));
}

Target target_of(device place) {
  if (!place.is_gpu()) return host_target();
  const runtime::Gpu& gpu = runtime::gpu_of(place);
  const auto* newest = std::ranges::find_if(
      architectures, [&](Architecture each) { return each.capability <= gpu.capability; });
  Target target = target_for({newest->capability, gpu.multiprocessors});
  target.place = place;
  return target;
}

}  // namespace jit::compiler
