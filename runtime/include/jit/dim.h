#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>

#include <fmt/format.h>

namespace jit {

namespace detail {

/// What the front end knows of a size that has no value while a function is traced.
struct symbolic_size {
  std::string text;
};

}  // namespace detail

/// The size of an axis: an integer, or an expression in sizes that are known only at run time.
/// `<jit/sizes.h>` has its arithmetic.
class dim {
 public:
  template <std::integral T>
  dim(T size) : value_(static_cast<std::int64_t>(size)) {}
  explicit dim(std::shared_ptr<const detail::symbolic_size> symbol) : symbol_(std::move(symbol)) {}

  [[nodiscard]] bool is_symbolic() const { return symbol_ != nullptr; }
  [[nodiscard]] const detail::symbolic_size* symbol() const { return symbol_.get(); }

  /// Throws `trace_error` if it is symbolic.
  operator std::int64_t() const {
    if (symbol_) throw_symbolic();
    return value_;
  }

 private:
  [[noreturn]] void throw_symbolic() const;

  std::int64_t value_ = 0;
  std::shared_ptr<const detail::symbolic_size> symbol_;
};

std::string to_string(const dim& size);
std::ostream& operator<<(std::ostream& out, const dim& size);

}  // namespace jit

template <>
struct fmt::formatter<jit::dim> : formatter<std::string_view> {
  auto format(const jit::dim& size, format_context& context) const {
    return formatter<std::string_view>::format(jit::to_string(size), context);
  }
};
