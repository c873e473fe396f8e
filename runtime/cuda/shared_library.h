#pragma once

#include <dlfcn.h>

#include <string_view>

#include <fmt/format.h>
#include <jit/error.h>

#include "runtime/cuda/functions.h"

namespace jit::runtime::cuda {

/// A library that is loaded for good. Throws `device_error` for whatever is missing.
class SharedLibrary {
 public:
  SharedLibrary(const char* file, std::string_view remedy)
      : handle_(dlopen(file, RTLD_NOW)), remedy_(remedy) {
    if (handle_ == nullptr) fail();
  }

  [[nodiscard]] void* symbol(const char* name) const {
    void* found = dlsym(handle_, name);
    if (found == nullptr) fail();
    return found;
  }

 private:
  [[noreturn]] void fail() const {
    throw device_error(fmt::format("cuda: {}; {}", dlerror(), remedy_));
  }

  void* handle_;
  std::string_view remedy_;
};

}  // namespace jit::runtime::cuda
