#include "compiler/ir/scanner.h"

#include <algorithm>
#include <charconv>

namespace jit::ir {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view escaped = "\"\\\n\r\t";
constexpr std::string_view escape_letters = "\"\\nrt";
constexpr std::size_t context_bytes = 100;  ///< shown on each side of an error, in a long line

bool starts_a_word(char c) { return is_letter(c) || c == '_'; }
bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool is_control(char c) { return is_ascii(c) && (c < ' ' || c == '\x7F'); }
bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

std::size_t word_length(std::string_view text, std::string_view also) {
  const auto fits = [&](char c) {
    return starts_a_word(c) || is_digit(c) || also.find(c) != std::string_view::npos;
  };
  return std::ranges::find_if_not(text, fits) - text.begin();
}

/// Whether it is valid UTF-8 that shows as itself: only such text has nothing for fmt to escape.
bool is_printable(std::string_view text) {
  return fmt::format("{:?}", std::string(text)).size() == text.size() + 2;
}

}  // namespace

bool is_word(std::string_view text, std::string_view also) {
  return !text.empty() && word_length(text, also) == text.size();
}

std::string quoted_text(std::string_view bytes) {
  std::string text = "\"";
  while (!bytes.empty()) {
    const std::size_t foreign = std::ranges::find_if(bytes, is_ascii) - bytes.begin();
    const std::string_view piece = bytes.substr(0, std::max<std::size_t>(foreign, 1));
    if (const std::size_t known = escaped.find(piece[0]); known != std::string_view::npos) {
      text += {'\\', escape_letters[known]};
    } else if (foreign > 0 ? is_printable(piece) : !is_control(piece[0])) {
      text += piece;
    } else {
      for (const char c : piece) text += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
    bytes.remove_prefix(piece.size());
  }
  return text + '"';
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  const std::string shown = quoted_text(text.substr(0, longest));
  return fmt::format("'{}{}'", shown.substr(1, shown.size() - 2),
                     text.size() > longest ? "..." : "");
}

Scanner::Scanner(std::string_view text, std::string_view file) : text_(text), file_(file) {
  if (text_.find('\0') != std::string_view::npos)
    throw io_error(fmt::format("{}: error: it is binary or UTF-16; a graph is UTF-8 text", file));
  if (text_.starts_with(byte_order_mark)) text_.remove_prefix(byte_order_mark.size());
  for (Position i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\n' || (text_[i] == '\r' && !text_.substr(i).starts_with("\r\n")))
      line_starts_.push_back(i + 1);
  }
  seek(0);
}

void Scanner::seek(Position position) {
  last_end_ = position;
  for (next_ = position;; next_ = text_.find_first_of("\r\n", next_)) {
    next_ = std::min(text_.find_first_not_of(" \t\r\n", next_), text_.size());
    if (peek() != '#') return;
  }
}

bool Scanner::sees(std::string_view token) const {
  const std::string_view rest = text_.substr(next_);
  return rest.starts_with(token) &&
         !(starts_a_word(token.back()) && is_word(rest.substr(token.size(), 1)));
}

bool Scanner::accept(std::string_view token) {
  if (!sees(token)) return false;
  seek(next_ + token.size());
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) fail_expecting(excerpt(token));
}

std::string_view Scanner::word(std::string_view what, std::string_view also) {
  const std::string_view found = text_.substr(next_, word_length(text_.substr(next_), also));
  if (found.empty()) fail_expecting(what);
  seek(next_ + found.size());
  return found;
}

std::int64_t Scanner::integer(std::string_view what, std::int64_t most) {
  const Position start = next_;
  if (!is_digit(peek())) fail_expecting(what);
  const std::string_view digits = word(what, ".");
  if (!std::ranges::all_of(digits, is_digit))
    fail(start, "expected {}, a whole number, but found {}", what, excerpt(digits));
  std::int64_t value = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (result.ec != std::errc() || value > most)
    fail(start, "{} is too large for {}; the limit is {}", excerpt(digits), what, most);
  return value;
}

std::string Scanner::string() {
  if (peek() != '"') fail_expecting("a string in double quotes");
  std::string bytes;
  for (Position i = next_ + 1;;) {
    const auto is_special = [](char c) { return c == '"' || c == '\\' || c == '\n' || c == '\r'; };
    const Position end = std::find_if(text_.begin() + i, text_.end(), is_special) - text_.begin();
    bytes += text_.substr(i, end - i);
    i = end;
    if (i == text_.size() || text_[i] == '\n' || text_[i] == '\r')
      fail(next_, "this string does not end on its line");
    if (text_[i] == '"') {
      seek(i + 1);
      return bytes;
    }
    bytes += escape(i);
  }
}

/// Leaves `backslash` behind the escape.
char Scanner::escape(Position& backslash) const {
  const std::string_view code = text_.substr(backslash + 1, 3);
  if (const std::size_t known = escape_letters.find(code.empty() ? '\0' : code[0]);
      known != std::string_view::npos) {
    backslash += 2;
    return escaped[known];
  }
  unsigned char byte = 0;
  if (code.size() < 3 || code[0] != 'x' ||
      std::from_chars(code.data() + 1, code.data() + 3, byte, 16).ptr != code.data() + 3)
    fail(backslash, R"(the escapes are \", \\, \n, \r, \t, and \x with two hexadecimal digits)");
  backslash += 4;
  return static_cast<char>(byte);
}

runtime::Location Scanner::line_and_column(Position position) const {
  const auto after = std::ranges::upper_bound(line_starts_, position);
  runtime::Location place;
  place.line = static_cast<std::uint32_t>(after - line_starts_.begin());
  place.column = static_cast<std::uint32_t>(position - after[-1] + 1);
  return place;
}

void Scanner::fail_expecting(std::string_view what) const {
  if (at_end()) fail(last_end_, "expected {}, but the text ends", what);
  const std::string_view rest = text_.substr(next_);
  const std::size_t character =
      std::find_if_not(rest.begin() + 1, rest.end(), continues_character) - rest.begin();
  fail(next_, "expected {}, but found {}", what,
       excerpt(rest.substr(0, std::max(word_length(rest, "%"), character))));
}

std::string Scanner::shown_at(Position position, const std::string& problem) const {
  const runtime::Location place = line_and_column(position);
  const Position line_start = line_starts_[place.line - 1];
  const Position line_end = std::min(text_.find_first_of("\r\n", position), text_.size());
  Position first = position - std::min(position - line_start, context_bytes);
  while (first < position && continues_character(text_[first])) ++first;
  Position last = std::min(line_end, position + context_bytes);
  while (last < line_end && last > position && continues_character(text_[last])) --last;

  std::string line = first > line_start ? "..." : "";
  std::string margin(line.size(), ' ');
  for (Position i = first; i < last; ++i) {
    const char c = text_[i];
    line += is_control(c) && c != '\t' ? '?' : c;
    if (i < position && !continues_character(c)) margin += c == '\t' ? '\t' : ' ';
  }
  return fmt::format("{}:{}:{}: error: {}\n{}{}\n{}^", file_, place.line, place.column, problem,
                     line, last < line_end ? "..." : "", margin);
}

}  // namespace jit::ir
