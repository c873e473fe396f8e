#pragma once

#include <cstdint>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <jit/detail/here.h>
#include <jit/error.h>

namespace jit::runtime {

using Location = detail::here;

/// One call that the user wrote: what an error message is about.
struct Site {
  std::string_view op;
  Location location;

  /// "op: problem (at file:line)"
  [[nodiscard]] std::string message(std::string_view problem) const;

  template <class Error, class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> problem, Arguments&&... values) const {
    throw Error(message(fmt::format(problem, std::forward<Arguments>(values)...)));
  }
};

/// What a run-time check reports. Each `{}` in `problem` takes one of the check's details.
struct Failure {
  enum class Kind : std::uint8_t { index, dtype, shape, nan, linalg, limit };

  Kind kind = Kind::index;
  std::string op;
  std::string problem;

  bool operator==(const Failure&) const = default;
};

/// A run-time check, and the line that it guards, if that is known.
struct Check {
  Failure failure;
  Location location;

  /// The same, reported at `caller` if it has no location of its own.
  [[nodiscard]] Check made_for(const Site& caller) const;
  [[noreturn]] void fail(std::span<const std::int64_t> details) const;
  bool operator==(const Check&) const = default;
};

/// Throws `internal_error` unless one of arrayjit's own invariants holds.
void ensure(bool holds, std::string_view invariant,
            std::source_location where = std::source_location::current());

[[noreturn]] void unreachable(std::string_view what,
                              std::source_location where = std::source_location::current());

}  // namespace jit::runtime
