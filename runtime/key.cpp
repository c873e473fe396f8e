#include <jit/detail/key.h>

namespace jit::detail {

void key::add_text(std::string_view text) {
  add(text.size());
  for (std::size_t at = 0; at < text.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    text.copy(reinterpret_cast<char*>(&word), sizeof word, at);
    add(word);
  }
}

}  // namespace jit::detail
