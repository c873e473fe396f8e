#include <jit/detail/scalar.h>

#include <bit>
#include <cmath>
#include <limits>

#include "runtime/visit_dtype.h"

namespace jit::detail {
namespace {

static_assert(std::endian::native == std::endian::little,
              "a scalar keeps narrow values in the first bytes of its word");

template <class To, class From>
To convert(From value) {
  if constexpr (std::floating_point<From> && std::integral<To> && !std::same_as<To, bool>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

}  // namespace

void convert_elements(dtype from, const void* source, dtype to, void* target, std::int64_t count) {
  runtime::visit_dtype(from, [&]<class From>(From value) {
    runtime::visit_dtype(to, [&]<class To>(To) {
      for (std::int64_t i = 0; i < count; ++i) {
        std::memcpy(&value, static_cast<const From*>(source) + i, sizeof value);
        const To converted = convert<To>(value);
        std::memcpy(static_cast<To*>(target) + i, &converted, sizeof converted);
      }
    });
  });
}

scalar scalar::load(dtype type, const void* address) {
  scalar result;
  result.type_ = type;
  std::memcpy(&result.bits_, address, itemsize(type));
  return result;
}

scalar scalar::lowest(dtype type) {
  return type == bool_ ? scalar(false) : scalar(-std::numeric_limits<double>::infinity()).to(type);
}

scalar scalar::highest(dtype type) {
  return scalar(std::numeric_limits<double>::infinity()).to(type);
}

scalar scalar::to(dtype type) const {
  scalar result;
  result.type_ = type;
  convert_elements(type_, &bits_, type, &result.bits_, 1);
  return result;
}

std::string scalar::text() const {
  return runtime::visit_dtype(type_, [&]<class T>(T) { return fmt::format("{}", as<T>()); });
}

}  // namespace jit::detail
