// Comparisons for tests of the public API.
#pragma once

#include <functional>
#include <source_location>

#include <jit/jit.h>

#include "tests/support/data.h"
#include "tests/support/device.h"

namespace tests {

using jit::array;
using Arrays = std::vector<array>;
using Texts = std::vector<std::string>;
using Unary = std::function<array(const array&)>;
using Binary = std::function<array(const array&, const array&)>;

Data data_of(const array& x);
array array_of(const Data& data);

/// Where the first element is, on whichever device.
const void* address_of(const array& x);

/// An array with these elements.
array make(dtype type, const Sizes& sizes, const Numbers& values);
/// A vector with these elements.
array make(dtype type, const Numbers& values);
/// The same in float64.
inline array real(Number value) { return make(float64, {}, {value}); }
inline array reals(const Numbers& values) { return make(float64, values); }
/// Seeded values in [low, high].
array sample(dtype type, const Sizes& sizes, std::uint64_t seed = 0, double low = -2,
             double high = 2);

/// Whether the dtypes, shapes and values are equal, signs of zeros and positions of NaNs included.
Verdict same(const array& actual, const array& expected);
/// The same, but for a tolerance, which is relative to values above 1 and absolute below.
Verdict near(const array& actual, const array& expected, double tolerance = 1e-12);
/// Whether `actual` is exactly this array.
Verdict holds(const array& actual, dtype type, const Sizes& sizes, const Numbers& values);

/// Whether `f` gives `expected` eagerly, compiled with `x` as its argument, and compiled with `x`
/// as a constant.
Verdict always_gives(const Unary& f, const array& x, const array& expected, double tolerance = 0);
Verdict always_gives(const Binary& f, const array& x, const array& y, const array& expected,
                     double tolerance = 0);

inline std::vector<Unary> both_ways(const Unary& f) { return {f, jit::function(f)}; }

/// Whether `text` has each of `parts` in it.
Verdict mentions(const std::string& text, const Texts& parts);

/// Whether `misuse` throws an `Error` whose message has each of `parts` in it.
template <class Error>
Verdict throws(const std::function<void()>& misuse, const Texts& parts) {
  try {
    misuse();
    jit::synchronize();
  } catch (const Error& error) {
    return mentions(error.what(), parts);
  }
  return {"nothing was thrown"};
}

/// "file:line", as an error message has it.
std::string place(std::source_location where = std::source_location::current());

/// Like `throws`, for a message that must also name the file and line of this call.
template <class Error>
Verdict throws_here(const std::function<void()>& misuse, Texts parts,
                    std::source_location where = std::source_location::current()) {
  parts.push_back(place(where));
  return throws<Error>(misuse, parts);
}

}  // namespace tests
