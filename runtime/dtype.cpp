#include <jit/dtype.h>

#include <array>
#include <ostream>

namespace jit {

std::string_view name_of(dtype type) {
  static constexpr std::array<std::string_view, 15> names = {
      "bool",   "int8",    "int16",    "int32",   "int64",   "uint8",     "uint16",    "uint32",
      "uint64", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"};
  return names.at(static_cast<std::size_t>(type));
}

std::ostream& operator<<(std::ostream& out, dtype type) { return out << name_of(type); }

}  // namespace jit
