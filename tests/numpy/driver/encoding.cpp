#include "encoding.h"

#include <cstring>
#include <span>
#include <valarray>

namespace driver {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// Calls `f` with a value of the dtype's element type.
template <class F>
void with_element_of(jit::dtype type, const F& f) {
  const auto among = [&]<class... T>(std::tuple<T...>) {
    ((jit::dtype_of<T> == type ? f(T()) : void()), ...);
  };
  among(std::tuple<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                   std::uint16_t, std::uint32_t, std::uint64_t, jit::float16_t, float, double,
                   std::complex<float>, std::complex<double>>());
}

double decode_float(const Json& text) {
  return std::strtod(text.get<std::string>().c_str(), nullptr);
}

jit::slice::bound decode_bound(const Json& bound) {
  return bound.is_null() ? jit::slice::bound() : bound.get<std::int64_t>();
}

}  // namespace

Json encode_array(const jit::array& anywhere) {
  const jit::array x = anywhere.to(jit::cpu());
  Bytes bytes(x.size() * jit::itemsize(x.dtype()));
  with_element_of(x.dtype(), [&]<class T>(T) {
    std::ranges::copy(std::as_bytes(x.span<T>()), reinterpret_cast<std::byte*>(bytes.data()));
  });
  const jit::shape sizes = x.shape();
  return {{"dtype", jit::name_of(x.dtype())},
          {"shape", std::vector(sizes.begin(), sizes.end())},
          {"bytes", bytes}};
}

jit::array decode_array(const Json& encoded) {
  const auto bytes = encoded["bytes"].get<Bytes>();
  jit::array flat;
  with_element_of(dtype_named(encoded["dtype"].get<std::string>()), [&]<class T>(T) {
    std::valarray<T> elements(bytes.size() / sizeof(T));  // a vector would pack bools
    std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(std::begin(elements)));
    flat = jit::asarray(std::span<const T>(std::begin(elements), elements.size()));
  });
  return flat.reshape(encoded["shape"].get<std::vector<std::int64_t>>());
}

Argument decode_argument(const Json& encoded, std::vector<jit::array>& inputs) {
  if (encoded.is_null()) return {};
  if (encoded.is_boolean()) return encoded.get<bool>();
  if (encoded.is_number_integer()) return encoded.get<std::int64_t>();
  if (encoded.is_string()) return encoded.get<std::string>();
  if (encoded.is_array()) {
    Arguments list;
    for (const Json& entry : encoded) list.push_back(decode_argument(entry, inputs));
    return list;
  }
  if (encoded.contains("input")) return &inputs.at(encoded["input"].get<std::size_t>());
  if (encoded.contains("slice")) {
    const Json& parts = encoded["slice"];
    return jit::slice(decode_bound(parts[0]), decode_bound(parts[1]), parts[2].get<std::int64_t>());
  }
  const double real = decode_float(encoded.at("real"));
  if (encoded.contains("imag")) return std::complex(real, decode_float(encoded["imag"]));
  return real;
}

}  // namespace driver
