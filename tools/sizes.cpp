#include "tools/sizes.h"

#include <algorithm>
#include <charconv>

#include <fmt/ranges.h>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/sizes.h"
#include "compiler/ir/verifier.h"
#include "tools/guards.h"

namespace jit::tools {
namespace {

std::pair<std::string, std::int64_t> name_and_value(const std::string& assignment) {
  const std::size_t sign = assignment.find('=');
  const char* end = assignment.data() + assignment.size();
  std::int64_t value = -1;
  if (sign == std::string::npos ||
      std::from_chars(assignment.data() + sign + 1, end, value).ptr != end || value < 0)
    throw UsageError(
        fmt::format("--size takes a name and a length, as in n=32, not '{}'", assignment));
  return {assignment.substr(0, sign), value};
}

std::optional<ir::Dim> value_among(const KnownSizes& known, const ir::Atom& size) {
  if (size.id < 0 || size.id >= std::ssize(known)) return std::nullopt;
  return known[size.id];
}

}  // namespace

KnownSizes given_sizes(const ir::Graph& graph, const Words& assignments) {
  const Words names = size_names(graph);
  KnownSizes known(names.size());
  for (const std::string& assignment : assignments) {
    const auto [name, value] = name_and_value(assignment);
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      throw shape_error(
          fmt::format("--size {}: the graph has no such size; it has {}", assignment,
                      names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
    }
    std::optional<std::int64_t>& size = known[found - names.begin()];
    if (size) throw UsageError(fmt::format("--size gives {} twice", name));
    size = value;
  }
  return known;
}

Words assignments_for(const ir::Graph& graph, Words assignments) {
  const Words names = size_names(graph);
  std::erase_if(assignments, [&](const std::string& assignment) {
    return std::ranges::count(names, name_and_value(assignment).first) == 0;
  });
  return assignments;
}

ir::Dim with_known(const ir::Dim& size, const KnownSizes& known) {
  return substitute(size, [&](const ir::Atom& atom) { return value_among(known, atom); });
}

ir::Graph specialized(const ir::Graph& graph, const KnownSizes& known) try {
  if (known == KnownSizes(known.size())) return graph;
  guarded(graph, known);  // for its errors, which say more than a type rule's
  return with_sizes(graph, [&](const ir::Atom& size) -> std::optional<ir::Dim> {
    if (size.id < 0) return std::nullopt;
    const auto number = std::count(known.begin(), known.begin() + size.id, std::nullopt);
    return value_among(known, size).value_or(ir::Dim::size(static_cast<int>(number), size.name));
  });
} catch (const ir::IllTyped& fault) {
  throw shape_error(fmt::format("at these sizes, {}", fault.what()));
}

}  // namespace jit::tools
