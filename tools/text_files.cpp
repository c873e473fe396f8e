#include "tools/text_files.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include <fmt/ranges.h>

#include "frontend/files/disk.h"

namespace jit::tools {
namespace {

/// Reads pipes as well as files.
std::string read_text(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  std::FILE* stream = path == "-" ? stdin : file.get();
  std::string text;
  std::array<char, 1 << 16> block{};
  while (stream != nullptr && std::feof(stream) == 0 && std::ferror(stream) == 0) {
    const std::string_view more(block.data(), std::fread(block.data(), 1, block.size(), stream));
    text += more;
    if (more.find('\0') != std::string_view::npos) break;  // no text, as the parser will say
  }
  if (stream == nullptr || std::ferror(stream) != 0)
    throw io_error(fmt::format("cannot read {}: {}", display_name(path), std::strerror(errno)));
  return text;
}

}  // namespace

std::string display_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }

ir::Parsed read_graph(const std::string& path, ir::Unlocated unlocated) {
  return ir::parse(read_text(path), display_name(path), unlocated);
}

std::size_t parameter_named(std::string_view name, const Words& names, const runtime::Site& site) {
  if (name.starts_with('%')) name.remove_prefix(1);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    site.fail<error>("no parameter is named '{}'; there are {}", name,
                     names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
  }
  return found - names.begin();
}

void write_text(const std::string& path, std::string_view text) {
  if (path.empty() || path == "-") {
    if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0)
      throw io_error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
    return;
  }
  const runtime::Site site{"--output", {}};
  frontend::Replacement file(path, frontend::Subject(site, path));
  file.append(text);
  file.commit();
}

}  // namespace jit::tools
