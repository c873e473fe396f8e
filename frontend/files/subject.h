#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "runtime/diagnostics.h"

namespace jit::frontend {

/// Text from a file or a user, fit for a message: in quotes, escaped, and cut if it is long.
std::string excerpt(std::string_view text);

/// What an error is about: a file, or one array in it, and the user's call.
class Subject {
 public:
  Subject(const runtime::Site& site, const std::filesystem::path& path);

  /// The array of this name in the file.
  [[nodiscard]] Subject member(std::string_view name) const;

  template <class Error = io_error, class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> cause, Arguments&&... values) const {
    site_.fail<Error>("{}: {}", name_, fmt::format(cause, std::forward<Arguments>(values)...));
  }

  /// Reports that the system refused to do `action`, for the reason in `errno`.
  [[noreturn]] void fail_to(std::string_view action) const;

 private:
  runtime::Site site_;
  std::string name_;
};

}  // namespace jit::frontend
