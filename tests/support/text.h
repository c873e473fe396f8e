// Graphs as text, in tests.
#pragma once

#include "compiler/ir/graph.h"
#include "tests/support/data.h"

namespace tests {

jit::ir::Graph graph_of(std::string_view text);

/// Whether `graph` is the one that `expected` spells, whatever its values are called there.
Verdict reads_as(const jit::ir::Graph& graph, std::string_view expected);

/// Whether parsing a graph's text gives back every node, attribute, bit and location.
Verdict survives_as_text(const jit::ir::Graph& graph);

}  // namespace tests
