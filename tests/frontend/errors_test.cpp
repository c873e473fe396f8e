// Misuse: the error's type, what its message says, and the line that it blames.
#include <thread>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::dtype_error;
using jit::index_error;
using jit::limit_error;
using jit::shape_error;
using jit::trace_error;
namespace random = jit::random;

/// Like `throws_here`, both eagerly and while `misuse` is traced.
template <class Error>
Verdict refuses(const array& x, const std::function<array(const array&)>& misuse,
                const Texts& parts, std::source_location where = std::source_location::current()) {
  const Verdict eager = throws_here<Error>([&] { misuse(x); }, parts, where);
  return eager ? throws_here<Error>([&] { jit::function{misuse}(x); }, parts, where) : eager;
}

array matrix() { return jit::ones({2, 3}, float32); }

array identity(const array& x) { return x; }

TEST_CASE("shapes that do not fit", "[errors]") {
  const auto is_refused = [](const auto& misuse, const Texts& parts,
                             std::source_location where = std::source_location::current()) {
    return refuses<shape_error>(matrix(), misuse, parts, where);
  };
  using X = const array&;
  CHECK(is_refused([](X x) { return x + x.T(); }, {"add", "(2, 3)", "(3, 2)", "broadcast"}));
  CHECK(is_refused([](X x) { return jit::where(x.T(), x, 0); }, {"where", "(3, 2)", "(2, 3)"}));
  CHECK(is_refused([](X x) { return jit::matmul(x, x); }, {"matmul", "3 columns", "2 rows"}));
  CHECK(is_refused([](X x) { return jit::matmul(2, x); }, {"matmul", "use *"}));
  CHECK(is_refused([](X x) { return jit::matmul(x.reshape(2, 3, 1), x.reshape(3, 1, 2)); },
                   {"matmul", "broadcast"}));
  CHECK(is_refused([](X x) { return x.reshape(4, -1); }, {"reshape", "(2, 3)", "(4, -1)"}));
  CHECK(is_refused([](X x) { return x.reshape({-1, -1}); }, {"reshape", "more than one -1"}));
  CHECK(is_refused([](X x) { return jit::broadcast_to(x, {3}); },
                   {"broadcast_to", "(2, 3)", "(3,)"}));
  CHECK(is_refused([](X x) { return jit::concatenate({x, x.T()}); },
                   {"concatenate", "(2, 3)", "(3, 2)"}));
  CHECK(is_refused([](X x) { return jit::stack({x, x[0]}); }, {"stack", "(2, 3)", "(3,)"}));
  CHECK(is_refused([](X) { return jit::concatenate({}); }, {"concatenate", "no arrays"}));
  CHECK(is_refused([](array x) { return x += jit::stack({x, x}); }, {"+=", "(2, 2, 3)"}));
  CHECK(is_refused([](X) { return jit::zeros({2, -3}); }, {"zeros", "(2, -3)", "negative"}));
  CHECK(is_refused([](X) { return jit::asarray({{1, 2}, {3}}); }, {"asarray", "ragged"}));
  CHECK(is_refused([](X) { return jit::arange(0, 5, 0); }, {"arange", "step"}));
}

TEST_CASE("axes that an array does not have", "[errors]") {
  using X = const array&;
  const array x = matrix();
  CHECK(refuses<shape_error>(x, [](X a) { return jit::sum(a, 2); },
                             {"sum", "axis 2", "(2, 3)", "-2 to 1"}));
  CHECK(refuses<shape_error>(x, [](X a) { return a.mean(-3); }, {"mean", "axis -3"}));
  CHECK(refuses<shape_error>(x, [](X a) { return a.max({1, -1}); }, {"max", "repeated"}));
  CHECK(refuses<shape_error>(x, [](X a) { return a.argmax({0, 1}); }, {"argmax", "one axis"}));
  CHECK(refuses<shape_error>(x, [](X a) { return jit::softmax(a, 5); }, {"softmax", "axis 5"}));
  CHECK(refuses<shape_error>(x, [](X a) { return jit::transpose(a, {0}); },
                             {"transpose", "each of its axes"}));
  CHECK(
      refuses<shape_error>(x, [](X a) { return jit::swapaxes(a, 0, 2); }, {"swapaxes", "axis 2"}));
  CHECK(refuses<shape_error>(x, [](X a) { return jit::squeeze(a, 0); }, {"squeeze", "size 1"}));
  CHECK(refuses<shape_error>(x, [](X a) { return jit::expand_dims(a, 3); },
                             {"expand_dims", "axis 3"}));
  CHECK(refuses<shape_error>(x, [](X a) { return jit::concatenate({a, a}, 2); },
                             {"concatenate", "axis 2"}));
  CHECK(refuses<shape_error>(jit::ones({0, 4}), [](X a) { return a.max(0); },
                             {"max", "(0, 4)", "empty"}));
  CHECK(refuses<shape_error>(jit::ones({0}), [](X a) { return a.argmin(); }, {"argmin", "empty"}));
}

