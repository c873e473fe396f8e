#pragma once

#include <string_view>

#include <jit/array.h>

namespace jit::frontend {

using BinaryFunction = array (*)(const operand&, const operand&);

/// `target = op(target, other)`, by NumPy's rules for an operator that works in place: the shape
/// and the dtype stay. A weak scalar is like a Python number, and just takes the result.
array& compound_assign(std::string_view name, array& target, BinaryFunction op,
                       const operand& other);

}  // namespace jit::frontend
