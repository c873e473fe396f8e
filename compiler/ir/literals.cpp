#include "compiler/ir/literals.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <tuple>

#include <fmt/ranges.h>

namespace jit::ir {
namespace {

constexpr std::int64_t most_listed = 32;
constexpr std::int64_t abridged_count = 8;
constexpr std::string_view in_numbers = "+-.";
constexpr std::string_view alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The masks of a real float's fields.
struct Fields {
  explicit Fields(dtype type)
      : sign(std::uint64_t{1} << ((8 * itemsize(type)) - 1)),
        exponent(Scalar::highest(type).bits()),
        mantissa(sign - 1 - exponent) {}

  [[nodiscard]] std::uint64_t quiet() const { return (mantissa + 1) / 2; }

  std::uint64_t sign;
  std::uint64_t exponent;
  std::uint64_t mantissa;
};

template <class T>
std::errc read_all(std::string_view text, T& value, auto... format) {
  const auto [end, problem] =
      std::from_chars(text.data(), text.data() + text.size(), value, format...);
  return end == text.data() + text.size() ? problem : std::errc::invalid_argument;
}

std::string float_text(const Scalar& value) {
  const Fields fields(value.type());
  const std::uint64_t mantissa = value.bits() & fields.mantissa;
  if ((value.bits() & fields.exponent) == fields.exponent && mantissa != 0) {
    return fmt::format("{}nan{}", (value.bits() & fields.sign) != 0 ? "-" : "",
                       mantissa == fields.quiet() ? "" : fmt::format("({:#x})", mantissa));
  }
  if (!is_half(value.type())) return value.text();
  for (int digits = 1;; ++digits) {  // five are always enough
    double rounded = 0;
    std::ignore = read_all(fmt::format("{:.{}g}", value.as<double>(), digits), rounded);
    if (Scalar(rounded).to(value.type()) == value) return Scalar(rounded).text();
  }
}

Scalar parse_nan(Scanner& scanner, dtype type, bool is_negative) {
  const Fields fields(type);
  std::uint64_t mantissa = fields.quiet();
  if (scanner.accept("(")) {
    const Scanner::Position start = scanner.position();
    const std::string_view digits = scanner.word("a mantissa");
    if (!digits.starts_with("0x") || read_all(digits.substr(2), mantissa, 16) != std::errc() ||
        mantissa == 0 || mantissa > fields.mantissa)
      scanner.fail(start, "the mantissa of a {} NaN is from 0x1 to {:#x}", type, fields.mantissa);
    scanner.expect(")");
  }
  const std::uint64_t bits = (is_negative ? fields.sign : 0) | fields.exponent | mantissa;
  return Scalar::load(type, &bits);
}

/// Reads a `T`, and narrows it to `type`, which must hold it.
template <class T>
std::errc read_as(std::string_view text, dtype type, Scalar& value) {
  T wide{};
  if (const std::errc problem = read_all(text, wide); problem != std::errc()) return problem;
  value = Scalar(wide).to(type);
  const T kept = value.as<T>();
  const bool fits = std::integral<T>
                        ? kept == wide
                        : std::isinf(kept) == std::isinf(wide) && (kept == 0) == (wide == 0);
  return fits ? std::errc() : std::errc::result_out_of_range;
}

Scalar parse_real(Scanner& scanner, dtype type) {
  const Scanner::Position start = scanner.position();
  const std::string_view text = scanner.word("a number", in_numbers);
  if (type == bool_) {
    if (text != "true" && text != "false")
      scanner.fail(start, "expected true or false, but found {}", excerpt(text));
    return text == "true";
  }
  if (is_floating(type) && (text == "nan" || text == "-nan"))
    return parse_nan(scanner, type, text == "-nan");

  const auto read = type == uint64     ? read_as<std::uint64_t>
                    : is_integer(type) ? read_as<std::int64_t>
                    : type == float32  ? read_as<float>
                                       : read_as<double>;
  Scalar value;
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  const std::errc problem = read(text.substr(has_plus ? 1 : 0), type, value);
  if (problem == std::errc::result_out_of_range)
    scanner.fail(start, "{} is outside the range of {}", excerpt(text), type);
  if (problem != std::errc())
    scanner.fail(start, "expected a number of type {}, but found {}", type, excerpt(text));
  return value;
}

std::string listed(const Tensor& tensor, std::int64_t count) {
  const Tensor shown = tensor.view(count).on(cpu());
  const auto* bytes = static_cast<const std::byte*>(shown.data());
  std::vector<std::string> elements;
  for (std::int64_t i = 0; i < count; ++i)
    elements.push_back(
        number_text(Scalar::load(shown.type(), bytes + (i * itemsize(shown.type())))));
  if (count < tensor.count()) elements.emplace_back("...");
  return fmt::format("{}", fmt::join(elements, ", "));
}

std::string to_base64(std::span<const std::uint8_t> bytes) {
  std::string text(4 * ((bytes.size() + 2) / 3), '=');
  char* next = text.data();
  std::uint32_t held = 0;
  int bits = 0;
  for (const std::uint8_t byte : bytes) {
    held = (held << 8) | byte;
    for (bits += 8; bits >= 6; bits -= 6) *next++ = alphabet[(held >> (bits - 6)) & 63];
  }
  if (bits > 0) *next = alphabet[(held << (6 - bits)) & 63];
  return text;
}

/// Returns the first character that is no digit, or else the length.
std::size_t from_base64(std::string_view digits, std::uint8_t* bytes) {
  std::array<int, 256> values{};
  values.fill(-1);
  for (int i = 0; i < 64; ++i) values[static_cast<std::uint8_t>(alphabet[i])] = i;
  std::uint32_t held = 0;
  int bits = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const int value = values[static_cast<std::uint8_t>(digits[i])];
    if (value < 0) return i;
    held = (held << 6) | static_cast<std::uint32_t>(value);
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    *bytes++ = static_cast<std::uint8_t>(held >> bits);
  }
  return digits.size();
}

Tensor parse_base64(Scanner& scanner, const Type& type) {
  const Scanner::Position start = scanner.position();
  std::string digits = scanner.string();
  digits.resize(digits.find_last_not_of('=') + 1);
  const auto bytes = static_cast<std::int64_t>(digits.size() * 3 / 4);
  const std::int64_t wanted = element_count(type.shape).constant() * itemsize(type.element);
  if (bytes != wanted)
    scanner.fail(start, "{} takes {} bytes, but here are {}", to_string(type), wanted, bytes);
  Tensor tensor = Tensor::allocate(type.element, to_sizes(type.shape));
  const std::span elements(static_cast<std::uint8_t*>(tensor.data()), bytes);
  if (const std::size_t end = from_base64(digits, elements.data()); end < digits.size())
    scanner.fail(start + 1 + end, "{} is no digit of base64", excerpt(digits.substr(end, 1)));
  if (type.element == bool_) {  // borrowed memory may hold any byte for true
    for (std::uint8_t& element : elements) element = element != 0 ? 1 : 0;
  }
  return tensor;
}

}  // namespace

