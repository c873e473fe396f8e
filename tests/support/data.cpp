#include "tests/support/data.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>
#include <ostream>
#include <stdexcept>
#include <utility>

#include <fmt/ranges.h>

#include "runtime/visit_dtype.h"

namespace tests {
namespace {

using jit::runtime::visit_dtype;

/// A float type, by its significant bits and the exponents of its normal numbers.
struct Format {
  int digits;
  int greatest_exponent;

  [[nodiscard]] Number spacing(int exponent) const {
    return std::ldexp(Number{1}, exponent - digits + 1);
  }
  [[nodiscard]] Number least() const { return std::ldexp(Number{1}, 1 - greatest_exponent); }
  [[nodiscard]] Number greatest() const {
    return std::ldexp(Number{2}, greatest_exponent) - spacing(greatest_exponent);
  }
};

Format format_of(dtype type) {
  switch (real_dtype(type)) {
    case float16: return {11, 15};
    case bfloat16: return {8, 127};
    case float32: return {24, 127};
    default: return {53, 1023};
  }
}

/// Calls `visit` with the C++ type that holds an element of `type`, or a part of a complex one.
template <class Visit>
void visit_parts(dtype type, const Visit& visit) {
  visit_dtype(real_dtype(type), [&]<class T>(T zero) {
    if constexpr (!is_complex(jit::dtype_of<T>)) visit(zero);
  });
}

bool is_right(Number actual, Number expected, Number slack) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::isinf(expected)) return actual == expected;
  if (slack == 0) return actual == expected && std::signbit(actual) == std::signbit(expected);
  // A slack without bound would let anything pass.
  return std::isfinite(slack) && std::abs(actual - expected) <= slack;
}

}  // namespace

Data::Data(dtype element, Sizes shape)
    : type(element),
      sizes(std::move(shape)),
      values(std::accumulate(sizes.begin(), sizes.end(), std::int64_t{is_complex(element) ? 2 : 1},
                             std::multiplies())),
      slack(values.size()) {}

Data::Data(dtype element, Sizes shape, const Numbers& numbers) : Data(element, std::move(shape)) {
  if (numbers.size() != count()) throw std::invalid_argument("the numbers do not fill the shape");
  std::ranges::transform(numbers, values.begin(), [&](Number x) { return nearest(type, x); });
}

Data::Data(const jit::detail::tensor& tensor)
    : Data(tensor.type(), Sizes(tensor.sizes().begin(), tensor.sizes().end())) {
  visit_parts(type, [&]<class T>(T) {
    // A bool is read as a byte, so that one which is neither 0 nor 1 shows.
    using Stored = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
    using Wide = std::conditional_t<std::integral<T>, Number, double>;
    for (std::size_t i = 0; i < count(); ++i) {
      Stored element;
      std::memcpy(&element, static_cast<const std::byte*>(tensor.data()) + (i * sizeof element),
                  sizeof element);
      values[i] = static_cast<Wide>(element);
    }
  });
}

jit::detail::tensor Data::tensor() const {
  auto result = jit::detail::tensor::allocate(type, sizes);
  visit_parts(type, [&]<class T>(T) {
    std::ranges::transform(values, static_cast<T*>(result.data()),
                           [](Number x) { return static_cast<T>(x); });
  });
  return result;
}

Data stacked(const DataList& parts) {
  Data result(parts.front().type, {0});
  result.sizes = parts.front().sizes;
  result.sizes.insert(result.sizes.begin(), std::ssize(parts));
  for (const Data& part : parts) {
    result.values.insert(result.values.end(), part.values.begin(), part.values.end());
    result.slack.insert(result.slack.end(), part.slack.begin(), part.slack.end());
  }
  return result;
}

Number lowest(dtype type) {
  if (is_inexact(type)) return -inf;
  return is_signed_integer(type) ? -highest(type) - 1 : 0;
}

Number highest(dtype type) {
  if (is_inexact(type)) return inf;
  const int bits = type == bool_ ? 1 : 8 * itemsize(type);
  return ~std::uint64_t{0} >> (64 - bits + (is_signed_integer(type) ? 1 : 0));
}

std::uint64_t bits_of(Number whole) {
  return whole < 0 ? 0 - static_cast<std::uint64_t>(-whole) : static_cast<std::uint64_t>(whole);
}

