// tests/numpy compares random convolutions and pools with NumPy's and with PyTorch's.
#include "tests/support/catch.h"
#include "tests/support/properties.h"

namespace tests {
namespace {

using jit::shape_error;

TEST_CASE("a convolution slides filters that are not flipped", "[convolution]") {
  const array x = make(float64, {1, 5}, {1, 2, 3, 4, 5});
  const array filter = make(float64, {1, 1, 2}, {1, 10});
  const auto with = [&](const jit::conv_options& options, const Numbers& expected) {
    return always_gives([&](X a, X w) { return jit::conv1d(a, w, options)[0]; }, x, filter,
                        make(float64, expected));
  };
  CHECK(with({}, {21, 32, 43, 54}));
  CHECK(with({.padding = "same"}, {21, 32, 43, 54, 5}));
  CHECK(with({.stride = 2, .padding = {{1, 0}}}, {10, 32, 54}));
  CHECK(with({.padding = 1, .dilation = 3}, {30, 41, 52, 3}));
}

TEST_CASE("pools leave out their padding or count it", "[convolution]") {
  const array x = make(float64, {1, 5}, {-1, -3, -2, -6, -4});
  CHECK(always_gives([](X a) { return jit::max_pool1d(a, 2)[0]; }, x, make(float64, {-1, -2})));
  CHECK(always_gives([](X a) { return jit::max_pool1d(a, 3, {.stride = 2, .padding = 1})[0]; }, x,
                     make(float64, {-1, -2, -4})));
  CHECK(always_gives([](X a) { return jit::avg_pool1d(a, 2, {.padding = 1})[0]; }, x,
                     make(float64, {-0.5, -2.5, -5})));
  CHECK(always_gives(
      [](X a) { return jit::avg_pool1d(a, 2, {.padding = 1, .count_padding = false})[0]; }, x,
      make(float64, {-1, -2.5, -5})));
  CHECK(gives([](X a) { return jit::sliding_window_view(a, {2}, 1); }, {2, 3}, {2, 2, 2},
              {-9, -2, -2, 5, 12, 19, 19, -3}));
}

TEST_CASE("convolutions and pools have second derivatives and batch", "[convolution]") {
  // One argument holds both an image and its filters.
  const auto layer = [](const jit::conv_options& options) -> Unary {
    return [=](X x) {
      const jit::shape filters =
          options.channels_last ? jit::shape{2, 3, 2, 4} : jit::shape{4, 2, 2, 3};
      const array image = x(jit::slice(48, jit::none)).reshape(4, 5, 4);
      return jit::conv2d(image, x(jit::slice(48)).reshape(filters), options);
    };
  };
  const auto pool = [](auto f, const jit::pool_options& options) -> Unary {
    return [=](X x) { return jit::square(f(x.reshape(2, 8, 8), {2, 3}, options)); };
  };
  const array x = sample(float64, {128});
  int which = 0;
  for (const Unary& f :
       {layer({.stride = {2, 1}, .padding = {{0, 2}, {1, 1}}, .dilation = {2, 1}, .groups = 2}),
        layer({.stride = 3, .padding = "same", .groups = 2, .channels_last = true}),
        pool(jit::max_pool2d, {}),
        pool(jit::max_pool2d, {.stride = 1, .padding = 1, .dilation = 2}),
        pool(jit::avg_pool2d, {.stride = 2, .padding = "same", .count_padding = false})}) {
    CAPTURE(which);
    ++which;
    CHECK(differentiates_twice(f, x));
    CHECK(near(jit::vmap(f)(jit::stack({x, -x})), jit::stack({f(x), f(-x)})));
  }
}

TEST_CASE("a convolution's sizes may be named", "[convolution]") {
  const Unary slope = gradient_of([](X x) {
    const array y = jit::conv1d(x, sample(float64, {3, 2, 4}), {.stride = 2, .padding = "same"});
    return jit::square(jit::max_pool1d(y, 2, {.stride = 1}));
  });
  const jit::function named(slope, jit::signature({{float64, {"n", 2, "width"}}}));
  for (const Sizes& sizes : {Sizes{3, 2, 9}, Sizes{1, 2, 4}, Sizes{0, 2, 5}})
    CHECK(near(named(sample(float64, sizes)), slope(sample(float64, sizes))));
  CHECK(throws<shape_error>([&] { named(jit::ones({1, 2, 2})); },
                            {"max_pool1d", "a window spans 2"}));
}

TEST_CASE("a convolution makes no unfolded copy on either device", "[convolution]") {
  const array x = jit::zeros({8, 32, 32, 16}, float32);
  const array filters = jit::zeros({5, 5, 16, 8}, float32);
  const jit::function layer([](X a, X w) {
    return jit::maximum(jit::conv2d(a, w, {.padding = "same", .channels_last = true}) + 1, 0);
  });
  const std::int64_t padded_input = 8 * 36 * 36 * 16 * 4;
  const jit::lowered on_cpu = layer.lower_for(jit::target::cpu(), x, filters);
  CHECK(on_cpu.kernel_count() == 2);
  CHECK(on_cpu.workspace_bytes() == padded_input);
  // A GPU wants more threads than there are results, and so sums in three parts.
  const jit::lowered on_gpu = layer.lower_for(jit::target::cuda("sm_80"), x, filters);
  CHECK(on_gpu.kernel_count() == 3);
  CHECK(on_gpu.workspace_bytes() == padded_input + (3 * 8 * 32 * 32 * 8 * 4));
}

TEST_CASE("a convolution that cannot be is refused", "[convolution]") {
  const array x = jit::ones({1, 4, 5, 5});
  const array w = jit::ones({6, 4, 3, 3});
  CHECK(throws_here<shape_error>([&] { jit::conv2d(x, w, {.groups = 2}); },
                                 {"conv2d", "has 4 channels", "take 8"}));
  CHECK(throws_here<shape_error>(
      [&] { jit::conv2d(x, w(jit::slice(), jit::slice(1)), {.groups = 4}); },
      {"6 filters", "4 groups"}));
  CHECK(
      throws_here<shape_error>([&] { jit::conv2d(x, w, {.dilation = 3}); }, {"spans 7", "has 5"}));
  CHECK(throws_here<shape_error>([&] { jit::conv2d(x, w[0]); },
                                 {"[out, in / groups, height, width]"}));
  CHECK(throws_here<shape_error>([&] { jit::conv2d(x, w, {.stride = 0}); }, {"stride is 0"}));
  CHECK(
      throws_here<shape_error>([&] { jit::conv2d(x, w, {.padding = {1, 2, 3}}); }, {"3 entries"}));
  CHECK(throws_here<jit::error>([&] { jit::conv2d(x, w, {.padding = "full"}); },
                                {"\"full\"", "same"}));
  CHECK(throws_here<jit::limit_error>([&] { jit::conv2d(x, w, {.padding = 1LL << 40}); },
                                      {"padding", "limit"}));
  CHECK(throws_here<shape_error>([&] { jit::max_pool2d(x[0][0], 2); }, {"max_pool2d", "channels"}));
  CHECK(throws_here<shape_error>([&] { jit::sliding_window_view(x, {2}); }, {"each of 4 axes"}));
}

}  // namespace
}  // namespace tests
