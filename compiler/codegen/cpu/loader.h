#pragma once

#include <memory>
#include <string_view>

#include "runtime/host.h"

namespace jit::codegen::cpu {

struct LoadedCode {
  runtime::EntryFunction entry;
  std::shared_ptr<void> owner;  ///< unloads the code when dropped
};

/// Links an object file from `generate` into this process. Debuggers see its entry point under the
/// given name.
LoadedCode load_object(std::string_view object, std::string_view entry_name = "arrayjit");

}  // namespace jit::codegen::cpu
