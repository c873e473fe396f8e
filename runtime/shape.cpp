#include <jit/shape.h>

#include <ostream>
#include <vector>

#include <fmt/ranges.h>
#include <jit/error.h>

namespace jit {

void dim::throw_symbolic() const {
  throw trace_error(fmt::format(
      "the size {} is known only at run time, so it cannot be an integer here; x.dim(axis) and "
      "jit::element_count(x) serve in shapes, slices and arithmetic",
      symbol_->text));
}

std::string to_string(const dim& size) {
  return size.is_symbolic() ? size.symbol()->text : std::to_string(std::int64_t{size});
}

std::ostream& operator<<(std::ostream& out, const dim& size) { return out << to_string(size); }

dim shape::dim(std::size_t axis) const {
  return symbols_ && symbols_->contains(axis) ? symbols_->at(axis) : jit::dim(sizes_[axis]);
}

void shape::push_back(const jit::dim& size) {
  if (size.is_symbolic()) {
    symbols more = symbols_ ? *symbols_ : symbols();
    more.emplace(sizes_.size(), size);
    symbols_ = std::make_shared<symbols>(std::move(more));
  }
  sizes_.push_back(size.is_symbolic() ? 0 : std::int64_t{size});
}

void shape::pop_back() {
  shape shorter;
  for (std::size_t axis = 0; axis + 1 < size(); ++axis) shorter.push_back(dim(axis));
  *this = std::move(shorter);
}

void shape::require_constant(std::size_t first, std::size_t end) const {
  for (; first < end; ++first) static_cast<void>(std::int64_t{dim(first)});
}

bool shape::is_same_as(const shape& other) const {
  if (size() != other.size()) return false;
  bool is_open = false;
  for (std::size_t axis = 0; axis < size(); ++axis) {
    if (to_string(dim(axis)) == to_string(other.dim(axis))) continue;
    if (!dim(axis).is_symbolic() && !other.dim(axis).is_symbolic()) return false;
    is_open = true;
  }
  if (!is_open) return true;
  throw trace_error(fmt::format(
      "whether shapes {} and {} are equal is known only at run time; give sizes that must be equal "
      "one name in the signature",
      *this, other));
}

std::string to_string(const shape& sizes) {
  std::vector<std::string> texts;
  while (texts.size() < sizes.size()) texts.push_back(to_string(sizes.dim(texts.size())));
  return fmt::format("({}{})", fmt::join(texts, ", "), sizes.size() == 1 ? "," : "");
}

std::ostream& operator<<(std::ostream& out, const shape& sizes) { return out << to_string(sizes); }

}  // namespace jit
