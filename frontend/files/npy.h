// NumPy's .npy: a magic string, a version, a Python dict that describes the array, and its
// elements.
#pragma once

#include "frontend/files/elements.h"

namespace jit::frontend {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Reads up to the elements, and checks that all of them follow.
StoredLayout read_npy_header(ByteStream& stream);

/// The bytes that NumPy writes before these elements.
std::string npy_header(const Tensor& values);

}  // namespace jit::frontend
