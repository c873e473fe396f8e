#include <jit/shape.h>

#include <ostream>

#include <fmt/ranges.h>

namespace jit {

std::string to_string(const shape& sizes) {
  return fmt::format("({}{})", fmt::join(sizes, ", "), sizes.size() == 1 ? "," : "");
}

std::ostream& operator<<(std::ostream& out, const shape& sizes) { return out << to_string(sizes); }

}  // namespace jit
