// Arrays as the tests see them: plain numbers, with nothing of the library's arithmetic in between.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include <jit/detail/tensor.h>

namespace tests {

using jit::dtype;
using enum jit::dtype;

/// Holds every value of every dtype exactly, and has bits to spare beyond a float64.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

using Numbers = std::vector<Number>;
using Sizes = std::vector<std::int64_t>;
using Dtypes = std::vector<dtype>;

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// The slack of a value that a correct result need not be near.
inline constexpr Number unbounded = inf;

inline const Dtypes all_dtypes = {bool_,  int8,   int16,  int32,   int64,  uint8,
                                  uint16, uint32, uint64, float32, float64};

struct Data {
  dtype type = float64;
  Sizes sizes;
  Numbers values;  ///< two for each complex element
  /// How far from each value a correct result may lie. At 0, even the sign of a zero is fixed.
  Numbers slack;

  Data() = default;
  /// Zeros.
  Data(dtype element, Sizes shape);
  /// `numbers`, converted.
  Data(dtype element, Sizes shape, const Numbers& numbers);
  explicit Data(const jit::detail::tensor& tensor);

  [[nodiscard]] jit::detail::tensor tensor() const;
  [[nodiscard]] std::size_t count() const { return values.size(); }
};

using DataList = std::vector<Data>;

/// `parts`, which have one type, along a new first axis.
Data stacked(const DataList& parts);

Number lowest(dtype type);   ///< minus infinity for floats
Number highest(dtype type);  ///< infinity for floats
/// The low 64 bits of a whole number, in two's complement.
std::uint64_t bits_of(Number whole);
/// The value of an integer type, or of bool, that has these low bits.
Number wrapped(dtype type, std::uint64_t bits);
/// The nearest value of `type`. Integers truncate and saturate, and NaN gives 0.
Number nearest(dtype type, Number x);
/// The distance between the floats of `type` around `x`.
Number ulp(dtype type, Number x);

/// Zeros of both signs, infinities, NaN, subnormals, the ends of the range, and values at which
/// some operation changes its ways.
Numbers special_values(dtype type);

/// Seeded numbers that are the same with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [0, bound).
  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(engine_() % bound); }
  bool one_in(int count) { return below(count) == 0; }
  double between(double low, double high);
  /// Values in [low, high]. Those below zero wrap around in an unsigned type.
  Data data(dtype type, const Sizes& sizes, double low = -2, double high = 2);

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(static_cast<std::int64_t>(choices.size()))];
  }

 private:
  std::mt19937_64 engine_;
};

/// The outcome of a comparison, for `CHECK`: true, or false with the reason.
struct Verdict {
  std::string problem;

  explicit operator bool() const { return problem.empty(); }
};

std::ostream& operator<<(std::ostream& out, const Verdict& verdict);

/// Whether dtypes, shapes and the positions of NaNs are equal, and values are within their slack.
Verdict matches(const Data& actual, const Data& expected);
Verdict matches(const DataList& actual, const DataList& expected);

/// `data` with a slack of `tolerance`, relative to values above 1 and absolute below.
Data within(Data data, Number tolerance);

}  // namespace tests
