#pragma once

#include <filesystem>
#include <fstream>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace gpt2 {

/// What `read` makes of a file. Any failure names the file.
template <class Read>
auto read_file(const std::filesystem::path& path, const Read& read) try {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category());
  return read(file);
} catch (const std::exception& problem) {
  throw std::runtime_error(fmt::format("cannot read {}: {}", path.string(), problem.what()));
}

}  // namespace gpt2
