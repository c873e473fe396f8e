#include "tests/stand_in/syntax.h"

#include <cctype>
#include <cstdlib>

#include "tests/stand_in/small_floats.h"

namespace stand_in {
namespace {

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) || character == '_' ||
         character == '$' || character == '%' || character == '.';
}

std::vector<Declaration> read_parameters(Cursor& cursor) {
  std::vector<Declaration> parameters;
  if (!cursor.accept("(") || cursor.accept(")")) return parameters;
  do {
    parameters.push_back(read_declaration(cursor));
  } while (cursor.accept(","));
  cursor.expect(")");
  return parameters;
}

Word read_thread_count(Cursor& cursor) {
  Word count = cursor.number();
  while (cursor.accept(",")) count *= cursor.number();
  return count;
}

void read_function(Cursor& cursor, Outline& outline) {
  Function function;
  function.is_kernel = cursor.next() == ".entry";
  function.results = read_parameters(cursor);
  function.name = cursor.next();
  function.parameters = read_parameters(cursor);
  while (!cursor.accept("{")) {
    if (cursor.accept(";")) return;
    if (cursor.accept(".maxntid")) {
      function.most_threads = read_thread_count(cursor);
    } else if (cursor.accept(".reqntid")) {
      function.required_threads = read_thread_count(cursor);
    } else if (cursor.accept(".minnctapersm") || cursor.accept(".maxnreg")) {
      cursor.number();
    } else {
      cursor.expect(".noreturn");
    }
  }
  function.body = cursor;
  for (int depth = 1; depth > 0;) {
    const std::string_view text = cursor.next();
    depth += (text == "{") - (text == "}");
  }
  outline.functions.push_back(std::move(function));
}

}  // namespace

std::string_view Cursor::next() {
  if (peek().empty()) fail("unexpected", "end of text");
  return (token_++)->text;
}

bool Cursor::accept(std::string_view text) {
  if (peek() != text) return false;
  ++token_;
  return true;
}

void Cursor::expect(std::string_view text) {
  if (!accept(text)) fail("unexpected", peek());
}

bool Cursor::at_number() const {
  return peek() == "-" || (!peek().empty() && peek()[0] >= '0' && peek()[0] <= '9');
}

Word Cursor::number(Type type) {
  const bool negative = accept("-");
  if (!at_number()) fail("expected a number, not", peek());
  const std::string_view text = next();
  const bool single = text.starts_with("0f") || text.starts_with("0F");
  const bool is_float = single || text.starts_with("0d") || text.starts_with("0D");
  char* end = nullptr;
  const Word value = std::strtoull(text.data() + (is_float ? 2 : 0), &end, is_float ? 16 : 0);
  if (end + (*end == 'U') != text.data() + text.size() || (is_float && negative)) {
    fail("unknown form of number", text);
  }
  const Type written = single ? float32 : float64;
  if (is_float && type.is_float() && type != written) {
    return float_word(float_value(value, written), type);
  }
  return negative ? -value : value;
}

void Cursor::fail(std::string_view problem, std::string_view subject) const {
  std::string message = "line " + std::to_string(line());
  throw LoadError{message.append(": ").append(problem).append(" '").append(subject).append("'")};
}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  std::uint32_t line = 1;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("//")) {
      length = text.find('\n');
    } else if (std::isspace(static_cast<unsigned char>(text[0]))) {
      line += text[0] == '\n';
    } else {
      if (is_word_character(text[0])) {
        // A modifier may hold "::", whereas one colon ends a label.
        while (length < text.size()) {
          const bool colons = text.substr(length).starts_with("::");
          if (!colons && !is_word_character(text[length])) break;
          length += colons ? 2 : 1;
        }
      }
      tokens.push_back({text.substr(0, length), line});
    }
    text.remove_prefix(length < text.size() ? length : text.size());
  }
  tokens.push_back({{}, line});
  return tokens;
}

std::optional<Type> type_named(std::string_view name) {
  if (name == "pred") return Type{Type::predicate, 1};
  if (name == "bf16") return Type{Type::brain, 16};
  // The letters are in the order of `Type::Kind`.
  const std::size_t kind = std::string_view("busf").find(name.empty() ? ' ' : name[0]);
  if (kind == std::string_view::npos) return std::nullopt;
  name.remove_prefix(1);
  const int bits = name == "8" ? 8 : name == "16" ? 16 : name == "32" ? 32 : name == "64" ? 64 : 0;
  if (bits == 0) return std::nullopt;
  return Type{static_cast<Type::Kind>(kind), static_cast<std::uint8_t>(bits)};
}

Declaration read_declaration(Cursor& cursor) {
  Declaration declaration;
  declaration.space = cursor.next();
  if (cursor.accept(".align")) declaration.alignment = cursor.number();
  const std::optional<Type> type = type_named(cursor.peek().substr(!cursor.peek().empty()));
  if (!type || type->bits < 8) cursor.fail("unknown type", cursor.peek());
  cursor.next();
  if (cursor.accept(".ptr")) {
    cursor.accept(".global");
    if (cursor.accept(".align")) cursor.number();
  }
  const Word element_size = type->bits / 8;
  if (declaration.alignment == 0) declaration.alignment = element_size;
  declaration.name = cursor.next();
  declaration.size = element_size;
  if (cursor.accept("[")) {
    declaration.size *= cursor.peek() == "]" ? 0 : cursor.number();
    cursor.expect("]");
  }
  if (cursor.accept("=")) {
    const bool is_list = cursor.accept("{");
    do {
      const Word value = cursor.number(*type);
      for (Word i = 0; i < element_size; ++i) declaration.initial.push_back(value >> 8 * i);
    } while (is_list && cursor.accept(","));
    if (is_list) cursor.expect("}");
    if (declaration.initial.size() > declaration.size) {
      cursor.fail("too many values for", declaration.name);
    }
  }
  return declaration;
}

Outline read_outline(const std::vector<Token>& tokens) {
  Outline outline;
  Cursor cursor(tokens.data());
  cursor.expect(".version");
  if (cursor.peek() > "9.0") cursor.fail("unknown version", cursor.peek());
  if (cursor.next() >= "8.1") outline.most_parameter_bytes = 32764;
  cursor.expect(".target");
  if (cursor.peek().size() != 5 || cursor.peek() > "sm_90") {
    cursor.fail("this device cannot run", cursor.peek());
  }
  cursor.next();
  cursor.expect(".address_size");
  cursor.expect("64");
  while (!cursor.peek().empty()) {
    if (cursor.accept(".visible") || cursor.accept(".extern") || cursor.accept(".weak")) continue;
    const std::string_view directive = cursor.peek();
    if (directive == ".entry" || directive == ".func") {
      read_function(cursor, outline);
    } else if (directive == ".global" || directive == ".const" || directive == ".shared") {
      outline.variables.push_back(read_declaration(cursor));
      cursor.expect(";");
    } else {
      cursor.fail("unknown directive", directive);
    }
  }
  return outline;
}

}  // namespace stand_in
