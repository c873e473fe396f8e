#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace gpt2 {

/// Byte-pair encoding, by a folder's `vocab.json` and `merges.txt`.
class Tokenizer {
 public:
  explicit Tokenizer(const std::filesystem::path& folder);

  /// The text must be UTF-8. It is all taken as text, even where it spells `<|endoftext|>`.
  [[nodiscard]] std::vector<std::int64_t> encode(const std::string& text) const;
  /// A token's bytes, which may be only a part of a character.
  [[nodiscard]] const std::string& decode(std::int64_t token) const;
  [[nodiscard]] std::int64_t end_of_text() const { return token_of("<|endoftext|>"); }

 private:
  [[nodiscard]] std::int64_t token_of(const std::string& bytes) const;
  [[nodiscard]] std::vector<std::string> pieces_of(std::string_view word) const;

  std::map<std::string, std::int64_t> tokens_;
  std::map<std::int64_t, std::string> bytes_;
  std::map<std::pair<std::string, std::string>, std::size_t> ranks_;
};

}  // namespace gpt2
