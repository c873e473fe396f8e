#include "tests/stand_in/operations.h"

#include <map>

namespace stand_in {
namespace {

using std::uint32_t;

template <class Function>
constexpr int source_count(Function function, Value a = {}) {
  if constexpr (requires { function(a); }) return 1;
  if constexpr (requires { function(a, a); }) return 2;
  return requires { function(a, a, a); } ? 3 : 4;
}

struct Row {
  template <class Function>
  Row(const char* name, Function function)
      : name(name), operation{apply<Function>, source_count(function)} {}

  const char* name;
  Operation operation;
};

using Table = std::map<std::string, Operation>;

std::string key_of(std::string name, Type type) {
  name.push_back(static_cast<char>(type.kind));
  name.push_back(static_cast<char>(type.bits));
  return name;
}

void define(Table& table, Type type, std::initializer_list<Row> rows) {
  for (const Row& row : rows) table[key_of(row.name, type)] = row.operation;
}

template <class T>
bool compare(T a, T b, unsigned accepted) {
  const unsigned found =
      (a < b) * outcome::less | (a == b) * outcome::equal | (a > b) * outcome::greater;
  return (accepted & (found ? found : outcome::unordered)) != 0;
}

Word low_bits(uint32_t count) { return count >= 64 ? ~Word{0} : (Word{1} << count) - 1; }

Word reverse_bits(Word word, int bits) {
  Word result = 0;
  for (int i = 0; i < bits; ++i) result = result << 1 | (word >> i & 1);
  return result;
}

Word extract_field(Word word, uint32_t start, uint32_t length, uint32_t bits, bool is_signed) {
  if (length == 0) return 0;
  const uint32_t end = start + length < bits ? start + length : bits;
  const Word mask = start < end ? low_bits(end - start) : 0;
  const Word fill = is_signed && word >> (end - 1) & 1 ? ~mask : 0;
  return (word >> start % 64 & mask) | fill;
}

Word insert_field(Word field, Word word, std::uint8_t start, std::uint8_t length) {
  if (start >= 64) return word;
  const Word mask = low_bits(length) << start;
  return (word & ~mask) | (field << start & mask);
}

Word join(uint32_t low, uint32_t high) { return Word{high} << 32 | low; }

Word permute_bytes(Word bytes, uint32_t selectors) {
  Word result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const Word byte = bytes >> 8 * (selectors & 7) & 255;
    result |= (selectors & 8 ? (byte >> 7) * 255 : byte) << 8 * i;
  }
  return result;
}

// The low bits of these results depend only on the sources' low bits, so all widths share them.
void define_modular(Table& table, Type type) {
  define(table, type,
         {{"add", [](Word a, Word b) { return a + b; }},
          {"sub", [](Word a, Word b) { return a - b; }},
          {"neg", [](Word a) { return -a; }},
          {"mul.lo", [](Word a, Word b) { return a * b; }},
          {"mad.lo", [](Word a, Word b, Word c) { return a * b + c; }}});
}

void define_logic(Table& table, Type type) {
  define(table, type,
         {{"and", [](Word a, Word b) { return a & b; }},
          {"or", [](Word a, Word b) { return a | b; }},
          {"xor", [](Word a, Word b) { return a ^ b; }},
          {"not", [](Word a) { return ~a; }},
          {"shl", [](Word a, uint32_t b) { return b < 64 ? a << b : 0; }},
          {"selp", [](Word a, Word b, bool c) { return c ? a : b; }},
          {"bfi", [](Word a, Word b, Word c, Word d) { return insert_field(a, b, c, d); }}});
}

// `Wide` holds any product of two `T`. Division by zero gives all ones, and does not trap.
template <class T, class Wide>
void define_integer(Table& table) {
  static constexpr uint32_t bits = 8 * sizeof(T);
  static constexpr bool is_signed = std::is_signed_v<T>;
  const Type type{is_signed ? Type::signed_integer : Type::unsigned_integer, bits};
  define_modular(table, type);
  define(table, type,
         {{"mul.hi", [](T a, T b) -> Word { return Wide{a} * b >> bits; }},
          {"mad.hi", [](T a, T b, Word c) -> Word { return (Wide{a} * b >> bits) + c; }},
          {"mul.wide", [](T a, T b) -> Word { return Wide{a} * b; }},
          {"mad.wide", [](T a, T b, Word c) -> Word { return Wide{a} * b + c; }},
          {"div", [](T a, T b) -> Word { return b == 0 ? -1 : Wide{a} / b; }},
          {"rem", [](T a, T b) -> Word { return b == 0 ? -1 : Wide{a} % b; }},
          {"min", [](T a, T b) { return a < b ? a : b; }},
          {"max", [](T a, T b) { return a > b ? a : b; }},
          {"shr", [](T a, uint32_t b) -> Word { return Wide{a} >> (b < bits ? b : bits); }},
          {"bfe", [](Word a, Word b,
                     Word c) { return extract_field(a, b & 255, c & 255, bits, is_signed); }},
          {"setp", [](T a, T b, unsigned accepted) { return compare(a, b, accepted); }}});
  if constexpr (is_signed) {
    define(table, type, {{"abs", [](T a) -> Word { return a < 0 ? -Wide{a} : a; }}});
  } else {
    define_logic(table, {Type::untyped, bits});
    define(table, {Type::untyped, bits},
           {{"popc", [](T a) { return std::popcount(a); }},
            {"clz", [](T a) { return std::countl_zero(a); }},
            {"brev", [](T a) { return reverse_bits(a, bits); }}});
  }
}

// Negative zero is the lesser zero, and NaN loses to a number.
template <class T>
T extremum(T a, T b, bool greatest) {
  if (__builtin_isunordered(a, b)) return __builtin_isnan(a) ? b : a;
  const bool a_is_less = a == b ? __builtin_signbit(a) : a < b;
  return a_is_less == greatest ? b : a;
}

template <class T>
void define_float(Table& table) {
  static constexpr Word sign = Word{1} << (8 * sizeof(T) - 1);
  define(table, {Type::floating, 8 * sizeof(T)},
         {{"add", [](T a, T b) { return a + b; }},
          {"sub", [](T a, T b) { return a - b; }},
          {"mul", [](T a, T b) { return a * b; }},
          {"div", [](T a, T b) { return a / b; }},
          {"rcp", [](T a) { return 1 / a; }},
          {"rsqrt", [](T a) -> T { return 1 / __builtin_sqrt(a); }},
          {"abs", [](Word a) { return a & ~sign; }},
          {"neg", [](Word a) { return a ^ sign; }},
          {"copysign", [](Word a, Word b) { return (a & sign) | (b & ~sign); }},
          {"min", [](T a, T b) { return extremum(a, b, false); }},
          {"max", [](T a, T b) { return extremum(a, b, true); }},
          {"min.NaN",
           [](T a, T b) { return __builtin_isunordered(a, b) ? a + b : extremum(a, b, false); }},
          {"max.NaN",
           [](T a, T b) { return __builtin_isunordered(a, b) ? a + b : extremum(a, b, true); }},
          {"setp", [](T a, T b, unsigned accepted) { return compare(a, b, accepted); }}});
}

Table make_table() {
  Table table;
  define_integer<std::int16_t, std::int64_t>(table);
  define_integer<std::int32_t, std::int64_t>(table);
  define_integer<std::int64_t, __int128>(table);
  define_integer<std::uint16_t, Word>(table);
  define_integer<uint32_t, Word>(table);
  define_integer<Word, unsigned __int128>(table);
  define_logic(table, {Type::predicate, 1});
  define(
      table, {Type::untyped, 32},
      {{"prmt", [](Word a, Word b, Word c) { return permute_bytes(join(a, b), c); }},
       {"shf.l.wrap", [](Word a, Word b, Word c) { return join(a, b) << c % 32 >> 32; }},
       {"shf.r.wrap", [](Word a, Word b, Word c) { return join(a, b) >> c % 32; }},
       {"shf.l.clamp",
        [](Word a, Word b, uint32_t c) { return c < 32 ? join(a, b) << c >> 32 : a; }},
       {"shf.r.clamp", [](Word a, Word b, uint32_t c) { return c < 32 ? join(a, b) >> c : b; }}});
  define_float<float>(table);
  define_float<double>(table);
  define(table, float32,
         {{"fma", [](float a, float b, float c) { return __builtin_fmaf(a, b, c); }},
          {"sqrt", [](float a) { return __builtin_sqrtf(a); }},
          {"ex2", [](float a) { return __builtin_exp2f(a); }},
          {"lg2", [](float a) { return __builtin_log2f(a); }},
          {"sin", [](float a) { return __builtin_sinf(a); }},
          {"cos", [](float a) { return __builtin_cosf(a); }},
          {"tanh", [](float a) { return __builtin_tanhf(a); }}});
  define(table, float64,
         {{"fma", [](double a, double b, double c) { return __builtin_fma(a, b, c); }},
          {"sqrt", [](double a) { return __builtin_sqrt(a); }}});
  return table;
}

}  // namespace

Operation find_operation(const std::string& name, Type type) {
  static const Table table = make_table();
  if (name == "selp") type.kind = Type::untyped;
  if ((name == "shr" || name == "setp") && type.kind == Type::untyped) {
    type.kind = Type::unsigned_integer;
  }
  const auto found = table.find(key_of(name, type));
  return found == table.end() ? Operation{} : found->second;
}

}  // namespace stand_in
