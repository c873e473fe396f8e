#include "tests/support/data.h"

#include <algorithm>
#include <cmath>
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
      values(std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies())),
      slack(values.size()) {}

Data::Data(dtype element, Sizes shape, const Numbers& numbers) : Data(element, std::move(shape)) {
  if (numbers.size() != count()) throw std::invalid_argument("the numbers do not fill the shape");
  std::ranges::transform(numbers, values.begin(), [&](Number x) { return nearest(type, x); });
}

Data::Data(const jit::detail::tensor& tensor)
    : Data(tensor.type(), Sizes(tensor.sizes().begin(), tensor.sizes().end())) {
  visit_dtype(type, [&]<class T>(T) {
    // A bool is read as a byte, so that one which is neither 0 nor 1 shows.
    using Stored = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
    std::copy_n(static_cast<const Stored*>(tensor.data()), count(), values.begin());
  });
}

jit::detail::tensor Data::tensor() const {
  auto result = jit::detail::tensor::allocate(type, sizes);
  visit_dtype(type, [&]<class T>(T) {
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
  if (is_floating(type)) return -inf;
  return visit_dtype(type, []<class T>(T) -> Number { return std::numeric_limits<T>::lowest(); });
}

Number highest(dtype type) {
  if (is_floating(type)) return inf;
  return visit_dtype(type, []<class T>(T) -> Number { return std::numeric_limits<T>::max(); });
}

std::uint64_t bits_of(Number whole) {
  return whole < 0 ? 0 - static_cast<std::uint64_t>(-whole) : static_cast<std::uint64_t>(whole);
}

Number wrapped(dtype type, std::uint64_t bits) {
  if (type == bool_) return bits & 1;
  return visit_dtype(type, [&]<class T>(T) -> Number { return static_cast<T>(bits); });
}

Number nearest(dtype type, Number x) {
  if (type == float32) return static_cast<float>(x);
  if (type == float64) return static_cast<double>(x);
  if (type == bool_) return x != 0;
  return std::isnan(x) ? 0 : wrapped(type, bits_of(std::clamp(x, lowest(type), highest(type))));
}

Number ulp(dtype type, Number x) {
  const auto spacing = [&]<class T>(T) -> Number {
    using Limits = std::numeric_limits<T>;
    const auto magnitude =
        static_cast<double>(std::clamp<Number>(std::abs(x), Limits::min(), Limits::max()));
    return std::ldexp(double{Limits::epsilon()}, std::ilogb(magnitude));
  };
  if (std::isnan(x)) return 0;
  return type == float32 ? spacing(float{}) : spacing(double{});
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
  visit_dtype(type, [&]<class T>(T) {
    using Limits = std::numeric_limits<T>;
    values.insert(values.end(), {Number(Limits::max()), Number(Limits::lowest()),
                                 Number(Limits::min()), 3 * Number(Limits::denorm_min())});
  });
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
    x = is_floating(type) ? nearest(type, between(low, high))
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
