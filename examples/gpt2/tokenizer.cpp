#include "tokenizer.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <memory>

#include "files.h"

namespace gpt2 {
namespace {

/// Both files spell each byte as one printable character: itself, or else the next from U+0100 on.
std::string bytes_spelled_by(std::string_view spelling) {
  static const std::map<std::string, char, std::less<>> bytes = [] {
    std::map<std::string, char, std::less<>> all;
    for (int byte = 0, spare = 0x100; byte < 256; ++byte) {
      const bool is_printable = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
      const int point = is_printable ? byte : spare++;
      const std::string wide{static_cast<char>(0xc0 | (point >> 6)),
                             static_cast<char>(0x80 | (point & 0x3f))};
      all[point < 0x80 ? std::string(1, static_cast<char>(point)) : wide] = static_cast<char>(byte);
    }
    return all;
  }();
  std::string result;
  for (std::string_view rest = spelling; !rest.empty();) {
    const auto found = bytes.find(rest.substr(0, (rest.front() & 0x80) != 0 ? 2 : 1));
    if (found == bytes.end())
      throw std::runtime_error(fmt::format("{:?} spells no bytes", spelling));
    result += found->second;
    rest.remove_prefix(found->first.size());
  }
  return result;
}

/// The stretches of a text that are encoded apart from one another.
std::vector<std::string_view> words_of(const std::string& text) {
  constexpr std::string_view pattern =
      R"('(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";
  int error = 0;
  std::size_t where = 0;
  const std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> word(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                    PCRE2_UTF | PCRE2_UCP, &error, &where, nullptr),
      pcre2_code_free);
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  std::vector<std::string_view> words;
  for (std::size_t start = 0; start < text.size(); start += words.back().size()) {
    error = pcre2_match(word.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), start,
                        start == 0 ? 0 : PCRE2_NO_UTF_CHECK, match.get(), nullptr);
    if (error < 0) {
      std::array<PCRE2_UCHAR, 200> message{};
      pcre2_get_error_message(error, message.data(), message.size());
      throw std::runtime_error(
          fmt::format("cannot read the text: {}", reinterpret_cast<const char*>(message.data())));
    }
    words.emplace_back(text.data() + start, pcre2_get_ovector_pointer(match.get())[1] - start);
  }
  return words;
}

}  // namespace

Tokenizer::Tokenizer(const std::filesystem::path& folder) {
  read_file(folder / "vocab.json", [&](std::istream& file) {
    const auto spellings = nlohmann::json::parse(file).get<std::map<std::string, std::int64_t>>();
    for (const auto& [spelling, token] : spellings)
      tokens_[bytes_[token] = bytes_spelled_by(spelling)] = token;
  });
  read_file(folder / "merges.txt", [&](std::istream& file) {
    std::string left;
    std::string right;
    if (!std::getline(file, left) || left.find("#version") == std::string::npos)
      throw std::runtime_error("it does not start with a #version line");
    while (file >> left) {
      if (!(file >> right)) throw std::runtime_error("it ends in half a pair");
      ranks_.emplace(std::pair(bytes_spelled_by(left), bytes_spelled_by(right)), ranks_.size());
    }
  });
}

std::int64_t Tokenizer::token_of(const std::string& bytes) const {
  const auto found = tokens_.find(bytes);
  if (found == tokens_.end())
    throw std::runtime_error(fmt::format("vocab.json has no token for {:?}", bytes));
  return found->second;
}

/// Joins the neighbours whose pair has the lowest rank, and the leftmost of those, while any has
/// one.
std::vector<std::string> Tokenizer::pieces_of(std::string_view word) const {
  std::vector<std::string> pieces;
  for (const char byte : word) pieces.emplace_back(1, byte);
  const auto rank_at = [&](std::size_t i) {
    const auto found =
        i + 1 < pieces.size() ? ranks_.find({pieces[i], pieces[i + 1]}) : ranks_.end();
    return found != ranks_.end() ? found->second : SIZE_MAX;
  };
  std::vector<std::size_t> ranks(pieces.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i] = rank_at(i);
  for (auto best = std::ranges::min_element(ranks); *best != SIZE_MAX;
       best = std::ranges::min_element(ranks)) {
    const std::ptrdiff_t i = best - ranks.begin();
    pieces[i] += pieces[i + 1];
    pieces.erase(pieces.begin() + i + 1);
    ranks.erase(best + 1);
    ranks[i] = rank_at(i);
    if (i > 0) ranks[i - 1] = rank_at(i - 1);
  }
  return pieces;
}

std::vector<std::int64_t> Tokenizer::encode(const std::string& text) const {
  std::vector<std::int64_t> tokens;
  for (const std::string_view word : words_of(text)) {
    for (const std::string& piece : pieces_of(word)) tokens.push_back(token_of(piece));
  }
  return tokens;
}

const std::string& Tokenizer::decode(std::int64_t token) const {
  const auto found = bytes_.find(token);
  if (found == bytes_.end())
    throw std::runtime_error(fmt::format("vocab.json has no token {}", token));
  return found->second;
}

}  // namespace gpt2
