// These run no operation, so that writing a library compiles nothing else.
#include <numeric>
#include <random>

#include "tests/aot/functions.h"

namespace tests {
namespace {

template <class... Types, class Visitor>
void visit_among(jit::dtype type, const Visitor& visitor) {
  ((jit::dtype_of<Types> == type ? visitor(Types()) : void()), ...);
}

/// Calls `visitor` with an element of that dtype.
template <class Visitor>
void visit_element(jit::dtype type, const Visitor& visitor) {
  visit_among<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
              std::uint16_t, std::uint32_t, std::uint64_t, jit::float16_t, jit::bfloat16_t, float,
              double, std::complex<float>, std::complex<double>>(type, visitor);
}

template <class T>
T draw(std::mt19937_64& bits) {
  const auto number = [&] { return std::uniform_real_distribution(-2.0, 2.0)(bits); };
  if constexpr (std::same_as<T, bool>) {
    return number() > 0;
  } else if constexpr (std::integral<T>) {
    return static_cast<T>(bits());
  } else if constexpr (jit::is_complex(jit::dtype_of<T>)) {
    return static_cast<T>(std::complex<double>{number(), number()});
  } else {
    return static_cast<T>(number());
  }
}

}  // namespace

jit::array drawn(jit::dtype type, const std::vector<std::int64_t>& sizes, unsigned seed) {
  const auto count = std::reduce(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies());
  std::mt19937_64 bits(seed);
  jit::array flat;
  visit_element(type, [&]<class T>(T) {
    const auto storage = std::make_unique<T[]>(count);  // NOLINT(modernize-avoid-c-arrays)
    const std::span elements(storage.get(), count);
    for (T& element : elements) element = draw<T>(bits);
    flat = jit::asarray(elements);
  });
  return flat.reshape(jit::shape(sizes));
}

std::string bytes_of(const jit::array& x) {
  std::string bytes;
  visit_element(x.dtype(), [&]<class T>(T) {
    const std::span elements = x.span<T>();
    bytes.assign(reinterpret_cast<const char*>(elements.data()), elements.size_bytes());
  });
  return bytes;
}

}  // namespace tests
