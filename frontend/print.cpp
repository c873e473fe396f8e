// Arrays as text, laid out as NumPy's `str` does with its default options.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <complex>
#include <limits>
#include <ostream>
#include <tuple>
#include <utility>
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

/// The middle of the reals that round to a float. At a power of two that is not the float itself,
/// since its neighbour below is nearer than its neighbour above.
long double middle_of(Scalar number) {
  const auto neighbour = [&](int step) -> long double {
    const std::uint64_t bits = number.bits() + step;
    return Scalar::load(number.type(), &bits).as<double>();
  };
  return (neighbour(-1) + (2 * neighbour(0)) + neighbour(1)) / 4;
}

/// The fewest digits that identify the number, but no more than `most` after the point.
Digits digits_of(Scalar number, bool scientific, int most) {
  const auto identifies = [&](const std::string& text) {
    double parsed = 0;
    std::from_chars(text.data(), text.data() + text.size(), parsed);
    return Scalar(parsed).to(number.type()) == number;
  };
  for (int places = 0;; ++places) {
    const auto text_of = [&](long double x) {
      std::array<char, 64> text{};
      const auto format = scientific ? std::chars_format::scientific : std::chars_format::fixed;
      return std::string(
          text.data(),
          std::to_chars(text.data(), text.data() + text.size(), x, format, places).ptr);
    };
    const std::string nearest = text_of(number.as<double>());
    if (identifies(nearest)) return split(nearest);
    if (const std::string other = text_of(middle_of(number)); identifies(other))
      return split(other);
    if (places == most) return split(nearest);
  }
}

std::string special_text(double value) {
  if (std::isnan(value)) return "nan";
  return value < 0 ? "-inf" : "inf";
}

/// The magnitude from which a float of this type takes an exponent. A float64 on its own waits
/// longer.
double largest_plain(dtype type) {
  if (type == float64) return 1e8;
  return type == float32 ? 1e6 : 1e3;
}

/// A float on its own. A whole number that has no exponent ends in `whole_suffix`.
std::string float_text(Scalar number, std::string_view whole_suffix) {
  const auto value = number.as<double>();
  if (!std::isfinite(value)) return special_text(value);
  const double largest = number.type() == float64 ? 1e16 : largest_plain(number.type());
  const bool scientific = value != 0 && (std::abs(value) >= largest || std::abs(value) < 1e-4);
  const auto [whole, fraction, exponent] = digits_of(number, scientific, 21);
  if (scientific) return whole + (fraction.empty() ? "" : "." + fraction) + "e" + exponent;
  return whole + (fraction.empty() ? std::string(whole_suffix) : "." + fraction);
}

std::pair<Scalar, Scalar> parts_of(Scalar number) {
  const auto value = number.as<std::complex<double>>();
  const dtype type = real_dtype(number.type());
  return {Scalar(value.real()).to(type), Scalar(value.imag()).to(type)};
}

std::string with_sign(const std::string& text) { return text.starts_with('-') ? text : '+' + text; }

std::string complex_text(Scalar number) {
  const auto [real, imag] = parts_of(number);
  std::string imaginary = float_text(imag, "") + 'j';
  if (real.bits() == 0) return imaginary;
  return fmt::format("({}{})", float_text(real, ""), with_sign(imaginary));
}

std::string plain_text(Scalar number) {
  if (number.type() == bool_) return number.as<bool>() ? "True" : "False";
  if (is_complex(number.type())) return complex_text(number);
  if (!is_floating(number.type())) return number.text();
  if (number.type() != bfloat16) return float_text(number, ".0");
  // NumPy has this type from the ml_dtypes package, which prints six digits and aligns nothing.
  const auto value = number.as<double>();
  return std::isfinite(value) ? fmt::format("{:g}", value) : special_text(value);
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
  return greatest >= largest_plain(type) || least < rounded(1e-4) ||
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
      const auto& [whole, fraction, exponent] = digits[i];
      std::string text = fraction.size() == places
                             ? fmt::format("{}.{}e{}", whole, fraction, exponent)
                             : fmt::format("{:#.{}e}", value, places);
      const std::size_t sign = text.find('e') + 1;
      cells.push_back(text.insert(sign + 1, exponent_width - (text.size() - sign), '0'));
    } else {
      cells.push_back(fmt::format("{}.{:{}}", digits[i].whole, digits[i].fraction, places));
    }
  }
  return cells;
}

std::vector<std::string> right_aligned(std::vector<std::string> cells, std::size_t width = 0) {
  for (const std::string& cell : cells) width = std::max(width, cell.size());
  for (std::string& cell : cells) cell.insert(0, width - cell.size(), ' ');
  return cells;
}

/// Real parts in line, and imaginary parts in line, each in the notation that suits them.
std::vector<std::string> complex_cells(const std::vector<Scalar>& numbers) {
  std::vector<Scalar> real(numbers.size());
  std::vector<Scalar> imag(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i)
    std::tie(real[i], imag[i]) = parts_of(numbers[i]);
  std::vector<std::string> imaginary = float_cells(imag);
  for (std::string& cell : imaginary) {
    cell = with_sign(cell);
    cell.insert(cell.find_last_not_of(' ') + 1, 1, 'j');
  }
  imaginary = right_aligned(std::move(imaginary));
  std::vector<std::string> cells = right_aligned(float_cells(real));
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] += imaginary[i];
  return cells;
}

std::vector<std::string> cells_of(const std::vector<Scalar>& numbers) {
  const dtype type = numbers.front().type();
  if (is_complex(type)) return complex_cells(numbers);
  if (is_floating(type) && type != bfloat16) return right_aligned(float_cells(numbers));
  std::vector<std::string> cells;
  for (const Scalar& number : numbers) cells.push_back(plain_text(number));
  return type == bfloat16 ? cells : right_aligned(std::move(cells), type == bool_ ? 5 : 0);
}

class Printer {
 public:
  explicit Printer(const Tensor& values) : values_(values), rank_(values.sizes().size()) {
    std::vector<Scalar> numbers;
    collect(0, 0, numbers);
    cells_ = cells_of(numbers);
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
      const std::string word = i == gap ? "..." : cells_[next_cell_++];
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
  std::size_t next_cell_ = 0;
};

}  // namespace

std::string to_string(const array& x) {
  const Tensor& values = Access::tensor_of(x);
  if (!values)
    return Access::traced(x) != nullptr ? "traced " + to_string(Access::traced(x)->type)
                                        : "array()";
  if (values.count() == 0) return "[]";
  if (values.sizes().empty()) return plain_text(number_in(values));
  return Printer(values.on(cpu())).block(0);
}

std::ostream& operator<<(std::ostream& out, const array& x) { return out << to_string(x); }

}  // namespace jit
