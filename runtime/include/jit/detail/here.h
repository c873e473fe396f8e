#pragma once

#include <cstdint>
#include <source_location>
#include <string>

namespace jit::detail {

/// A line of the user's program. Unlike a `std::source_location` it can be made at run time, for a
/// program in another language. `file` lasts as long as the process, and is null if it is unknown.
struct here {
  const char* file = nullptr;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  here() = default;
  constexpr here(const std::source_location& where)
      : file(where.line() == 0 ? nullptr : where.file_name()),
        line(where.line()),
        column(where.column()) {}

  /// As a default argument, the line of the call.
  static constexpr here current(std::source_location where = std::source_location::current()) {
    return where;
  }

  explicit operator bool() const { return file != nullptr; }
  [[nodiscard]] std::string text() const;
  bool operator==(const here&) const = default;
};

}  // namespace jit::detail
