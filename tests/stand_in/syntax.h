// Reads PTX as far as the outline of a module: its variables, and its functions' signatures.
#pragma once

#include <optional>
#include <string_view>

#include "tests/stand_in/program.h"

namespace stand_in {

/// Thrown for PTX that is wrong, or that the stand-in does not know.
struct LoadError {
  std::string message;
};

struct Token {
  std::string_view text;  // empty for the last token only
  std::uint32_t line;
};

/// A position in a list of tokens.
class Cursor {
 public:
  explicit Cursor(const Token* token = nullptr) : token_(token) {}

  std::string_view peek() const { return token_->text; }
  std::uint32_t line() const { return token_->line; }
  std::string_view next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  bool at_number() const;
  /// An integer, or the bits of a floating-point literal as a `type`.
  Word number(Type type = word_type);
  [[noreturn]] void fail(std::string_view problem, std::string_view subject) const;

 private:
  const Token* token_;
};

struct Declaration {
  std::string_view space;
  std::string_view name;
  Word alignment = 0;
  Word size = 0;  // zero for an array of unknown size
  std::vector<unsigned char> initial;
  Word address = 0;  // of a global or constant variable, once its module has memory
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  Word most_threads = 1024;
  Word required_threads = 0;
  Cursor body;
};

struct Outline {
  Word most_parameter_bytes = 4096;
  std::vector<Declaration> variables;
  std::vector<Function> functions;
};

std::vector<Token> tokenize(std::string_view text);

/// The type that a name such as "u32" stands for.
std::optional<Type> type_named(std::string_view name);

/// Reads a variable or a parameter, from its state space up to its terminator.
Declaration read_declaration(Cursor& cursor);

/// The result refers to `tokens`.
Outline read_outline(const std::vector<Token>& tokens);

}  // namespace stand_in
