#pragma once

#include <cstdint>

#include <jit/dtype.h>

#include "runtime/diagnostics.h"

namespace jit::runtime {

/// Calls `visitor` with a zero of the C++ type that stores `type`.
template <class Visitor>
decltype(auto) visit_dtype(dtype type, const Visitor& visitor) {
  switch (type) {
    case bool_: return visitor(bool{});
    case int8: return visitor(std::int8_t{});
    case int16: return visitor(std::int16_t{});
    case int32: return visitor(std::int32_t{});
    case int64: return visitor(std::int64_t{});
    case uint8: return visitor(std::uint8_t{});
    case uint16: return visitor(std::uint16_t{});
    case uint32: return visitor(std::uint32_t{});
    case uint64: return visitor(std::uint64_t{});
    case float16: return visitor(float16_t{});
    case bfloat16: return visitor(bfloat16_t{});
    case complex64: return visitor(std::complex<float>{});
    case complex128: return visitor(std::complex<double>{});
    case float32: return visitor(float{});
    case float64: return visitor(double{});
  }
  unreachable("a dtype outside its enumeration");
}

}  // namespace jit::runtime
