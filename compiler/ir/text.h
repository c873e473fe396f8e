// A graph as text, which `parser.h` reads back. Users store it: docs/jitc.md has the grammar.
#pragma once

#include <span>
#include <string>

#include "compiler/ir/graph.h"

namespace jit::ir {

/// Goes up with any change to the text that an older parser could not read, or would misread.
inline constexpr int text_version = 1;

enum class Locations : bool { omit, show };
/// An abridged text is for reading only: long constants end in "...".
enum class Constants : bool { whole, abridged };

/// The graph, a node to a line. Values are named by their nodes' numbers, except for those of the
/// first parameters that have a name among `parameter_names`.
///
///     arrayjit 1
///     file main.cpp "/home/ada/main.cpp"
///     sizes n
///     graph(%0: float32[n, 3]) {
///       %1: float32[n] = reduce %0 {add, axes=[1]}  @ main.cpp:7:12
///       return %1
///     }
std::string to_text(const Graph& graph, Locations locations = Locations::show,
                    Constants constants = Constants::whole,
                    std::span<const std::string> parameter_names = {});

/// What comes before a region's operand or result.
std::string role_text(Role role);

/// What comes after its operands.
std::string region_attributes(Op op, const Region& region);

/// "index", "dtype" and so on, in the order of `Failure::Kind`.
std::span<const std::string_view> failure_kinds();

/// How `print` shows a value of this type, unless its text says otherwise.
Message::Gap gap_for(const Type& type, std::string specification);

/// "main.cpp:7"
std::string short_text(const Location& location);

}  // namespace jit::ir