TEST_CASE("dtypes that an operation does not take", "[errors]") {
  using X = const array&;
  const array bytes = make(uint8, {1, 2});
  const array numbers = make(int32, {2, -3});
  CHECK(refuses<dtype_error>(matrix(), [](X a) { return a & a; },
                             {"bitwise_and", "float32", "astype"}));
  CHECK(refuses<dtype_error>(matrix(), [](X a) { return -(a > 0); }, {"negative", "bools"}));
  CHECK(refuses<dtype_error>(bytes, [](X a) { return a + 300; }, {"add", "300", "uint8"}));
  CHECK(refuses<dtype_error>(bytes, [](array a) { return a *= 0.5; }, {"*=", "float64", "uint8"}));
  CHECK(refuses<dtype_error>(numbers, [](X a) { return jit::pow(a, -1); },
                             {"pow", "negative power -1"}));
  CHECK(refuses<dtype_error>(numbers, [](X a) { return jit::pow(a, a); },
                             {"pow", "negative power -3"}));
  CHECK(refuses<dtype_error>(-1, [&](X weak) { return bytes + weak; }, {"add", "-1", "uint8"}));
  CHECK(
      throws_here<dtype_error>([] { jit::asarray({1, 256}, uint8); }, {"asarray", "256", "uint8"}));
}

TEST_CASE("indices that are out of range or malformed", "[errors]") {
  using X = const array&;
  const array x = matrix();
  CHECK(refuses<index_error>(x, [](X a) { return a[2]; }, {"index 2", "axis 0", "size 2"}));
  CHECK(refuses<index_error>(x, [](X a) { return a(0, -4); }, {"index -4", "axis 1", "size 3"}));
  CHECK(refuses<index_error>(x, [](X a) { return a(0, 0, 0); }, {"too many", "(2, 3)"}));
  CHECK(refuses<index_error>(x, [](X a) { return a(jit::ellipsis, jit::ellipsis); },
                             {"one ellipsis"}));
  CHECK(refuses<index_error>(x, [](X a) { return a(jit::slice(0, 2, 0)); }, {"step"}));
  CHECK(refuses<index_error>(x, [](X a) { return a(a); }, {"integers", "float32"}));
  CHECK(refuses<index_error>(x, [](X a) { return a(jit::arange(2), jit::arange(3)); },
                             {"(2,)", "(3,)"}));
  CHECK(refuses<index_error>(make(int32, {0, 3}), [&](X i) { return x(0, i); },
                             {"index 3", "axis 1", "size 3"}));
  CHECK(refuses<index_error>(make(int8, {-3, 0}), [&](X i) { return x[i]; },
                             {"index -3", "axis 0", "size 2"}));
  CHECK(refuses<index_error>(make(uint64, {0, highest(uint64)}), [&](X i) { return x[i]; },
                             {"out of bounds"}));
  CHECK(refuses<index_error>(make(int32, {0, 0}), [](X i) { return jit::zeros({0})[i]; },
                             {"size 0"}));
}

