#include "runtime/diagnostics.h"

#include <fmt/args.h>

std::string jit::detail::here::text() const {
  return file != nullptr ? fmt::format("{}:{}", file, line) : "an unknown place";
}

namespace jit::runtime {

std::string Site::message(std::string_view problem) const {
  if (!location) return fmt::format("{}: {}", op, problem);
  return fmt::format("{}: {} (at {})", op, problem, location.text());
}

Check Check::made_for(const Site& caller) const {
  if (location) return *this;
  return {{failure.kind, caller.op.empty() ? failure.op : std::string(caller.op), failure.problem},
          caller.location};
}

void Check::fail(std::span<const std::int64_t> details) const {
  fmt::dynamic_format_arg_store<fmt::format_context> values;
  for (const std::int64_t detail : details) values.push_back(detail);
  const std::string message =
      Site{failure.op, location}.message(fmt::vformat(failure.problem, values));
  if (failure.kind == Failure::Kind::index) throw index_error(message);
  if (failure.kind == Failure::Kind::shape) throw shape_error(message);
  if (failure.kind == Failure::Kind::nan) throw nan_error(message);
  if (failure.kind == Failure::Kind::linalg) throw linalg_error(message);
  if (failure.kind == Failure::Kind::limit) throw limit_error(message);
  throw dtype_error(message);
}

void ensure(bool holds, std::string_view invariant, std::source_location where) {
  if (!holds) unreachable(fmt::format("expected that {}", invariant), where);
}

void unreachable(std::string_view what, std::source_location where) {
  Site{"arrayjit", where}.fail<internal_error>("{}; please report this", what);
}

}  // namespace jit::runtime
