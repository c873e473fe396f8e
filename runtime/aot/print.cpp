// `debug::print`, without fmt: arrays are nested brackets on one line.
#include <alloca.h>

#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include <jit/dtype.h>

#include "runtime/aot/call.h"

namespace jit::glue {
namespace {

// As in NumPy, an array of more elements shows only the ends of each long axis.
constexpr std::int64_t most_elements = 1000;
constexpr std::int64_t edge = 3;

template <class T>
T load(const char* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

double from_float16(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double size = std::ldexp(exponent == 0 ? 2 * fraction : fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -size : size;
}

void print_element(dtype type, const char* conversion, const char* element) {
  const auto show = [&](auto number) { std::printf(conversion, number); };
  const auto show_integer = [&](long long number) { show(number); };
  switch (type) {
    case bool_: return show(*element != 0 ? "True" : "False");
    case int8: return show_integer(load<std::int8_t>(element));
    case int16: return show_integer(load<std::int16_t>(element));
    case int32: return show_integer(load<std::int32_t>(element));
    case uint8: return show_integer(load<std::uint8_t>(element));
    case uint16: return show_integer(load<std::uint16_t>(element));
    case uint32: return show_integer(load<std::uint32_t>(element));
    case int64:
    case uint64: return show_integer(load<std::int64_t>(element));
    case float16: return show(from_float16(load<std::uint16_t>(element)));
    case bfloat16: return show(std::bit_cast<float>(load<std::uint16_t>(element) << 16));
    case float32: return show(load<float>(element));
    case float64: return show(load<double>(element));
    case complex64:
    case complex128:
      print_element(real_dtype(type), conversion, element);
      print_element(real_dtype(type), "%+gj", element + (itemsize(type) / 2));
  }
}

void print_axes(const Gap& gap, List<std::int64_t> shape, const char* elements, std::int64_t bytes,
                bool elides) {
  if (shape.count == 0) {
    print_element(static_cast<dtype>(gap.type), gap.conversion, elements);
    return;
  }
  const std::int64_t size = shape[0];
  std::putchar('[');
  for (std::int64_t i = 0; i < size; ++i) {
    if (i > 0) std::putchar(' ');
    if (elides && i == edge && size > 2 * edge) {
      std::fputs("... ", stdout);
      i = size - edge;
    }
    print_axes(gap, {shape.first + 1, shape.count - 1}, elements + (i * (bytes / size)),
               bytes / size, elides);
  }
  std::putchar(']');
}

void print_array(Call& call, const Gap& gap, const void* elements, const void* const*& sizes) {
  auto* shape = static_cast<std::int64_t*>(alloca(gap.shape.count * sizeof(std::int64_t)));
  std::int64_t count = 1;
  for (std::int64_t axis = 0; axis < gap.shape.count; ++axis) {
    shape[axis] = gap.shape[axis];
    if (shape[axis] < 0) call.fetch(&shape[axis], *sizes++, sizeof(std::int64_t));
    count *= shape[axis];
  }
  if (call.has_failed()) return;
  const std::int64_t bytes = count * itemsize(static_cast<dtype>(gap.type));
  void* fetched = nullptr;
  if (call.function.ptx != nullptr && bytes != 0) {
    fetched = std::malloc(bytes);
    if (fetched == nullptr) call.fail(ARRAYJIT_OUT_OF_MEMORY, "%s", "no memory to print an array");
    call.fetch(fetched, elements, bytes);
    elements = fetched;
  }
  if (!call.has_failed())
    print_axes(gap, {shape, gap.shape.count}, static_cast<const char*>(elements), bytes,
               count > most_elements);
  std::free(fetched);
}

}  // namespace

extern "C" void arrayjit_print(Call& call, const Effect& effect, const void* const* operands) {
  const void* const* sizes = operands + effect.line.count - 1;
  flockfile(stdout);
  for (const Gap& gap : effect.line) {
    std::fputs(gap.text, stdout);
    if (gap.conversion != nullptr) print_array(call, gap, *operands++, sizes);
  }
  std::putchar('\n');
  std::fflush(stdout);
  funlockfile(stdout);
}

}  // namespace jit::glue
