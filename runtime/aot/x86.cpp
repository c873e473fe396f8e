// The one file that is always compiled for x86-64, so it uses only the compiler's own headers.
#include <cpuid.h>

/// Whether all of `bits` are set in a word of CPUID, or with a leaf of -1 in XCR0.
extern "C" bool arrayjit_has_x86_bits(long leaf, long subleaf, long word, long bits) {
  unsigned words[4] = {};  // NOLINT(modernize-avoid-c-arrays)
  auto& [a, b, c, d] = words;
  if (leaf >= 0) {
    __get_cpuid_count(leaf, subleaf, &a, &b, &c, &d);
  } else if (__get_cpuid(1, &a, &b, &c, &d) != 0 && (c & bit_OSXSAVE) != 0) {
    asm volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  } else {
    return false;
  }
  return (words[word] & bits) == bits;
}
