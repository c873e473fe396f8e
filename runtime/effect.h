// What running code asks of its caller, besides reporting a failed check.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include <jit/dtype.h>
#include <jit/shape.h>

namespace jit::runtime {

/// A line to print, with a gap for an array between each two of its texts.
struct Message {
  struct Gap {
    std::string specification;
    dtype type;
    shape sizes;  ///< -1 for a size that follows the arrays, as one more operand
    bool operator==(const Gap&) const = default;
  };

  std::vector<std::string> texts;
  std::vector<Gap> gaps;
  bool operator==(const Message&) const = default;
};

/// Says what a variable holds.
struct Assignment {
  std::int64_t variable;
  bool operator==(const Assignment&) const = default;
};

/// Hands over a result whose shape depends on data. The operands are its elements and its sizes.
struct Delivery {
  std::int64_t output;
  dtype type;
  int rank;
  bool operator==(const Delivery&) const = default;
};

using Effect = std::variant<Message, Assignment, Delivery>;

/// `message` with the sizes that `size_at` finds among its operands.
template <class SizeAt>
Message with_all_sizes(Message message, const SizeAt& size_at) {
  std::size_t operand = message.gaps.size();
  for (Message::Gap& gap : message.gaps) {
    for (std::int64_t& size : gap.sizes) size = size < 0 ? size_at(operand++) : size;
  }
  return message;
}

class EffectHandler {
 public:
  /// `operands` point to elements that last only until it returns.
  virtual void perform(const Effect& effect, const void* const* operands) = 0;

 protected:
  ~EffectHandler() = default;
};

}  // namespace jit::runtime
