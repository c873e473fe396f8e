// Arrays as text, laid out as NumPy's `str` does with its default options.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <ostream>
#include <vector>

#include "frontend/array_access.h"

namespace jit {
namespace {

using namespace frontend;

constexpr std::int64_t most_elements = 1000;
constexpr std::int64_t edge_items = 3;
constexpr std::size_t line_width = 75;
constexpr int precision = 8;
constexpr std::int64_t gap = -1;

/// A finite float as text, in parts.
struct Digits {
  std::string whole;
  std::string fraction;
  std::string exponent;  ///< with its sign, in scientific notation
};

Digits split(const std::string& text) {
  const std::size_t e = std::min(text.find('e'), text.size());
  const std::size_t point = std::min(text.find('.'), e);
  Digits digits{text.substr(0, point), point < e ? text.substr(point + 1, e - point - 1) : "",
                e < text.size() ? text.substr(e + 1) : ""};
  digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  return digits;
}

/// The fewest digits that identify the number, but no more than `most` after the point.
Digits digits_of(Scalar number, bool scientific, int most) {
  const auto value = number.as<double>();
  for (int places = 0;; ++places) {
    const std::string text =
        scientific ? fmt::format("{:.{}e}", value, places) : fmt::format("{:.{}f}", value, places);
    double parsed = 0;
    std::from_chars(text.data(), text.data() + text.size(), parsed);
    if (places == most || Scalar(parsed).to(number.type()) == number) return split(text);
  }
}

std::string special_text(double value) {
  if (std::isnan(value)) return "nan";
  return value < 0 ? "-inf" : "inf";
}

std::string plain_text(Scalar number) {
  if (number.type() == bool_) return number.as<bool>() ? "True" : "False";
  if (!is_floating(number.type())) return number.text();
  const auto value = number.as<double>();
  if (!std::isfinite(value)) return special_text(value);
  const double largest_plain = number.type() == float32 ? 1e6 : 1e16;
  const bool scientific =
      value != 0 && (std::abs(value) >= largest_plain || std::abs(value) < 1e-4);
  const auto [whole, fraction, exponent] = digits_of(number, scientific, 21);
  if (scientific) return whole + (fraction.empty() ? "" : "." + fraction) + "e" + exponent;
  return whole + "." + (fraction.empty() ? "0" : fraction);
}

bool wants_exponents(const std::vector<Scalar>& numbers) {
  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;
  for (const Scalar& number : numbers) {
    const double magnitude = std::abs(number.as<double>());
    if (magnitude == 0 || !std::isfinite(magnitude)) continue;
    least = std::min(least, magnitude);
    greatest = std::max(greatest, magnitude);
  }
  const dtype type = numbers.front().type();
  const auto rounded = [&](double x) { return Scalar(x).to(type).as<double>(); };
  return greatest >= (type == float32 ? 1e6 : 1e8) || least < rounded(1e-4) ||
         rounded(greatest / least) > 1e3;
}

/// Floats with their points, and exponents, in line.
std::vector<std::string> float_cells(const std::vector<Scalar>& numbers) {
  const bool scientific = wants_exponents(numbers);
  std::vector<Digits> digits;
  std::size_t places = 0;
  std::size_t exponent_width = 0;
  for (const Scalar& number : numbers) {
    digits.push_back(std::isfinite(number.as<double>()) ? digits_of(number, scientific, precision)
                                                        : Digits());
    places = std::max(places, digits.back().fraction.size());
    exponent_width = std::max(exponent_width, digits.back().exponent.size());
  }
  std::vector<std::string> cells;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto value = numbers[i].as<double>();
    if (!std::isfinite(value)) {
      cells.push_back(special_text(value));
    } else if (scientific) {
      std::string text = fmt::format("{:#.{}e}", value, places);
      const std::size_t sign = text.find('e') + 1;
      cells.push_back(text.insert(sign + 1, exponent_width - (text.size() - sign), '0'));
    } else {
      cells.push_back(fmt::format("{}.{:{}}", digits[i].whole, digits[i].fraction, places));
    }
  }
  return cells;
}

class Printer {
 public:
  explicit Printer(const Tensor& values) : values_(values), rank_(values.sizes().size()) {
    std::vector<Scalar> numbers;
    collect(0, 0, numbers);
    if (is_floating(values.type())) {
      cells_ = float_cells(numbers);
    } else {
      for (const Scalar& number : numbers) cells_.push_back(plain_text(number));
    }
    width_ = values.type() == bool_ ? 5 : std::ranges::max(cells_, {}, &std::string::size).size();
  }

  std::string block(std::size_t axis) {
    if (axis + 1 == rank_) return row();
    const std::string separator = std::string(rank_ - axis - 1, '\n') + std::string(axis + 1, ' ');
    std::string text;
    for (const std::int64_t i : shown(axis))
      text += (text.empty() ? "[" : separator) + (i == gap ? "..." : block(axis + 1));
    return text + "]";
  }

 private:
  [[nodiscard]] std::vector<std::int64_t> shown(std::size_t axis) const {
    const std::int64_t size = values_.sizes()[axis];
    const bool elides = values_.count() > most_elements && size > 2 * edge_items;
    std::vector<std::int64_t> positions;
    for (std::int64_t i = 0; i < size; ++i) {
      if (elides && i == edge_items) {
        positions.push_back(gap);
        i = size - edge_items;
      }
      positions.push_back(i);
    }
    return positions;
  }

  void collect(std::size_t axis, std::int64_t offset, std::vector<Scalar>& numbers) const {
    if (axis == rank_) {
      numbers.push_back(Scalar::load(values_.type(), static_cast<const std::byte*>(values_.data()) +
                                                         (offset * itemsize(values_.type()))));
      return;
    }
    for (const std::int64_t i : shown(axis)) {
      if (i != gap) collect(axis + 1, (offset * values_.sizes()[axis]) + i, numbers);
    }
  }

  std::string row() {
    std::string text = "[";
    std::size_t column = rank_;
    for (const std::int64_t i : shown(rank_ - 1)) {
      const std::string word =
          i == gap ? "..." : fmt::format("{:>{}}", cells_[next_cell_++], width_);
      if (column > rank_ && column + 1 + word.size() > line_width - rank_) {
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n' + std::string(rank_, ' ');
        column = rank_;
      } else if (column > rank_) {
        text += ' ';
        ++column;
      }
      text += word;
      column += word.size();
    }
    return text + "]";
  }

  const Tensor& values_;
  std::size_t rank_;
  std::vector<std::string> cells_;
  std::size_t width_ = 0;
  std::size_t next_cell_ = 0;
};

}  // namespace

std::string to_string(const array& x) {
  const Tensor& values = Access::tensor_of(x);
  if (!values)
    return Access::traced(x) != nullptr ? "traced " + to_string(Access::traced(x)->type)
                                        : "array()";
  if (values.count() == 0) return "[]";
  if (values.sizes().empty()) return plain_text(Scalar::load(values.type(), values.data()));
  return Printer(values).block(0);
}

std::ostream& operator<<(std::ostream& out, const array& x) { return out << to_string(x); }

}  // namespace jit
