#include "compiler/inspect/sources.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

namespace jit::inspect {
namespace {

constexpr std::uint32_t neighbours = 12;  // lines, on each side
constexpr std::size_t longest_line = 2000;
constexpr std::uintmax_t largest_file = 16 << 20;

/// Reads a whole file, or else says why not.
std::string read_into(std::string& text, const std::string& path) {
  std::error_code cause;
  const std::uintmax_t size = std::filesystem::file_size(path, cause);  // refuses a pipe too
  if (cause) return cause.message();
  if (size > largest_file) return "It is larger than 16 MiB";
  text.resize(size);
  std::ifstream file(path, std::ios::binary);
  if (file.read(text.data(), std::ssize(text))) return {};
  text.clear();
  return std::generic_category().message(errno);
}

}  // namespace

std::string shortened(std::string_view line) {
  if (line.size() <= longest_line) return std::string(line);
  std::size_t end = longest_line;
  while (end > 0 && (line[end] & 0xC0) == 0x80) --end;  // not inside a character
  return std::string(line.substr(0, end)) + "…";
}

Excerpt read_excerpt(const std::string& path, const std::set<std::uint32_t>& wanted) {
  Excerpt excerpt;
  std::string text;
  excerpt.problem = read_into(text, path);
  std::string_view rest = text;
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);

  for (std::uint32_t number = 1; !rest.empty(); ++number) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    const auto near = wanted.lower_bound(number - std::min(number, neighbours));
    if (near != wanted.end() && *near <= number + neighbours)
      excerpt.lines[number] = shortened(rest.substr(0, end));
    rest.remove_prefix(std::min(end + (rest.substr(end, 2) == "\r\n" ? 2 : 1), rest.size()));
  }
  for (const std::uint32_t number : wanted) {
    if (excerpt.lines.try_emplace(number).second && excerpt.problem.empty())
      excerpt.problem = "It is shorter than when it was compiled";
  }
  return excerpt;
}

}  // namespace jit::inspect
