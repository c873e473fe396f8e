#include "frontend/axis_views.h"

#include <algorithm>

namespace jit::frontend {
namespace {

using ir::Axes;
using ir::Shape;

/// Neighbouring axes that the body sees as one.
struct Run {
  Shape sizes;  ///< in each input
  bool is_special;
};

bool stretches_alike(const Shape& a, const Shape& b) {
  const auto is_unit = [](const ir::Dim& size) { return size == 1; };
  return std::ranges::equal(a, b, {}, is_unit, is_unit);
}

/// Also says in `positions` which run each of `axes` is in, or which runs hold any if they merge.
detail::small_vector<Run, 5> runs_of(std::initializer_list<Converted> inputs, const Axes& axes,
                                     bool merges_special, Axes& positions) {
  detail::small_vector<Run, 5> runs;
  if (!merges_special) positions = axes;
  for (int axis = 0; axis < inputs.begin()->argument.rank(); ++axis) {
    Run run{{}, ir::contains(axes, axis)};
    for (const Converted& input : inputs) run.sizes.push_back(input.argument.shape()[axis]);
    const int next = static_cast<int>(runs.size());
    if (run.is_special && !merges_special) {
      positions[std::ranges::find(axes, axis) - axes.begin()] = next;
    } else if (run.sizes == Shape(inputs.size(), 1)) {
      continue;
    } else if (next > 0 && runs.back().is_special == run.is_special &&
               stretches_alike(runs.back().sizes, run.sizes)) {
      for (std::size_t i = 0; i < inputs.size(); ++i)
        runs.back().sizes[i] = runs.back().sizes[i] * run.sizes[i];
      continue;
    } else if (run.is_special) {
      positions.push_back(next);
    }
    runs.push_back(std::move(run));
  }
  return runs;
}

void add_inputs(OpCall& call, std::initializer_list<Converted> inputs, const Axes& axes,
                bool merges_special) {
  detail::small_vector<View, 3> views(inputs.size(), View());
  if (call.is_eager()) {
    for (const auto& [sizes, is_special] : runs_of(inputs, axes, merges_special, call.axes)) {
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        const std::size_t twin = std::ranges::find(sizes, sizes[i]) - sizes.begin();
        if (sizes[i] == 1 && (i > 0 || !is_special)) {
          views[i].push_back(fixed(1));
        } else {
          views[i].push_back(twin < i ? views[twin].back() : call.add_size(sizes[i]));
        }
      }
    }
  } else {
    call.axes = axes;
  }
  View* view = views.begin();
  for (const Converted& input : inputs)
    call.add_input(input.argument, input.as, std::move(*view++));
}

}  // namespace

void add_along(OpCall& call, std::initializer_list<Converted> inputs, const Axes& axes) {
  add_inputs(call, inputs, axes, false);
}

void add_reducing(OpCall& call, std::initializer_list<Converted> inputs, const Axes& axes) {
  add_inputs(call, inputs, axes, true);
}

}  // namespace jit::frontend
