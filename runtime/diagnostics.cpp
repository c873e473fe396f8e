#include "runtime/diagnostics.h"

namespace jit::runtime {

std::string Location::text() const {
  return file != nullptr ? fmt::format("{}:{}", file, line) : "an unknown place";
}

std::string Site::message(std::string_view problem) const {
  if (!location) return fmt::format("{}: {}", op, problem);
  return fmt::format("{}: {} (at {})", op, problem, location.text());
}

void ensure(bool holds, std::string_view invariant, std::source_location where) {
  if (!holds) unreachable(fmt::format("expected that {}", invariant), where);
}

void unreachable(std::string_view what, std::source_location where) {
  Site{"arrayjit", where}.fail<internal_error>("{}; please report this", what);
}

}  // namespace jit::runtime
