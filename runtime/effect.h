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
    shape sizes;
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

using Effect = std::variant<Message, Assignment>;

class EffectHandler {
 public:
  /// `operands` point to elements that last only until it returns.
  virtual void perform(const Effect& effect, const void* const* operands) = 0;

 protected:
  ~EffectHandler() = default;
};

}  // namespace jit::runtime
