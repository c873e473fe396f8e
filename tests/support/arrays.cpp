#include "tests/support/arrays.h"

#include <algorithm>

#include "frontend/array_access.h"
#include "runtime/visit_dtype.h"

namespace tests {

using jit::runtime::visit_dtype;

const void* address_of(const array& x) { return jit::frontend::Access::tensor_of(x).data(); }

Data data_of(const array& anywhere) {
  const array x = anywhere.to(jit::cpu());
  const void* first =
      visit_dtype(x.dtype(), [&]<class T>(T) -> const void* { return x.span<T>().data(); });
  return Data(jit::detail::tensor::copy_of(x.dtype(), x.shape(), first));
}

array array_of(const Data& data) {
  const jit::detail::tensor tensor = data.tensor();
  return visit_dtype(data.type, [&]<class T>(T) {
    return jit::asarray(std::span(static_cast<const T*>(tensor.data()), tensor.count()))
        .reshape(data.sizes);
  });
}

array make(dtype type, const Sizes& sizes, const Numbers& values) {
  return array_of(Data(type, sizes, values));
}

array make(dtype type, const Numbers& values) { return make(type, {std::ssize(values)}, values); }

array sample(dtype type, const Sizes& sizes, std::uint64_t seed, double low, double high) {
  return array_of(Random(seed).data(type, sizes, low, high));
}

Verdict same(const array& actual, const array& expected) { return near(actual, expected, 0); }

Verdict near(const array& actual, const array& expected, double tolerance) {
  return matches(data_of(actual), within(data_of(expected), tolerance));
}

Verdict holds(const array& actual, dtype type, const Sizes& sizes, const Numbers& values) {
  return matches(data_of(actual), Data(type, sizes, values));
}

Verdict always_gives(const Unary& f, const array& x, const array& expected, double tolerance) {
  return always_gives([&](const array& a, const array&) { return f(a); }, x, x, expected,
                      tolerance);
}

Verdict always_gives(const Binary& f, const array& x, const array& y, const array& expected,
                     double tolerance) {
  const std::vector<std::pair<std::string, array>> results = {
      {"eagerly", f(x, y)},
      {"compiled", jit::function(f)(x, y)},
      {"with a constant", jit::function([&](const array& a) { return f(a, y); })(x)},
      {"with constants only", jit::function([&] { return f(x, y); })()}};
  for (const auto& [way, result] : results) {
    if (const Verdict verdict = near(result, expected, tolerance); !verdict) {
      return {way + ", " + verdict.problem};
    }
  }
  return {};
}

Verdict mentions(const std::string& text, const Texts& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos) return {fmt::format("no '{}' in: {}", part, text)};
  }
  return {};
}

std::string place(std::source_location where) {
  return fmt::format("{}:{}", where.file_name(), where.line());
}

}  // namespace tests
