#include "compiler/ir/type_parser.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "compiler/ir/dim_analysis.h"

namespace jit::ir {
namespace {

constexpr int deepest = 32;
constexpr int most_sizes = 1024;
constexpr std::size_t most_axes = 2 * max_rank;  // an op may split each axis of an array
constexpr std::int64_t most_bytes = std::int64_t{1} << 56;

/// The number in a word such as "s3".
std::optional<int> number_after(char letter, std::string_view word) {
  int number = 0;
  if (word.size() < 2 || word[0] != letter || !is_digit(word[1])) return std::nullopt;
  const auto [end, problem] = std::from_chars(word.data() + 1, word.data() + word.size(), number);
  const bool is_whole = problem == std::errc() && end == word.data() + word.size();
  return is_whole && number < (1 << 30) ? std::optional(number) : std::nullopt;
}

}  // namespace

bool is_size_name(std::string_view name) {
  return is_word(name) && !is_digit(name[0]) && Dim::size(0, name).as_atom()->name == name;
}

void TypeParser::declare_sizes() {
  admits_new_sizes = true;
  do {
    const Scanner::Position start = scanner_.position();
    const auto id = static_cast<int>(names_.size());
    if (symbol() != Dim::size(id))
      scanner_.fail(start, "this is size number {0}, so it needs a new name, or else s{0}", id);
  } while (scanner_.accept(","));
  admits_new_sizes = false;
}

dtype TypeParser::element() {
  for (int i = 0; i <= static_cast<int>(complex128); ++i) {
    if (scanner_.accept(name_of(static_cast<dtype>(i)))) return static_cast<dtype>(i);
  }
  scanner_.fail_expecting("a dtype, such as float32");
}

Type TypeParser::type() {
  const Scanner::Position start = scanner_.position();
  Type parsed{element(), scanner_.sees("[") ? sizes() : Shape()};
  require_within_limits(parsed, start);
  return parsed;
}

void TypeParser::require_within_limits(const Type& type, Scanner::Position position) const {
  if (type.shape.size() > most_axes)
    scanner_.exceed(position, "an array has at most {} axes", most_axes);
  std::int64_t room = most_bytes / itemsize(type.element);
  Dim count = 1;
  for (const Dim& size : type.shape) {
    if (is_nonnegative(-1 - size)) scanner_.fail(position, "the size {} is negative", size);
    if (size == 0) continue;  // an empty array has strides all the same
    if (size.is_constant()) room /= size.constant();
    if (room == 0)
      scanner_.exceed(position, "{} is too large: an array has at most 2^56 bytes",
                      to_string(type));
    count = times(count, size, position);
  }
}

Shape TypeParser::sizes() {
  Shape list;
  scanner_.expect("[");
  scanner_.list_until("]", [&] {
    if (list.size() == most_axes)
      scanner_.exceed(scanner_.position(), "an array has at most {} axes", most_axes);
    list.push_back(size());
  });
  return list;
}

Dim TypeParser::size() {
  const Scanner::Position start = scanner_.position();
  Dim sum = product();
  while (scanner_.sees("+") || scanner_.sees("-")) {
    const bool adds = scanner_.accept("+") || !scanner_.accept("-");
    sum = adds ? sum + product() : sum - product();
    require_simple(count_atoms(sum), start);
  }
  return sum;
}

Dim TypeParser::product() {
  const Scanner::Position start = scanner_.position();
  Dim result = factor();
  for (int quotients = 0;;) {
    if (scanner_.accept("*")) {
      result = times(result, factor(), start);
    } else if (scanner_.accept("//")) {
      const Scanner::Position at = scanner_.position();
      const Dim divisor = factor();
      if (is_nonnegative(-divisor)) scanner_.fail(at, "a divisor must be positive");
      if (++quotients > deepest) scanner_.exceed(at, "a size nests at most {} deep", deepest);
      result = floor_div(result, divisor);
      require_simple(count_atoms(result), start);
    } else {
      return result;
    }
  }
}

Dim TypeParser::factor() {
  if (is_digit(scanner_.peek()))
    return scanner_.integer("a size", std::numeric_limits<std::int64_t>::max());
  if (++depth_ > deepest)
    scanner_.exceed(scanner_.position(), "a size nests at most {} deep", deepest);
  Dim result;
  if (scanner_.accept("-")) {
    result = -factor();
  } else if (scanner_.accept("(")) {
    result = size();
    scanner_.expect(")");
  } else if (const bool is_least = scanner_.accept("min"); is_least || scanner_.accept("max")) {
    scanner_.expect("(");
    const Dim first = size();
    scanner_.expect(",");
    result = is_least ? min(first, size()) : max(first, size());
    scanner_.expect(")");
  } else {
    result = symbol();
  }
  --depth_;
  return result;
}

Dim TypeParser::symbol() {
  const Scanner::Position start = scanner_.position();
  const std::string_view name = scanner_.word("a size");
  if (is_size_name(name)) {
    if (const auto known = named_.find(name); known != named_.end()) return known->second;
    if (!admits_new_sizes)
      scanner_.fail(start, "no parameter or `sizes` line introduces the size {}", excerpt(name));
    return named_[name] = add_size(names_.empty() ? 0 : names_.rbegin()->first + 1, name, start);
  }
  if (const std::optional<int> id = number_after('s', name)) return add_size(*id, "", start);

  const std::optional<int> measured = number_after('k', name);
  if (!measured && name != "steps") scanner_.fail(start, "{} cannot name a size", excerpt(name));
  Dim local = measured ? Dim::measured(*measured) : Dim::steps();
  if (std::ranges::count(computed, local, &Computed::size) > 0) return local;
  scanner_.fail(start, "{} is a size only {}", name,
                measured ? "after the `measure` that defines it" : "inside a `recompute`");
}

Dim TypeParser::add_size(int id, std::string_view name, Scanner::Position position) {
  if (id >= most_sizes) scanner_.exceed(position, "a graph has at most {} sizes", most_sizes);
  if (const std::string_view known = names_.try_emplace(id, name).first->second; known != name)
    scanner_.fail(position, "s{} is the size {}; use that name", id, excerpt(known));
  return Dim::size(id, name);
}

void TypeParser::require_mentioned(const std::vector<std::string>& names,
                                   Scanner::Position position) const {
  for (const auto& [id, name] : names_) {
    if (!name.empty() && std::ranges::count(names, name) == 0)
      scanner_.fail(position, "nothing mentions the size {}; leave it out", excerpt(name));
  }
}

Dim TypeParser::definition(bool is_measure) {
  const Scanner::Position start = scanner_.position();
  const std::string_view name = scanner_.word("a measured size, such as k0");
  const std::optional<int> number = number_after('k', name);
  if (!number) scanner_.fail(start, "a measured size is k and a number, not {}", excerpt(name));
  Dim measured = Dim::measured(*number);
  const auto known = std::ranges::find(computed, measured, &Computed::size);
  if (known == computed.end()) {
    computed.push_back({measured, is_measure});
  } else if (!is_measure || !known->is_measure) {
    scanner_.fail(start, "{} is defined already", name);
  }
  return measured;
}

Dim TypeParser::times(const Dim& a, const Dim& b, Scanner::Position position) const {
  const auto copies = [](const Dim& size) {
    return std::ssize(size.terms()) + (size.constant() != 0 ? 1 : 0);
  };
  require_simple((count_atoms(a) * copies(b)) + (count_atoms(b) * copies(a)), position);
  return a * b;
}

void TypeParser::require_simple(std::int64_t atoms, Scanner::Position position) const {
  if (atoms > most_atoms)
    scanner_.exceed(position, "multiplied out, a size has at most {} symbols", most_atoms);
}

}  // namespace jit::ir
