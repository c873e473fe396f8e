#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <map>
#include <ranges>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <jit/detail/small_vector.h>
#include <jit/dim.h>

namespace jit {

/// The most axes that an array can have.
inline constexpr int max_rank = 32;

/// The sizes of an array's axes: `{3, 4}`, `5`, or any range of integers. In a traced function some
/// may be symbolic, and reading one of those as an integer is a `trace_error`.
class shape {
 public:
  using value_type = std::int64_t;

  shape() noexcept = default;
  shape(std::initializer_list<jit::dim> sizes) {
    for (const jit::dim& size : sizes) push_back(size);
  }
  shape(const jit::dim& size) { push_back(size); }
  template <std::integral T>
  shape(T size) : sizes_{static_cast<std::int64_t>(size)} {}
  template <std::ranges::common_range Range>
    requires std::integral<std::ranges::range_value_t<Range>>
  shape(const Range& sizes) : sizes_(std::ranges::begin(sizes), std::ranges::end(sizes)) {}

  [[nodiscard]] std::size_t size() const { return sizes_.size(); }
  [[nodiscard]] bool empty() const { return sizes_.empty(); }
  [[nodiscard]] bool is_symbolic() const { return symbols_ != nullptr; }
  /// One size, whether or not it is symbolic.
  [[nodiscard]] jit::dim dim(std::size_t axis) const;

  const std::int64_t& operator[](std::size_t axis) const {
    if (symbols_) require_constant(axis, axis + 1);
    return sizes_[axis];
  }
  std::int64_t& operator[](std::size_t axis) {
    return const_cast<std::int64_t&>(std::as_const(*this)[axis]);
  }
  [[nodiscard]] const std::int64_t& back() const { return (*this)[size() - 1]; }
  [[nodiscard]] std::int64_t& back() { return (*this)[size() - 1]; }
  [[nodiscard]] const std::int64_t* data() const {
    if (symbols_) require_constant(0, size());
    return sizes_.data();
  }
  [[nodiscard]] std::int64_t* data() {
    return const_cast<std::int64_t*>(std::as_const(*this).data());
  }
  [[nodiscard]] const std::int64_t* begin() const { return data(); }
  [[nodiscard]] std::int64_t* begin() { return data(); }
  [[nodiscard]] const std::int64_t* end() const { return sizes_.end(); }
  [[nodiscard]] std::int64_t* end() { return sizes_.end(); }

  void push_back(const jit::dim& size);
  template <std::integral T>
  void push_back(T size) {
    sizes_.push_back(static_cast<std::int64_t>(size));
  }
  void pop_back();

  /// Throws `trace_error` if the answer depends on the values of symbolic sizes.
  friend bool operator==(const shape& a, const shape& b) {
    return a.symbols_ || b.symbols_ ? a.is_same_as(b) : a.sizes_ == b.sizes_;
  }

 private:
  using symbols = std::map<std::size_t, jit::dim>;

  void require_constant(std::size_t first, std::size_t end) const;
  [[nodiscard]] bool is_same_as(const shape& other) const;

  detail::small_vector<std::int64_t, 5> sizes_;
  std::shared_ptr<const symbols> symbols_;  ///< by axis, where `sizes_` means nothing; or null
};

/// The shape as Python writes a tuple: "(3, 4)", "(3,)" or "()".
std::string to_string(const shape& sizes);
std::ostream& operator<<(std::ostream& out, const shape& sizes);

}  // namespace jit

template <>
struct fmt::formatter<jit::shape> : formatter<std::string_view> {
  auto format(const jit::shape& sizes, format_context& context) const {
    return formatter<std::string_view>::format(jit::to_string(sizes), context);
  }
};
