#include <dlfcn.h>

#include <algorithm>

#include <fmt/ranges.h>
#include <jit/error.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

#include "compiler/target.h"
#include "runtime/thread_count.h"

namespace jit::compiler {
namespace {

Target x86_64(int level) {
  return {.triple = "x86_64-unknown-linux-gnu",
          .cpu = fmt::format("x86-64-v{}", level),
          .features = {},
          .vector_bytes = 16 << (level - 2),
          .vector_registers = level == 4 ? 32 : 16,
          .has_fma = level >= 3,
          .converts_float16 = level >= 3,
          .has_scalef = level == 4};
}

Target aarch64() {
  return {.triple = "aarch64-unknown-linux-gnu",
          .cpu = "generic",
          .features = "+neon",
          .vector_bytes = 16,
          .vector_registers = 32,
          .has_fma = true,
          .converts_float16 = true};
}

/// Whether glibc's libmvec is there, and new enough (2.35) to have every function that is needed.
bool has_vector_math_library() {
  void* library = dlopen("libmvec.so.1", RTLD_LAZY);
  return library != nullptr && dlsym(library, "_ZGVdN8v_erff") != nullptr;
}

Target detect_host() {
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  const auto has = [&](auto... names) { return (features.lookup(names) && ...); };
  const int level = has("avx512f", "avx512bw", "avx512dq", "avx512vl") ? 4
                    : has("avx2", "fma")                               ? 3
                                                                       : 2;

  const std::string triple = llvm::sys::getProcessTriple();
  Target target = llvm::Triple(triple).isAArch64() ? aarch64() : x86_64(level);
  if (level >= 3 && has_vector_math_library()) target.library_vector_bytes = target.vector_bytes;
  target.threads = runtime::thread_count();
  target.triple = triple;
  target.cpu = llvm::sys::getHostCPUName();
  std::vector<std::string> flags;
  for (const auto& feature : features)
    flags.push_back((feature.second ? "+" : "-") + feature.first().str());
  std::ranges::sort(flags);
  target.features = fmt::format("{}", fmt::join(flags, ","));
  return target;
}

}  // namespace

const Target& host_target() {
  static const Target& host = *new Target(detect_host());
  return host;
}

Target named_target(std::string_view name) {
  if (name == "host") return host_target();
  if (name == "portable")
    return llvm::Triple(llvm::sys::getProcessTriple()).isAArch64() ? aarch64() : x86_64(2);
  if (name == "aarch64") return aarch64();
  for (const int level : {2, 3, 4}) {
    if (Target target = x86_64(level); name == target.cpu) return target;
  }
  throw device_error(fmt::format(
      "there is no CPU target {:?}; choose host, portable, x86-64-v2, x86-64-v3, x86-64-v4 or "
      "aarch64",
      name));
}

}  // namespace jit::compiler
