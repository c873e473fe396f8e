#include <jit/tree.h>

#include <algorithm>

#include <fmt/ranges.h>

#include "runtime/diagnostics.h"

namespace jit::detail {

void throw_structure_mismatch(const char* op, const std::vector<std::string>& expected,
                              const std::vector<std::string>& given, here where) {
  runtime::Site{op, where}.fail<shape_error>(
      "the trees differ in structure: one has leaves [{}] and another [{}]; their vectors, maps "
      "and optionals must match",
      fmt::join(expected, ", "), fmt::join(given, ", "));
}

arrays look_up_paths(const std::vector<std::string>& paths,
                     const std::map<std::string, array>& named, here where) {
  const runtime::Site site{"from_map", where};
  arrays leaves;
  for (const std::string& path : paths) {
    const auto found = named.find(path);
    if (found == named.end())
      site.fail<shape_error>("the map has no array named \"{}\", which the tree needs", path);
    leaves.push_back(found->second);
  }
  if (named.size() == paths.size()) return leaves;
  for (const auto& [name, value] : named) {
    if (std::ranges::count(paths, name) == 0)
      site.fail<shape_error>("the tree has no place for the map's \"{}\"; erase it from the map",
                             name);
  }
  return leaves;
}

std::map<std::string, array> name_leaves(const std::vector<std::string>& paths,
                                         const arrays& leaves, here where) {
  std::map<std::string, array> named;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (!named.emplace(paths[i], leaves[i]).second) {
      runtime::Site{"to_map", where}.fail<shape_error>(
          "two leaves have the path \"{}\"; avoid dots in a map's keys", paths[i]);
    }
  }
  return named;
}

}  // namespace jit::detail
