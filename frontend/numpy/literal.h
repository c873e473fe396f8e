// From C++ numbers and braces to arrays.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <jit/detail/literal.h>

#include "frontend/array_access.h"

namespace jit::frontend {

/// What a literal stands for, as `type` or else as the dtype that its entries suggest.
array array_of(const Site& site, const detail::literal& values, std::optional<dtype> type = none);

/// The same for indices or sizes: braces of plain integers give int64, whatever their C++ types.
array integers_of(const Site& site, const detail::literal& values);

/// The arrays and numbers in a literal, in order. The numbers are weak.
std::vector<array> leaves_of(const detail::literal& values);

/// A literal that gives sizes, and so must be known now and hold no negative number or fraction.
/// `what` names its entries in a message.
array known_counts(const Site& site, const detail::literal& values, std::string_view what);

/// The dtype of an array made from a C++ float or complex number of this type.
dtype natural_float(dtype type);

/// `number` as `type`. Throws `dtype_error` if it is out of range, or would lose an imaginary part.
Scalar checked_number(const Site& site, const Scalar& number, dtype type);

}  // namespace jit::frontend