TEST_CASE("a bounds check holds under transforms and when its result is unused", "[errors]") {
  const auto pick = [](const array& x, const array& i) { return x[i]; };
  const std::string line = fmt::format("{}:{}", __FILE__, __LINE__ - 1);
  const array x = make(float64, {1, 2, 3});
  CHECK(throws<index_error>([&] { jit::grad(pick)(x, jit::asarray(3)); }, {"index 3", line}));
  CHECK(throws<index_error>([&] { jit::vmap(pick, {jit::none, 0})(x, jit::arange(5)); },
                            {"index 4", line}));

  const jit::function ignoring([&](const array& i) { return pick(x, i).ndim() + i; });
  CHECK(throws<index_error>([&] { ignoring(7); }, {"index 7", line}));
  CHECK(ignoring(2).item<int>() == 2);
}

TEST_CASE("reading back what cannot be read", "[errors]") {
  const array x = matrix();
  CHECK(throws_here<shape_error>([&] { return x.item<float>(); }, {"item", "(2, 3)"}));
  CHECK(throws_here<dtype_error>([&] { return x.span<double>(); }, {"span", "float32", "float64"}));
  CHECK(throws_here<jit::error>([&] { x + array(); }, {"add", "no value"}));
  CHECK(throws_here<jit::error>([&] { jit::function{identity}(array()); }, {"no value"}));
  CHECK(throws_here<jit::error>([&] { jit::function<array(const array&)>()(x); }, {"empty"}));
}

TEST_CASE("limits and targets", "[errors]") {
  const array x = matrix();
  CHECK(throws_here<limit_error>([] { jit::zeros({1 << 30, 1 << 30, 1 << 30}); },
                                 {"zeros", "elements"}));
  CHECK(throws_here<limit_error>([] { jit::ones({1 << 24, 1 << 24}); }, {"ones", "out of memory"}));
  CHECK(throws_here<limit_error>([] { jit::zeros(Sizes(33, 1)); }, {"33 axes", "32"}));
  CHECK(throws<jit::device_error>(
      [&] { return jit::function(identity).lower_for(jit::target::cpu("z80"), x); },
      {"z80", "aarch64"}));
}

TEST_CASE("a traced value cannot be read on the host", "[errors]") {
  const jit::function f([](const array& x, bool reads) {
    const array total = x.sum();
    const std::string origin = fmt::format("{}:{}", __FILE__, __LINE__ - 1);
    CHECK(throws_here<trace_error>([&] { return total.item<float>(); },
                                   {"item", "float32[]", origin, "where"}));
    CHECK(throws_here<trace_error>([&] { return x.to_vector<float>(); },
                                   {"to_vector", "float32[2, 3]"}));
    CHECK(throws_here<trace_error>([&] { return x.span<float>(); }, {"span"}));
    return reads && static_cast<bool>(total > 0) ? x : total;
  });
  CHECK(throws<trace_error>([&] { f(matrix(), true); }, {"bool[]", __FILE__}));
  CHECK(throws<trace_error>([&] { f(matrix(), true); }, {"bool[]"}));
  CHECK(holds(f(matrix(), false), float32, {}, {6}));
}

TEST_CASE("a traced value cannot outlive its trace or leave its thread", "[errors]") {
  array leaked;
  Verdict elsewhere;
  const std::string origin = fmt::format("{}:{}", __FILE__, __LINE__ + 2);
  const jit::function f([&](const array& x) {
    leaked = x * 2;
    std::jthread([&] {
      elsewhere = throws_here<trace_error>([&] { -x; }, {"another thread"});
    }).join();
    return leaked;
  });
  const array x = matrix();
  f(x);
  CHECK(elsewhere);
  CHECK(throws_here<trace_error>([&] { leaked + 1; }, {"add", "trace ended", origin}));
  CHECK(throws_here<trace_error>([&] { return leaked.to_vector<float>(); }, {"trace ended"}));
  CHECK(throws_here<trace_error>([&] { f(leaked); }, {"trace ended", origin}));
  CHECK(refuses<trace_error>(x, [&](const array& a) { return a * leaked; }, {"trace ended"}));
  CHECK(same(f(x), x + x));
}

