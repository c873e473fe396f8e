// Running compiled code that may use variables, and print.
#pragma once

#include "compiler/compile.h"
#include "frontend/trace.h"

namespace jit::frontend {

using TensorList = detail::small_vector<const Tensor*, 16>;

/// Memory that holds an argument's elements, and may be written to.
using WritableArgument = std::function<Tensor(const Tensor& values, std::size_t position)>;

/// Runs compiled code on `arguments` and then its variables, and fills `values` with its outputs.
/// The variables that it writes are locked meanwhile, and then take the last of those.
void invoke(const runtime::Executable& executable, TensorList& arguments, const Context& context,
            std::span<Tensor> values, const Site& site, const WritableArgument& writable,
            const runtime::Executable::Extents* extents);

/// What the variables that a graph reads hold now.
std::vector<Tensor> values_of_variables(const Context& context);

}  // namespace jit::frontend
