// Each schedule of a convolution, against the interpreter.
#include "compiler/ir/convolution.h"

#include "tests/support/catch.h"
#include "tests/support/device.h"
#include "tests/support/graphs.h"

namespace tests {
namespace {

struct ConvolutionLayer {
  std::int64_t batch;
  std::int64_t height;
  std::int64_t width;
  std::int64_t groups;
  std::int64_t inputs;
  std::int64_t outputs;
  int taps = 3;
  int stride = 1;
  int dilation = 1;
};

/// The output with an epilogue, and both gradients.
Example all_three(const ConvolutionLayer& layer, Shapes shapes) {
  const auto& [batch, height, width, groups, inputs, outputs, taps, stride, dilation] = layer;
  Sketch sketch(shapes);
  const Shape image{height, width};
  const Value x = sketch.input(float32, {sketch.size(batch), height, width, groups, inputs});
  const Value filter = sketch.input(float32, {taps, taps, groups, inputs, outputs});
  const auto making = [&](const Shape& sizes) {
    return ir::Convolution{sizes, Shape(2, layer.taps / 2), ir::Axes(2, layer.stride),
                           ir::Axes(2, layer.dilation)};
  };
  const Value y =
      convolve(x, filter, making({ceil_div(image[0], stride), ceil_div(image[1], stride)}));
  const Value slope = sketch.input(float32, y.shape());
  return sketch.finish({y + slope, input_gradient(slope, filter, making(image)),
                        -filter_gradient(x, slope, making({taps, taps}))});
}

TEST_CASE("convolutions of every form match the reference", "[convolution]") {
  for (const ConvolutionLayer& layer : std::vector<ConvolutionLayer>{{2, 3, 7, 1, 3, 17},
                                                                     {1, 4, 9, 2, 2, 9, 2, 2, 1},
                                                                     {2, 5, 11, 1, 1, 10, 3, 3, 2},
                                                                     {2, 4, 5, 19, 1, 1},
                                                                     {3, 2, 5, 1, 9, 12, 1},
                                                                     {1, 1, 1, 1, 1, 1, 1},
                                                                     {2, 3, 3, 1, 0, 2}}) {
    CAPTURE(layer.width, layer.groups, layer.inputs, layer.outputs);
    CHECK(compiles_correctly(all_three(layer, Shapes::constant), vector_targets()));
    CHECK(compiles_correctly(all_three(layer, Shapes::symbolic)));
  }
}

TEST_CASE("packed and chunked convolutions match the reference", "[convolution][large]") {
  for (const ConvolutionLayer& layer : std::vector<ConvolutionLayer>{{2, 6, 6, 1, 2, 128, 2},
                                                                     {37, 9, 13, 1, 2, 9, 2},
                                                                     {2, 70, 41, 1, 2, 9, 2},
                                                                     {1, 3, 1500, 2, 1, 1, 2}}) {
    CAPTURE(layer.batch, layer.width);
    for (const Shapes shapes : {Shapes::constant, Shapes::symbolic})
      CHECK(compiles_correctly(all_three(layer, shapes)));
  }
}

}  // namespace
}  // namespace tests
