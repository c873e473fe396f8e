#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace jit::ir {

struct Parsed {
  Graph graph;
  // What the text calls them, without the '%'.
  std::vector<std::string> parameter_names;
  std::vector<std::string> output_names;
};

/// What becomes of a node that the text gives no location.
enum class Unlocated : bool { stays, takes_its_line };

/// The graph that `to_text` wrote, or that a person did. A text that is malformed, ill-typed or of
/// a newer version gives an `io_error` with `file`, the line and the column, the line itself, and a
/// caret. One that is past a limit gives a `limit_error` with the same.
Parsed parse(std::string_view text, std::string_view file, Unlocated unlocated = Unlocated::stays);

}  // namespace jit::ir
