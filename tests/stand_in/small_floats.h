// The 16-bit floating-point formats.
#pragma once

#include "tests/stand_in/program.h"

namespace stand_in {

enum class Rounding : std::uint8_t { nearest, zero, down, up };

inline double widen(Word word, Type type) {
  if (type.kind == Type::brain) return static_cast<float>(Value{word << 16});
  const Word exponent = word >> 10 & 31, fraction = word & 1023;
  const Word wide_exponent = exponent == 31 ? 2047 : exponent + 1008;
  const double magnitude = exponent == 0
                               ? static_cast<double>(fraction) * 0x1p-24
                               : std::bit_cast<double>(wide_exponent << 52 | fraction << 42);
  return word & 0x8000 ? -magnitude : magnitude;
}

inline Word narrow(double value, Type type, Rounding rounding) {
  if (__builtin_isnan(value)) return 0x7FFF;
  const bool brain = type.kind == Type::brain;
  const int fraction_bits = brain ? 7 : 10, lowest_exponent = brain ? -126 : -14;
  const Word infinity = brain ? 0x7F80 : 0x7C00;
  const Word bits = to_word(value), sign = bits >> 63 << 15;
  if (value == 0) return sign;
  if (__builtin_isinf(value)) return sign | infinity;

  const int steps = static_cast<int>(bits >> 52 & 2047) - 1023 - lowest_exponent;
  const int exact_shift = 52 - fraction_bits - (steps < 0 ? steps : 0);
  const int shift = exact_shift < 63 ? exact_shift : 63;
  const Word significand = bits << 12 >> 12 | Word{1} << 52;
  const Word kept = significand >> shift, rest = significand - (kept << shift);
  const Word half = Word{1} << (shift - 1);
  const bool nearest = rounding == Rounding::nearest;
  const bool away = rounding == (sign ? Rounding::down : Rounding::up);
  const bool increment = nearest ? rest + (kept & 1) > half : away && rest != 0;
  // The leading bit of `kept`, and any carry out of it, add to the exponent.
  const Word result =
      (static_cast<Word>(steps > 0 ? steps : 0) << fraction_bits) + kept + increment;
  if (result < infinity) return sign | result;
  return sign | (nearest || away ? infinity : infinity - 1);
}

/// The value of a word of any floating-point type.
inline double float_value(Word word, Type type) {
  if (type.bits == 16) return widen(word, type);
  return type.bits == 32 ? static_cast<float>(Value{word}) : std::bit_cast<double>(word);
}

/// The word of a floating-point type for `value`. Single precision rounds as the host is set to.
inline Word float_word(double value, Type type, Rounding rounding = Rounding::nearest) {
  if (type.bits == 16) return narrow(value, type, rounding);
  return type.bits == 32 ? to_word(static_cast<float>(value)) : to_word(value);
}

}  // namespace stand_in
