// The names of arrays are text: UTF-8 in both zip and JSON.
#pragma once

#include <string>
#include <string_view>

#include "frontend/files/subject.h"

namespace jit::frontend {

bool is_utf8(std::string_view name);
void require_utf8(std::string_view name, const Subject& subject);

/// A name that is UTF-8, in quotes and escaped.
std::string json_string(std::string_view name);

}  // namespace jit::frontend
