#include "compiler/ir/convolution.h"

#include <array>

namespace jit::ir {
namespace {

/// Each of the first axes as two, of which the second has the size of its stride.
Shape in_phases(const Shape& counts, const Axes& strides) {
  Shape shape;
  for (std::size_t i = 0; i < counts.size(); ++i) shape = join(shape, {counts[i], strides[i]});
  return shape;
}

/// The filter of the convolution that gives an input's gradient. Its taps are reversed, and its
/// output channels are [phases..., the input's channels].
Value reversed_filter(Value filter, const Convolution& how) {
  const int rank = static_cast<int>(how.strides.size());
  const Shape channels = drop_front(filter.shape(), rank);
  Window spread = whole_window(filter.shape());
  Shape taps;
  Dim phases = 1;
  for (int i = 0; i < rank; ++i) {
    const int stride = how.strides[i];
    spread.steps[i] = stride > 1 ? how.dilations[i] : 1;
    taps.push_back(ceil_div((filter.shape()[i] - 1) * spread.steps[i] + 1, stride));
    spread.shape[i] = taps[i] * stride;
    phases = phases * stride;
  }
  const Value split = reshape(pad(filter, spread), join(in_phases(taps, how.strides), channels));
  Window backwards = whole_window(split.shape());
  Axes of_taps;
  Axes of_phases;
  for (int i = 0; i < rank; ++i) {
    of_taps.push_back(2 * i);
    of_phases.push_back((2 * i) + 1);
    backwards.starts[of_taps[i]] = taps[i] - 1;
    backwards.steps[of_taps[i]] = -1;
  }
  const int groups = 2 * rank;
  const Axes order = join(join(of_taps, {groups, groups + 2}), join(of_phases, {groups + 1}));
  return reshape(transpose(slice(split, backwards), order),
                 join(taps, {channels[0], channels[2], phases * channels[1]}));
}

}  // namespace

Value convolve(Value input, Value filter, Convolution how) {
  return input.builder().add(Op::convolve, {input, filter}, std::move(how));
}

Value filter_gradient(Value input, Value output, Convolution how) {
  return input.builder().add(Op::filter_gradient, {input, output}, std::move(how));
}

Value input_gradient(Value output, Value filter, const Convolution& how) {
  const int rank = static_cast<int>(how.strides.size());
  const Value reversed = reversed_filter(filter, how);
  const Shape batch{output.shape()[0]};
  const Shape channels{filter.shape()[rank], filter.shape()[rank + 1]};

  Convolution back{{}, {}, Axes(rank, 1), {}};
  Window wanted = whole_window(join(join(batch, how.shape), channels));
  Shape covered;
  Shape phases;
  Axes interleaved{0};
  for (int i = 0; i < rank; ++i) {
    const int stride = how.strides[i];
    const Dim skipped = floor_div(how.leads[i], stride);
    wanted.starts[i + 1] = how.leads[i] - skipped * stride;
    back.dilations.push_back(stride > 1 ? 1 : how.dilations[i]);
    back.shape.push_back(ceil_div(how.shape[i] + wanted.starts[i + 1], stride));
    back.leads.push_back((reversed.shape()[i] - 1) * back.dilations[i] - skipped);
    covered.push_back(back.shape[i] * stride);
    phases.push_back(stride);
    interleaved = join(interleaved, {i + 1, rank + 2 + i});
  }
  const Value by_phase =
      reshape(convolve(output, reversed, back),
              join(join(join(batch, back.shape), join({channels[0]}, phases)), {channels[1]}));
  const Value in_place = transpose(by_phase, join(interleaved, {rank + 1, (2 * rank) + 2}));
  return slice(reshape(in_place, join(join(batch, covered), channels)), wanted);
}

Shape meeting_place(const Convolution& how, const Shape& position, const Shape& tap) {
  Shape place;
  for (std::size_t i = 0; i < position.size(); ++i)
    place.push_back(position[i] * how.strides[i] + tap[i] * how.dilations[i] - how.leads[i]);
  return place;
}

ConvolutionSum::ConvolutionSum(const Node& convolution, const Shape& first, const Shape& second)
    : node(convolution) {
  const auto& how = node.get<Convolution>();
  const bool is_forward = node.op == Op::convolve;
  reduced = is_forward ? join(taps_of(second), {first.back()}) : drop_back(second, 2);
  Shape positions = is_forward ? how.shape : spatial_sizes(second);
  Shape taps = is_forward ? taps_of(second) : how.shape;
  for (Shape* sizes : {&positions, &taps}) {
    for (Dim& size : *sizes) size = size - 1;
  }
  reach = meeting_place(how, positions, taps);
  for (Dim& last : reach) last = last + 1;
}

std::array<Shape, 2> ConvolutionSum::factors_at(const Shape& index, const Shape& term) const {
  const auto& how = node.get<Convolution>();
  const Shape last_three = drop_front(index, index.size() - 3);
  if (node.op == Op::convolve) {
    const Shape tap = drop_back(term, 1);
    const Shape channel{last_three[1], term.back()};
    return {join(join({index[0]}, meeting_place(how, spatial_sizes(index), tap)), channel),
            join(join(tap, channel), {index.back()})};
  }
  const Shape place = meeting_place(how, drop_front(term, 1), taps_of(index));
  return {join(join({term[0]}, place), drop_back(last_three, 1)),
          join(term, {last_three[0], last_three[2]})};
}

}  // namespace jit::ir