TEST_CASE("a call that throws leaves the function and its arguments usable", "[errors]") {
  bool is_broken = true;
  const jit::function f([&](const array& a, const array& b) {
    if (is_broken) throw std::domain_error("the user's own");
    return jit::matmul(a, b);
  });
  array x = matrix();
  CHECK(throws<std::domain_error>([&] { f(x, x.T()); }, {"the user's own"}));
  is_broken = false;
  CHECK(throws<shape_error>([&] { f(x, x); }, {"matmul"}));
  CHECK(throws<shape_error>([&] { x += x.T(); }, {"broadcast"}));
  CHECK(holds(f(x, x.T()), float32, {2, 2}, {3, 3, 3, 3}));

  jit::function<array(const array&)> endless;
  endless = [&](const array& a) { return endless(a); };
  CHECK(throws<trace_error>([&] { endless(x); }, {"calls itself", __FILE__}));
}

TEST_CASE("misused transforms", "[errors]") {
  const array x = matrix();
  const auto count = [](const array& a) { return a.argmax(); };
  const auto add = [](const array& a, const array& b) { return a + b; };
  CHECK(throws_here<shape_error>([&] { jit::grad(identity)(x); }, {"grad", "scalar", "(2, 3)"}));
  CHECK(throws_here<dtype_error>([&] { jit::grad(count)(x); }, {"grad", "int64"}));
  CHECK(throws_here<dtype_error>([&] { jit::grad<1>(add)(1.0, 2); }, {"argument 1", "int64"}));
  CHECK(throws_here<dtype_error>([&] { jit::jacrev(identity)(x > 0); }, {"jacrev", "bool"}));
  CHECK(throws_here<shape_error>([&] { jit::jvp(identity, std::tuple(x), std::tuple(x.T())); },
                                 {"jvp", "(3, 2)", "(2, 3)"}));
  CHECK(throws_here<dtype_error>(
      [&] { jit::jvp(identity, std::tuple(x), std::tuple(x.astype(float64))); },
      {"jvp", "float64", "float32"}));
  CHECK(throws_here<shape_error>([&] { jit::vjp(identity, x).second(x[0]); },
                                 {"vjp", "(3,)", "(2, 3)"}));
  CHECK(throws_here<shape_error>([&] { jit::vmap(add)(x, x.T()); }, {"vmap", "is 2", "is 3"}));
  CHECK(throws_here<shape_error>([&] { jit::vmap(add, {0, 2})(x, x); }, {"argument 1", "axis 2"}));
  CHECK(throws_here<shape_error>([&] { jit::vmap(add, {0})(x, x); }, {"vmap", "2 arguments"}));
  CHECK(throws_here<shape_error>([&] { jit::vmap(identity, {0}, 2)(x); }, {"vmap", "axis 2"}));
  CHECK(throws_here<shape_error>([&] { jit::vmap(add, {jit::none, jit::none})(x, x); },
                                 {"no array is mapped"}));
}

TEST_CASE("trees that do not match", "[errors]") {
  const Arrays one = {matrix()};
  const Arrays two = {matrix(), matrix()};
  const auto add = [](const array& a, const array& b) { return a + b; };
  CHECK(throws_here<shape_error>([&] { jit::tree_map(add, one, two); },
                                 {"tree_map", "[0]", "[0, 1]"}));
  CHECK(throws_here<shape_error>([&] { jit::from_map(two, jit::to_map(one)); },
                                 {"from_map", "\"1\""}));
  CHECK(throws_here<shape_error>([&] { jit::from_map(one, jit::to_map(two)); },
                                 {"from_map", "\"1\""}));
}

TEST_CASE("misused keys", "[errors]") {
  const array key = random::key(0);
  CHECK(throws_here<dtype_error>([] { random::key(0.5); }, {"key", "integer"}));
  CHECK(throws_here<dtype_error>([] { random::normal(42); }, {"normal", "random::key"}));
  CHECK(throws_here<shape_error>([&] { random::uniform(random::split(key)); }, {"(2, 2)", "vmap"}));
  CHECK(throws_here<dtype_error>([&] { random::normal(key, {2}, int32); }, {"normal", "int32"}));
  CHECK(throws_here<shape_error>([&] { random::uniform(key, {2}, float32, matrix()); },
                                 {"(2, 3)", "(2,)"}));
}

}  // namespace
}  // namespace tests
