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

/// A literal that gives sizes, and so holds no fraction, and no negative number as far as is known.
/// `what` names its entries in a message. The result is concrete if its elements are known.
array counts_of(const Site& site, const detail::literal& values, std::string_view what);

/// The elements of those `counts`, of a constant shape, as sizes. One that is a size stays that
/// size.
std::vector<ir::Dim> sizes_in(const Site& site, const detail::literal& values, const array& counts,
                              std::string_view what);

/// The dtype of an array made from a C++ float or complex number of this type.
dtype natural_float(dtype type);

/// `number` as `type`. Throws `dtype_error` if it is out of range, or would lose an imaginary part.
Scalar checked_number(const Site& site, const Scalar& number, dtype type);

}  // namespace jit::frontend
