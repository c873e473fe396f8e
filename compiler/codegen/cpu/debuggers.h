// Tells gdb and perf what the functions in loaded code are called.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace jit::codegen::cpu {

/// Where an object file's sections were loaded, by name.
using SectionAddresses = std::map<std::string, std::uint64_t, std::less<>>;

/// Shows an object's functions, and its entry point as `entry_name`, for as long as the result
/// lasts. That also keeps `code` loaded.
std::shared_ptr<void> show_to_debuggers(std::string_view object, const SectionAddresses& addresses,
                                        std::string_view entry_name, std::shared_ptr<void> code);

}  // namespace jit::codegen::cpu
