#include "compiler/codegen/library_math.h"

#include <string>

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/lanes.h"

namespace jit::codegen {
namespace {

std::string c_name(std::string_view name, dtype type) {
  return fmt::format("{}{}", name, type == float32 ? "f" : "");
}

}  // namespace

Code each_lane(std::string_view name, const Codes& x) {
  CodeBuilder& builder = *x[0].builder;
  const std::string function = c_name(name, x[0].element());
  if (x[0].lanes() == 1) return builder.call_library(function, x);
  Code result = x[0];
  for (int lane = 0; lane < x[0].lanes(); ++lane) {
    Codes scalars;
    for (const Code& operand : x) scalars.push_back(builder.extract(operand, lane));
    result = builder.insert(result, lane, builder.call_library(function, scalars));
  }
  return result;
}

Code library(std::string_view name, const Codes& x) {
  CodeBuilder& builder = *x[0].builder;
  const int bytes = builder.target().library_vector_bytes;
  if (bytes == 0) return each_lane(name, x);
  const int width = bytes / itemsize(x[0].element());
  const int lanes = x[0].lanes();
  // The names of the x86-64 vector function ABI, where d is AVX2 and e is AVX-512.
  const std::string function =
      fmt::format("_ZGV{}N{}{}_{}", bytes == 32 ? 'd' : 'e', width, std::string(x.size(), 'v'),
                  c_name(name, x[0].element()));
  Codes parts;
  for (int first = 0; first < lanes; first += width) {
    Codes arguments;
    for (const Code& whole : x) {
      arguments.push_back(
          lanes == 1 ? splat(whole, width)
                     : permute(whole, whole, width, [&](int i) { return (first + i) % lanes; }));
    }
    parts.push_back(builder.call_library(function, arguments));
  }
  return lanes_from(joined(parts), 0, lanes);
}

}  // namespace jit::codegen
