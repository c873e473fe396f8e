#include "frontend/settings.h"

#include <cstdlib>
#include <utility>

namespace jit {

[[gnu::tls_model("local-dynamic")]] constinit thread_local frontend::Settings frontend::settings;

using frontend::settings;

bool frontend::is_switched_on(const char* name) {
  const char* setting = std::getenv(name);
  return setting != nullptr && std::string_view(setting) == "1";
}

promotion_scope::promotion_scope(promotion mode) : outer_(std::exchange(settings.mode, mode)) {}

promotion_scope::~promotion_scope() { settings.mode = outer_; }

default_float_scope::default_float_scope(dtype type, detail::here where)
    : outer_(settings.default_float) {
  if (!is_floating(type)) {
    runtime::Site{"default_float_scope", where}.fail<dtype_error>(
        "it needs a real float, such as float32, not {}", type);
  }
  settings.default_float = type;
}

default_float_scope::~default_float_scope() { settings.default_float = outer_; }

dtype default_float() { return settings.default_float; }

}  // namespace jit
