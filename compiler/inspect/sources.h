#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace jit::inspect {

/// The lines of a source file that a page shows: those that were asked for, and their neighbours.
struct Excerpt {
  std::map<std::uint32_t, std::string> lines;  ///< by number; one that the file lacks is empty
  std::string problem;                         ///< why lines are lacking, if any are
};

/// Never throws: a page is still worth having when its sources have moved.
Excerpt read_excerpt(const std::string& path, const std::set<std::uint32_t>& wanted);

/// Cuts a line that is too long to be read, and says so with an ellipsis.
std::string shortened(std::string_view line);

}  // namespace jit::inspect
