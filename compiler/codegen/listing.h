#pragma once

#include <string>
#include <vector>

#include "compiler/codegen/code_builder.h"

namespace jit::codegen {

/// A line of generated code, and the column of the location that it was emitted under, or 0.
struct ListedLine {
  std::string text;
  std::uint32_t column = 0;
};
using Listing = std::vector<ListedLine>;

struct Listings {
  Listing mlir;
  Listing llvm;
  Listing assembly;
};

/// The texts that `generate` gives, with the origin of each line. Origins go through LLVM as line
/// tables, which no other compilation has.
Listings list_code(const compiler::Target& target, const std::function<void(CodeBuilder&)>& emit);

}  // namespace jit::codegen
