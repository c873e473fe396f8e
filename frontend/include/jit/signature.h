#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <jit/arguments.h>
#include <jit/dtype.h>

namespace jit {

/// The dtype and shape of an argument. A size is a number, or a name that stands for any number:
/// `spec(float32, {"n", 32})`. Sizes of one name are equal.
struct spec {
  struct size : std::variant<std::int64_t, std::string> {
    template <std::integral T>
    size(T number) : variant(static_cast<std::int64_t>(number)) {}
    template <std::convertible_to<std::string_view> Name>
    size(const Name& name) : variant(std::string(std::string_view(name))) {}
  };

  spec(dtype element, std::initializer_list<size> axes) : type(element), sizes(axes) {}
  template <std::ranges::common_range Range>
  spec(dtype element, const Range& axes)
      : type(element), sizes(std::ranges::begin(axes), std::ranges::end(axes)) {}

  dtype type;
  std::vector<size> sizes;
};

/// What a function takes. Each `spec` is for the next array among the arguments, those in trees
/// included. A `none` leaves the whole of the next argument to be specialised on as usual.
struct signature {
  signature(std::initializer_list<std::optional<spec>> list) : specs(list) {}
  explicit signature(const std::vector<spec>& list) : specs(list.begin(), list.end()) {}

  std::vector<std::optional<spec>> specs;
};

}  // namespace jit
