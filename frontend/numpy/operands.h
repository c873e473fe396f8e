// What the searching and statistical functions ask of their operands, and the dtypes they work in.
#pragma once

#include <string_view>

#include "frontend/composite.h"

namespace jit::frontend {

/// The operand as an array that is not weak. A number keeps all its bits, whatever the default
/// float.
array unrounded(const operand& x, const Site& site);

/// The dtype to search one operand for the other in. As in NumPy a number is not weak here, so it
/// is compared as it is and not as the array's dtype would round it.
dtype comparison_type(const Composite& call, const operand& a, const operand& b);

/// The default float, or else what holds both that and `type`.
dtype at_least_default_float(dtype type);

/// Fails unless `holds` is true everywhere: at once, or when the traced code runs.
void require(const array& holds, const Site& site, ir::Failure::Kind kind,
             std::string_view problem);

/// `role` is the argument's name in the message.
void require_vector(const array& x, std::string_view role, const Site& site);
void require_real(const array& x, std::string_view role, const Site& site);

}  // namespace jit::frontend
