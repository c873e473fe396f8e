#include "frontend/files/names.h"

#include <nlohmann/json.hpp>

namespace jit::frontend {

bool is_utf8(std::string_view name) {
  try {
    json_string(name);
    return true;
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

void require_utf8(std::string_view name, const Subject& subject) {
  if (!is_utf8(name)) subject.fail("the name is not valid UTF-8; convert it, or choose another");
}

std::string json_string(std::string_view name) { return nlohmann::json(name).dump(); }

}  // namespace jit::frontend
