#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <jit/shape.h>

#include "frontend/files/subject.h"

namespace jit::frontend {

inline constexpr std::string_view safetensors_metadata_key = "__metadata__";

/// What the header says of one array. Nothing here has been checked against the file.
struct SafetensorsEntry {
  std::string name;
  std::string type;
  shape sizes;
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// The entries of a header that has the right structure and no name twice.
std::vector<SafetensorsEntry> parse_safetensors_header(std::string_view json,
                                                       const Subject& subject);

}  // namespace jit::frontend
