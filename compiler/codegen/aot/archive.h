#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace jit::codegen::aot {

struct Member {
  std::string name;
  std::string object;
};

// These replace the file atomically, or throw `io_error`.

void write_archive(const std::filesystem::path& path, const std::vector<Member>& members);
void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace jit::codegen::aot
