// The characters of a graph's text, for the parsers. Spaces, line ends and comments only separate.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/ascii.h"
#include "runtime/diagnostics.h"

namespace jit::ir {

/// What a name may hold besides letters, digits and underscores.
inline constexpr std::string_view in_value_names = ".";
inline constexpr std::string_view in_file_names = "./+-";

class Scanner {
 public:
  /// An offset into the text.
  using Position = std::size_t;

  Scanner(std::string_view text, std::string_view file);

  /// Where the next token starts.
  [[nodiscard]] Position position() const { return next_; }
  void seek(Position position);
  [[nodiscard]] bool at_end() const { return next_ == text_.size(); }
  /// The next token's first character, or 0 at the end.
  [[nodiscard]] char peek() const { return at_end() ? '\0' : text_[next_]; }

  /// A token that ends in a letter matches only a whole word.
  [[nodiscard]] bool sees(std::string_view token) const;
  bool accept(std::string_view token);
  void expect(std::string_view token);

  /// One or more letters, digits, underscores and characters of `also`. An error calls them `what`.
  std::string_view word(std::string_view what, std::string_view also = {});
  /// A whole number in [0, most].
  std::int64_t integer(std::string_view what, std::int64_t most);
  /// The bytes that a quoted string stands for.
  std::string string();

  /// Calls `item` for each entry of a list with commas, and takes the token that closes it.
  template <class Item>
  void list_until(std::string_view closer, const Item& item) {
    while (!accept(closer)) {
      item();
      if (!accept(",") && !sees(closer)) fail_expecting(fmt::format("',' or '{}'", closer));
    }
  }

  /// Its `file` is null.
  [[nodiscard]] runtime::Location line_and_column(Position position) const;

  /// Throws an `io_error` that shows the line, and a caret under `position`.
  template <class... Arguments>
  [[noreturn]] void fail(Position position, fmt::format_string<Arguments...> problem,
                         Arguments&&... values) const {
    throw io_error(shown_at(position, fmt::format(problem, std::forward<Arguments>(values)...)));
  }

  struct Excess : limit_error {
    using limit_error::limit_error;
  };

  /// The same for a text that is past a limit.
  template <class... Arguments>
  [[noreturn]] void exceed(Position position, fmt::format_string<Arguments...> problem,
                           Arguments&&... values) const {
    throw Excess(shown_at(position, fmt::format(problem, std::forward<Arguments>(values)...)));
  }
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  [[nodiscard]] std::string shown_at(Position position, const std::string& problem) const;
  char escape(Position& backslash) const;

  std::string_view text_;
  std::string_view file_;
  std::vector<Position> line_starts_{0};
  Position last_end_ = 0;  ///< of the token before the next
  Position next_ = 0;
};

/// Whether `Scanner::word` would take all of `text`.
bool is_word(std::string_view text, std::string_view also = {});

/// The string that `Scanner::string` reads as `bytes`.
std::string quoted_text(std::string_view bytes);

/// The start of a text that may be too long for a message, in single quotes.
std::string excerpt(std::string_view text);

}  // namespace jit::ir
