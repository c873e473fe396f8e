#pragma once

#include <dlfcn.h>

#include <string_view>

#include <fmt/format.h>
#include <jit/error.h>

namespace jit::runtime {

/// A library that is loaded for good. Throws `device_error` for whatever is missing.
class SharedLibrary {
 public:
  SharedLibrary(std::string_view user, const char* file, std::string_view remedy)
      : handle_(dlopen(file, RTLD_NOW)), user_(user), remedy_(remedy) {
    if (handle_ == nullptr) fail();
  }

  [[nodiscard]] void* optional_symbol(const char* name) const { return dlsym(handle_, name); }

  [[nodiscard]] void* symbol(const char* name) const {
    void* found = optional_symbol(name);
    if (found == nullptr) fail();
    return found;
  }

 private:
  [[noreturn]] void fail() const {
    throw device_error(fmt::format("{}: {}; {}", user_, dlerror(), remedy_));
  }

  void* handle_;
  std::string_view user_;  ///< what a message starts with
  std::string_view remedy_;
};

}  // namespace jit::runtime
