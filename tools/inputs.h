// The arguments of a call, from the command line.
#pragma once

#include <jit/array.h>

#include "compiler/ir/parser.h"
#include "tools/sizes.h"

namespace jit::tools {

enum class Missing : bool { refused, made_up };

struct Inputs {
  std::vector<array> arguments;  ///< one for each parameter, of its type
  KnownSizes sizes;              ///< all of them
};

Inputs gather_inputs(const ir::Parsed& program, const Options& options, Missing missing);

/// Whether a file's extension is for arrays with names.
bool holds_named_arrays(std::string_view path);

}  // namespace jit::tools