std::string number_text(const Scalar& value) {
  if (!is_complex(value.type()))
    return is_floating(value.type()) ? float_text(value) : value.text();
  const dtype part = real_dtype(value.type());
  const auto* bytes = static_cast<const std::byte*>(value.data());
  return fmt::format("({}, {})", float_text(Scalar::load(part, bytes)),
                     float_text(Scalar::load(part, bytes + itemsize(part))));
}

Scalar parse_number(Scanner& scanner, dtype type) {
  const dtype part = real_dtype(type);
  if (!is_complex(type) || !scanner.accept("(")) return parse_real(scanner, part).to(type);
  std::array<std::byte, itemsize(complex128)> bytes{};
  std::memcpy(bytes.data(), parse_real(scanner, part).data(), itemsize(part));
  scanner.expect(",");
  std::memcpy(bytes.data() + itemsize(part), parse_real(scanner, part).data(), itemsize(part));
  scanner.expect(")");
  return Scalar::load(type, bytes.data());
}

bool sees_number(const Scanner& scanner) {
  constexpr std::array starts{"+", "-", ".", "(", "inf", "nan", "true", "false"};
  return is_digit(scanner.peek()) ||
         std::ranges::any_of(starts, [&](const char* start) { return scanner.sees(start); });
}

void skip_number(Scanner& scanner) {
  const auto skip_real = [&] {
    if (!scanner.word("a number", in_numbers).ends_with("nan") || !scanner.accept("(")) return;
    scanner.word("a mantissa");
    scanner.expect(")");
  };
  if (scanner.accept("(")) {
    scanner.list_until(")", skip_real);
  } else {
    skip_real();
  }
}

std::string elements_text(const Tensor& tensor) {
  if (tensor.count() <= most_listed) return listed(tensor, tensor.count());
  const Tensor readable = tensor.on(cpu());
  const std::span bytes(static_cast<const std::uint8_t*>(readable.data()), readable.bytes());
  return "base64 \"" + to_base64(bytes) + '"';
}

std::string abridged_elements_text(const Tensor& tensor) {
  return listed(tensor, std::min(tensor.count(), abridged_count));
}

Tensor parse_elements(Scanner& scanner, const Type& type) {
  if (scanner.accept("base64")) return parse_base64(scanner, type);
  const Scanner::Position start = scanner.position();
  std::string bytes;
  std::int64_t count = 0;
  while (!scanner.sees("}")) {
    if (scanner.sees("..."))
      scanner.fail(scanner.position(), "this constant is abridged; `lowered.text` gives it whole");
    const Scalar element = parse_number(scanner, type.element);
    bytes.append(static_cast<const char*>(element.data()), itemsize(type.element));
    ++count;
    if (!scanner.accept(",") && !scanner.sees("}")) scanner.fail_expecting("',' or '}'");
  }
  if (const Dim wanted = element_count(type.shape); wanted != count)
    scanner.fail(start, "{} has {} elements, but here are {}", to_string(type), wanted, count);
  return Tensor::copy_of(type.element, to_sizes(type.shape), bytes.data());
}

}  // namespace jit::ir