Number wrapped(dtype type, std::uint64_t bits) {
  const Number span = highest(type) - lowest(type);
  const Number low_bits = bits & static_cast<std::uint64_t>(span);
  return low_bits > highest(type) ? low_bits - span - 1 : low_bits;
}

Number nearest(dtype type, Number x) {
  if (real_dtype(type) == float32) return static_cast<float>(x);
  if (real_dtype(type) == float64) return static_cast<double>(x);
  if (is_half(type)) {
    const Number rounded = std::nearbyint(x / ulp(type, x)) * ulp(type, x);
    return std::abs(rounded) > format_of(type).greatest() ? std::copysign(inf, x) : rounded;
  }
  if (type == bool_) return x != 0;
  return std::isnan(x) ? 0 : wrapped(type, bits_of(std::clamp(x, lowest(type), highest(type))));
}

Number ulp(dtype type, Number x) {
  if (std::isnan(x)) return 0;
  const Format format = format_of(type);
  return format.spacing(std::ilogb(std::clamp(std::abs(x), format.least(), format.greatest())));
}

Numbers special_values(dtype type) {
  if (type == bool_) return {0, 1};
  Numbers values;
  if (is_integer(type)) {
    const int width = 8 * itemsize(type);
    for (const int x : {0, 1, -1, 2, -2, 3, 7, -7, width - 1, width, width + 8, -width}) {
      values.push_back(wrapped(type, x));
    }
    values.insert(values.end(), {lowest(type), lowest(type) + 1, highest(type) - 1, highest(type)});
    return values;
  }
  values = {0.0, -0.0, 1,   -1, 0.5,  -0.5, 2,    -2,      3,      2.5,    -1.5,   0.2,
            inf, -inf, nan, 95, -100, 256,  1e10, -0x1p31, 0x1p31, 0x1p63, 0x1p64, 1e-10};
  const Format format = format_of(type);
  values.insert(values.end(),
                {format.greatest(), -format.greatest(), format.least(), 3 * ulp(type, 0)});
  for (Number& x : values) x = nearest(type, x);
  return values;
}

double Random::between(double low, double high) {
  return low + ((high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53);
}

Data Random::data(dtype type, const Sizes& sizes, double low, double high) {
  Data result(type, sizes);
  const auto first = static_cast<std::int64_t>(std::ceil(low));
  const auto choices = static_cast<std::int64_t>(std::floor(high)) - first + 1;
  for (Number& x : result.values) {
    x = is_inexact(type) ? nearest(type, between(low, high))
                         : wrapped(type, first + below(choices));
  }
  return result;
}

std::ostream& operator<<(std::ostream& out, const Verdict& verdict) {
  return out << (verdict ? "as expected" : verdict.problem);
}

Verdict matches(const Data& actual, const Data& expected) {
  const auto describe = [](const Data& x) { return fmt::format("{}{}", x.type, x.sizes); };
  if (actual.type != expected.type || actual.sizes != expected.sizes) {
    return {fmt::format("got {}, expected {}", describe(actual), describe(expected))};
  }
  constexpr int most_shown = 4;
  int wrong = 0;
  std::string shown;
  for (std::size_t i = 0; i < actual.count(); ++i) {
    const Number slack = expected.slack[i] + actual.slack[i];
    if (is_right(actual.values[i], expected.values[i], slack) || ++wrong > most_shown) continue;
    shown += fmt::format("\n[{}] is {:.20g}, expected {:.20g} within {:.3g}", i, actual.values[i],
                         expected.values[i], slack);
  }
  return {wrong == 0 ? "" : fmt::format("{} wrong in {}:{}", wrong, describe(actual), shown)};
}

Verdict matches(const DataList& actual, const DataList& expected) {
  if (actual.size() != expected.size()) {
    return {fmt::format("got {} outputs, expected {}", actual.size(), expected.size())};
  }
  std::string problems;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const Verdict verdict = matches(actual[i], expected[i]);
    if (!verdict) problems += fmt::format("output {}: {}\n", i, verdict.problem);
  }
  return {problems};
}

Data within(Data data, Number tolerance) {
  std::ranges::transform(data.values, data.slack.begin(),
                         [&](Number x) { return tolerance * std::max<Number>(1, std::abs(x)); });
  return data;
}

}  // namespace tests
