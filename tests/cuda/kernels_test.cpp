// Each kind of kernel against the CPU, at sizes that take each of its ways.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::keepdims, jit::none, jit::slice;

/// Makes a size that fills the stand-in's two multiprocessors fill a real GPU.
std::int64_t filling(std::int64_t size) { return is_stand_in() ? size : 67 * size; }

/// Small whole numbers, whose sums are exact in any order.
array whole(dtype type, const Sizes& sizes, std::uint64_t seed = 0) {
  return sample(int32, sizes, seed, -3, 3).astype(type);
}

template <class F, class... Inputs>
Verdict as_on_cpu(double tolerance, const F& body, const Inputs&... inputs) {
  const jit::function f(body);
  const Arrays expected = jit::leaves(f(inputs...));
  const Arrays actual = jit::leaves(f(inputs.to(jit::cuda())...));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!actual[i].device().is_gpu()) return {"a result is not on the GPU"};
    const array there = actual[i].to(jit::cpu());
    if (there.dtype() == expected[i].dtype() && jit::array_equal(there, expected[i]).item<bool>())
      continue;
    if (const Verdict verdict = near(there, expected[i], tolerance); !verdict) return verdict;
  }
  return {};
}

TEST_CASE("elementwise loops on a GPU", "[.cuda]") {
  for (const dtype type : {int8, int16, float16, bfloat16, float32, float64, complex64}) {
    for (const std::int64_t size : {std::int64_t{1}, filling(4096), filling(4096) + 3}) {
      CAPTURE(type, size);
      CHECK(as_on_cpu(0, [](const array& x) { return x * x + x; }, whole(type, {size})));
    }
  }
  const auto mixed = [](const array& x) {
    return std::tuple(x - x(0), x * x(slice(), slice(0, 1)), x(slice(), slice(1, none)) + 1,
                      jit::flip(x) > 0, jit::concatenate({x, -x}, 1), x(slice(none, none, 2)));
  };
  for (const std::int64_t width : {3, 16, 35})
    CHECK(as_on_cpu(0, mixed, whole(float32, {filling(300), width})));
}

TEST_CASE("a power that a float can hold is exact on a GPU", "[.cuda]") {
  const auto power = [](const array& x, const array& y) { return jit::pow(x, y); };
  for (const dtype type : {float32, float64}) {
    const array bases = make(type, {7, 1}, {2, -2, 3, 10, 0.5, -7, 1.5});
    CHECK(as_on_cpu(0, power, bases, jit::arange(9).astype(type)));
    CHECK(as_on_cpu(0, power, make(type, {2, 1}, {2, -0.5}), jit::arange(-99, 99).astype(type)));
  }
}

TEST_CASE("a shift on a GPU sees all 64 bits of its distance", "[.cuda]") {
  const auto shifted = [](const array& x, const array& by) { return std::pair(x << by, x >> by); };
  for (const dtype type : {int64, uint64})
    CHECK(as_on_cpu(0, shifted, make(type, {2, 1}, {1, 1024}),
                    make(type, {3, 64, 0x1p32, 0x1p32 + 1})));
}

