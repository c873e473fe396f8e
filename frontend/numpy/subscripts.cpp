#include "frontend/numpy/subscripts.h"

#include <algorithm>
#include <array>
#include <optional>

namespace jit::frontend {
namespace {

using ir::Axes;

constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
static_assert(letters.size() == letter_count);

/// What is written for one array.
struct Term {
  Axes named;
  std::optional<std::size_t> ellipsis;  ///< how many labels stand before it

  /// The ellipses of all terms align at their last axes, as broadcasting does.
  [[nodiscard]] Axes expanded(int unnamed) const {
    const std::size_t before = ellipsis.value_or(0);
    return ir::join(ir::join(ir::drop_back(named, named.size() - before),
                             ir::axis_range(label_count - unnamed, label_count)),
                    ir::drop_front(named, before));
  }
};

class Parser {
 public:
  Parser(std::string_view text, const Site& site) : text_(text), rest_(text), site_(site) {}

  Subscripts parse(std::span<const int> ranks) {
    std::vector<Term> terms{term()};
    while (accept(",")) terms.push_back(term());
    const std::optional<Term> result = accept("->") ? std::optional(term()) : std::nullopt;
    if (!rest_.empty()) fail_at_next();
    if (terms.size() != ranks.size()) {
      fail(fmt::format("they describe {} operands, but there are {}; separate them with commas",
                       terms.size(), ranks.size()));
    }
    Subscripts subscripts;
    for (std::size_t i = 0; i < terms.size(); ++i)
      subscripts.operands.push_back(operand(terms[i], i, ranks[i]));
    subscripts.result = (result ? checked_result(*result) : implied_result()).expanded(unnamed_);
    return subscripts;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    constexpr std::size_t longest = 80;
    site_.fail<shape_error>("cannot use the subscripts {:?}{}: {}", text_.substr(0, longest),
                            text_.size() > longest ? " (cut short)" : "", cause);
  }

  [[noreturn]] void fail_at_next() const {
    const auto cause = [&]() -> std::string_view {
      switch (rest_[0]) {
        case '.': return "an ellipsis is three dots";
        case ',': return "there is only one result";
        case '-':
        case '>': return "one \"->\" leads to the result";
        default: return "a label is a letter from a to z or A to Z";
      }
    };
    fail(fmt::format("{:?} at position {} is out of place; {}", rest_.substr(0, 1),
                     text_.size() - rest_.size(), cause()));
  }

  bool accept(std::string_view token) {
    const bool is_next = rest_.starts_with(token);
    if (is_next) rest_.remove_prefix(token.size());
    return is_next;
  }

  Term term() {
    Term read;
    while (!rest_.empty()) {
      if (const std::size_t label = letters.find(rest_[0]); label != std::string_view::npos) {
        if (read.named.size() == max_rank)
          fail(fmt::format("no array has more than {} axes to label", max_rank));
        read.named.push_back(static_cast<int>(label));
        rest_.remove_prefix(1);
      } else if (accept("...")) {
        if (read.ellipsis) fail("an array can have only one ellipsis");
        read.ellipsis = read.named.size();
      } else if (!accept(" ")) {
        break;
      }
    }
    return read;
  }

  Axes operand(const Term& written, std::size_t position, int rank) {
    const int unnamed = rank - static_cast<int>(written.named.size());
    if (unnamed < 0 || (unnamed > 0 && !written.ellipsis)) {
      fail(fmt::format("operand {} has {} axes but {} labels; label each axis, or use \"...\"",
                       position, rank, written.named.size()));
    }
    unnamed_ = std::max(unnamed_, unnamed);
    for (const int label : written.named) ++mentions_[label];
    return written.expanded(unnamed);
  }

  [[nodiscard]] Term implied_result() const {
    Term result{{}, 0};
    for (int label = 0; label < letter_count; ++label) {
      if (mentions_[label] == 1) result.named.push_back(label);
    }
    return result;
  }

  [[nodiscard]] Term checked_result(const Term& result) const {
    for (const int label : result.named) {
      if (mentions_[label] == 0)
        fail(fmt::format("{} is in the result but in no operand", describe_label(label)));
      if (std::ranges::count(result.named, label) > 1)
        fail(fmt::format("{} is in the result twice; name it once", describe_label(label)));
    }
    if (unnamed_ > 0 && !result.ellipsis)
      fail("the result has no place for the axes of the ellipsis; add \"...\" to it");
    return result;
  }

  std::string_view text_;
  std::string_view rest_;
  const Site& site_;
  std::array<int, letter_count> mentions_{};
  int unnamed_ = 0;  ///< the most axes that an ellipsis stands for
};

}  // namespace

Subscripts parse_subscripts(std::string_view text, std::span<const int> ranks, const Site& site) {
  return Parser(text, site).parse(ranks);
}

std::string describe_label(int label) {
  return label < letter_count ? fmt::format("label '{}'", letters[label])
                              : "an axis of the ellipsis";
}

}  // namespace jit::frontend
