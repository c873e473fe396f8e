// NumPy's constants. They are C++ numbers, and so weak: `x * jit::pi` keeps the dtype of a float x.
#pragma once

#include <limits>
#include <numbers>

namespace jit {

/// The base of natural logarithms.
inline constexpr double e = std::numbers::e;
/// A circle's circumference over its diameter.
inline constexpr double pi = std::numbers::pi;
/// The Euler-Mascheroni constant.
inline constexpr double euler_gamma = std::numbers::egamma;
/// Plus infinity.
inline constexpr double inf = std::numeric_limits<double>::infinity();
/// Not a number. Write `jit::nan` even after `using namespace jit`, since C has a function `nan`.
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

}  // namespace jit