TEST_CASE("reductions on a GPU", "[.cuda]") {
  const auto every_way = [](const array& x) {
    return std::tuple(x.sum(), x.sum(0), x.sum(1), x.max(0), x.min(1), jit::argmax(x, 0),
                      jit::argmin(x, 1), jit::argmax(x), jit::any(x > 2, 0));
  };
  for (const Sizes& sizes : {Sizes{5, 7},
                             {filling(700), 3},
                             {3, filling(9001)},
                             {filling(64), 512},
                             {filling(1500), 40},
                             {2, filling(65'536)}}) {
    for (const dtype type : {int8, float32, float64}) {
      CAPTURE(type, sizes);
      CHECK(as_on_cpu(0, every_way, whole(type, sizes)));
    }
  }
  const auto apart = [](const array& x) { return std::pair(x.sum({0, 2}), x.sum(1)); };
  CHECK(as_on_cpu(0, apart, whole(float32, {filling(20), 33, 12})));
}

TEST_CASE("a long sum on a GPU stays accurate", "[.cuda]") {
  const jit::device_scope scope(jit::cuda());
  const std::int64_t count = filling(1 << 19);
  const auto total = jit::sum(jit::full({count}, 0.1F, float32)).item<double>();
  CHECK(std::abs((total / (double{0.1F} * static_cast<double>(count))) - 1) < 5e-7);
}

TEST_CASE("row kernels on a GPU", "[.cuda]") {
  const auto softmax = [](const array& x) { return jit::softmax(x, -1); };
  const auto normalised = [](const array& x, const array& gain) {
    const array centred = x - jit::mean(x, -1, keepdims);
    return centred / jit::sqrt(jit::mean(centred * centred, -1, keepdims) + 1e-5) * gain;
  };
  const auto loss = [&](const array& x, const array& gain) {
    return jit::sum(jit::sin(normalised(x, gain)));
  };
  for (const Sizes& sizes : {Sizes{filling(301), 10},
                             {filling(33), 64},
                             {filling(9), 768},
                             {filling(5), 1001},
                             {filling(2), 16'384},
                             {1, 70'000}}) {
    CAPTURE(sizes);
    const array gain = sample(float64, {sizes[1]}, 1);
    CHECK(as_on_cpu(1e-6, softmax, sample(float32, sizes)));
    CHECK(as_on_cpu(1e-5, normalised, sample(float32, sizes), gain.astype(float32)));
    CHECK(as_on_cpu(1e-10, jit::grad<0, 1>(loss), sample(float64, sizes), gain));
  }
}

TEST_CASE("transposes on a GPU", "[.cuda]") {
  const auto turned = [](const array& x) {
    return std::tuple(x.T(), jit::swapaxes(x, 1, 2) * 2, jit::swapaxes(x, 0, 1));
  };
  for (const dtype type : {bool_, float16, float32, complex128}) {
    for (const Sizes& sizes : {Sizes{1, 64, 96}, {17, 45, 70}})
      CHECK(as_on_cpu(0, turned, whole(type, sizes)));
  }
}

TEST_CASE("gathers and scatters on a GPU", "[.cuda]") {
  const auto every_way = [](const array& x, const array& i, const array& updates) {
    return std::tuple(array(x(i)), x.at(i).set(updates), x.at(i).add(updates), x.at(i).max(updates),
                      x.at(i).min(updates));
  };
  const array positions = sample(int64, {400}, 1, -20, 19);
  for (const dtype type : {bool_, int8, uint16, int64, float16, bfloat16, float32, float64}) {
    CAPTURE(type);
    CHECK(as_on_cpu(0, every_way, whole(type, {20}), positions, whole(type, {400}, 2)));
    CHECK(as_on_cpu(0, every_way, whole(type, {20, 12}), positions, whole(type, {400, 12}, 2)));
  }
}

TEST_CASE("running totals on a GPU", "[.cuda]") {
  const auto totals = [](const array& x) {
    return std::tuple(jit::cumsum(x), jit::cumsum(x, 0), jit::cumsum(x, 1),
                      jit::cumprod(jit::sign(x) * 2 + 1 - 2 * (x > 0), 1));
  };
  for (const Sizes& sizes : {Sizes{3, 5}, {2, filling(5003)}, {filling(300), 70}}) {
    CAPTURE(sizes);
    CHECK(as_on_cpu(0, totals, whole(int32, sizes)));
    CHECK(as_on_cpu(0, [](const array& x) { return jit::cumsum(x, 1); }, whole(float32, sizes)));
  }
}

TEST_CASE("sorts on a GPU", "[.cuda]") {
  const auto sorted = [](const array& x) { return std::pair(jit::sort(x), jit::argsort(x)); };
  for (const Sizes& sizes : {Sizes{filling(9), 64}, {3, 65}, {2, filling(1500)}}) {
    CAPTURE(sizes);
    const array ties = whole(float32, sizes);
    CHECK(as_on_cpu(0, sorted, jit::where(ties == 2, nan, ties)));
    CHECK(as_on_cpu(0, sorted, sample(int64, sizes, 0, -1e15, 1e15)));
  }
}

TEST_CASE("products on a GPU", "[.cuda]") {
  const auto every_way = [](const array& a, const array& b) {
    return std::tuple(jit::matmul(a, b), jit::maximum(jit::matmul(b.mT(), a.mT()) + 1, 0),
                      jit::matmul(-a(jit::ellipsis, slice(1, none)), b(slice(1, none))),
                      jit::matmul(a, b(slice(), 0)));
  };
  for (const dtype type : {int32, float16, float32, float64}) {
    CAPTURE(type);
    CHECK(as_on_cpu(0, every_way, whole(type, {9, 20}), whole(type, {20, 5}, 1)));
    CHECK(as_on_cpu(0, every_way, whole(type, {3, 67, 130}), whole(type, {130, 99}, 1)));
  }
}

TEST_CASE("thin products on a GPU", "[.cuda]") {
  const auto every_way = [](const array& tall, const array& thin) {
    const array few = jit::matmul(tall, thin);
    return std::tuple(few, jit::matmul(few % 3, thin.T()), jit::matmul(tall.T(), few % 3),
                      jit::matmul(tall(slice(), slice(1, none)), thin(slice(1, none))));
  };
  for (const dtype type : {int8, int16, float32, float64}) {
    for (const std::int64_t width : {2, 3, 4}) {
      CAPTURE(type, width);
      CHECK(as_on_cpu(0, every_way, whole(type, {filling(320), 64}), whole(type, {64, width}, 1)));
    }
  }
}

TEST_CASE("loops on a GPU", "[.cuda]") {
  const auto smoothed = [](const array& start) {
    const auto step = [](const array& /*i*/, const array& u) {
      return jit::tanh(jit::roll(u, 1) + u / jit::max(jit::abs(u)));
    };
    return jit::sum(jit::fori_loop(0, 3, step, start));
  };
  const auto halved = [](const array& start) {
    return jit::while_loop([](const array& u) { return jit::max(u) > 0.2; },
                           [](const array& u) { return jit::flip(u) / 2; }, start);
  };
  for (const Sizes& sizes : {Sizes{filling(1100), 3}, {3, 500}, {2, 33'000}}) {
    CAPTURE(sizes);
    const array x = sample(float64, sizes);
    CHECK(as_on_cpu(1e-10, jit::grad(smoothed), array(x[0])));
    CHECK(as_on_cpu(1e-10, jit::vmap(jit::grad(smoothed)), x));
    CHECK(as_on_cpu(0, jit::vmap(halved), x));
    CHECK(as_on_cpu(0, [&](const array& rows) { return jit::map(halved, rows); }, x));
  }
}

TEST_CASE("a function that is replayed sees new values", "[.cuda]") {
  const auto step = [](const array& x) {
    return jit::cumsum(jit::matmul(x, x).T() % 5, 0) % 3 + x.max();
  };
  const jit::function f(step);
  array here = whole(float32, {160, 160});
  array there = here.to(jit::cuda());
  for (int call = 0; call < 12; ++call) {
    here = f(here) % 4;
    there = f(there) % 4;
  }
  CHECK(same(there, here));
}

TEST_CASE("TF32 is used only on request", "[.cuda]") {
  const jit::device_scope scope(jit::cuda());
  const float fine = 1 + 0x1p-16F;
  const array x = jit::eye(512).astype(float32) * fine;
  const auto corner = [&] { return jit::matmul(x, jit::ones_like(x))(0, 0).item<float>(); };
  CHECK(corner() == fine);
  {
    const jit::matmul_precision_scope rough(jit::precision::tf32);
    CHECK(corner() == 1);
  }
  CHECK(corner() == fine);
}

}  // namespace
}  // namespace tests
