#include "compiler/aot/features.h"

#include <algorithm>

#include "compiler/codegen/machine_code.h"

namespace jit::aot {
namespace {

enum Register : std::uint8_t { eax, ebx, ecx, edx };

constexpr std::int64_t extended = 0x80000001;
constexpr std::int64_t saved_registers = -1;

constexpr glue::Feature cpuid(const char* name, std::int64_t leaf, std::int64_t subleaf,
                              Register word, int bit) {
  return {name, leaf, subleaf, word, std::int64_t{1} << bit};
}

/// The extensions whose instructions LLVM may choose unasked, by its names. Those that users know
/// best come first, since an error names the first that is missing.
constexpr std::array x86_features{
    cpuid("sse4.2", 1, 0, ecx, 20),
    cpuid("avx2", 7, 0, ebx, 5),
    cpuid("avx512f", 7, 0, ebx, 16),
    cpuid("sse3", 1, 0, ecx, 0),
    cpuid("pclmul", 1, 0, ecx, 1),
    cpuid("ssse3", 1, 0, ecx, 9),
    cpuid("fma", 1, 0, ecx, 12),
    cpuid("sse4.1", 1, 0, ecx, 19),
    cpuid("movbe", 1, 0, ecx, 22),
    cpuid("popcnt", 1, 0, ecx, 23),
    cpuid("avx", 1, 0, ecx, 28),
    cpuid("f16c", 1, 0, ecx, 29),
    cpuid("bmi", 7, 0, ebx, 3),
    cpuid("bmi2", 7, 0, ebx, 8),
    cpuid("avx512dq", 7, 0, ebx, 17),
    cpuid("avx512ifma", 7, 0, ebx, 21),
    cpuid("avx512cd", 7, 0, ebx, 28),
    cpuid("avx512bw", 7, 0, ebx, 30),
    cpuid("avx512vl", 7, 0, ebx, 31),
    cpuid("avx512vbmi", 7, 0, ecx, 1),
    cpuid("avx512vbmi2", 7, 0, ecx, 6),
    cpuid("gfni", 7, 0, ecx, 8),
    cpuid("vpclmulqdq", 7, 0, ecx, 10),
    cpuid("avx512vnni", 7, 0, ecx, 11),
    cpuid("avx512bitalg", 7, 0, ecx, 12),
    cpuid("avx512vpopcntdq", 7, 0, ecx, 14),
    cpuid("avx512fp16", 7, 0, edx, 23),
    cpuid("avxvnni", 7, 1, eax, 4),
    cpuid("avx512bf16", 7, 1, eax, 5),
    cpuid("avxifma", 7, 1, eax, 23),
    cpuid("avxvnniint8", 7, 1, edx, 4),
    cpuid("avxneconvert", 7, 1, edx, 5),
    cpuid("avxvnniint16", 7, 1, edx, 10),
    cpuid("egpr", 7, 1, edx, 21),
    cpuid("avx10.2", 0x24, 0, ebx, 1),  // the version is a number, and 2 or 3 have this bit
    cpuid("sahf", extended, 0, ecx, 0),
    cpuid("lzcnt", extended, 0, ecx, 5),
    cpuid("sse4a", extended, 0, ecx, 6),
    cpuid("xop", extended, 0, ecx, 11),
    cpuid("fma4", extended, 0, ecx, 16),
    cpuid("tbm", extended, 0, ecx, 21),
    // The system must also save the wider registers.
    glue::Feature{"avx", saved_registers, 0, eax, 0x06},
    glue::Feature{"avx512f", saved_registers, 0, eax, 0xe6},
    glue::Feature{"egpr", saved_registers, 0, eax, 1 << 19},
};

}  // namespace

std::vector<glue::Feature> features_needed_by(const compiler::Target& target) {
  std::vector<glue::Feature> needed;
  if (!target.triple.starts_with("x86_64")) return needed;
  std::ranges::copy_if(x86_features, std::back_inserter(needed), [&](const glue::Feature& feature) {
    return codegen::may_use(target, feature.name);
  });
  return needed;
}

}  // namespace jit::aot
