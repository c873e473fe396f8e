// Draws that pick among given things. They are the streams of random.cpp, sorted or searched.
#include <cmath>

#include <jit/creation.h>
#include <jit/cumulative.h>
#include <jit/elementwise.h>
#include <jit/manipulation.h>
#include <jit/random.h>
#include <jit/rearranging.h>
#include <jit/reductions.h>
#include <jit/sorting.h>

#include "frontend/composite.h"
#include "frontend/hidden_key.h"
#include "frontend/known.h"
#include "frontend/shapes.h"

namespace jit::random {
namespace {

using namespace frontend;

/// What is drawn from: an array's entries along an axis, or the integers below a number.
class Population {
 public:
  Population(const Composite& call, const operand& x, int axis) : entries_(call.input(x)) {
    const Site& site = call.site;
    if (entries_.ndim() > 0) {
      axis_ = checked_axis(axis, type_of(entries_, site).shape, site);
      size_ = entries_.shape()[axis_];
      return;
    }
    if (!is_integer(entries_.dtype())) {
      site.fail<dtype_error>("it needs an integer, or an array with an axis, not one {}",
                             entries_.dtype());
    }
    size_ = known(entries_, site).item<std::int64_t>();
    checked_axis(axis, checked_shape(size_, site), site);
  }

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] array at(const array& positions) const {
    return entries_.ndim() == 0 ? positions : take(entries_, positions, axis_);
  }

 private:
  array entries_;
  int axis_ = 0;
  std::int64_t size_ = 0;
};

/// Sorts by random 32-bit keys, as many times over as it takes for ties to be unlikely in all.
array shuffled_positions(const operand& key, std::int64_t count) {
  const double rounds = 3 * std::log(static_cast<double>(count)) / std::log(UINT32_MAX);
  std::array keys = random::split<2>(key);
  array positions = argsort(bits(keys[1], count, uint32));
  for (int round = 1; round < rounds; ++round) {
    keys = random::split<2>(keys[0]);
    positions = take(positions, argsort(bits(keys[1], count, uint32)));
  }
  return positions;
}

ir::Shape without_axis(const ir::Shape& sizes, int axis) {
  return ir::pick(sizes, ir::other_axes({axis}, static_cast<int>(sizes.size())));
}

array checked_weights(const Composite& call, const array& p, std::int64_t count) {
  const array weights = call.input(p);
  if (is_complex(weights.dtype()))
    call.site.fail<dtype_error>("p holds real numbers, not {}", weights.dtype());
  if (weights.shape() != shape{count}) {
    call.site.fail<shape_error>("p needs one number for each entry, so shape ({},), not {}", count,
                                weights.shape());
  }
  return is_floating(weights.dtype()) ? weights : weights.astype(default_float());
}

array positions_with_replacement(const operand& key, const array& weights, const shape& sizes) {
  const array totals = cumsum(weights);
  return searchsorted(totals, totals[-1] * (1 - uniform(key, sizes, totals.dtype())));
}

/// The order in which draws without replacement would come, by the Gumbel top-k trick.
array weighted_order(const operand& key, const array& weights) {
  return argsort(gumbel(key, weights.shape(), weights.dtype()) + log(weights), -1, true);
}

}  // namespace

array categorical(const operand& key, const operand& logits, int axis, const shape& sizes) {
  const Composite call("random::categorical", key);
  const array scores = call.input(logits);
  if (!is_floating(scores.dtype()))
    call.site.fail<dtype_error>("logits are real floats, not {}; convert them first",
                                scores.dtype());
  const ir::Shape given = type_of(scores, call.site).shape;
  const int own_axis = checked_axis(axis, given, call.site);
  if (given[own_axis] == 0)
    call.site.fail<shape_error>("there is no category to draw, as axis {} is empty", axis);

  const ir::Shape batch = without_axis(given, own_axis);
  const ir::Shape drawn = checked_shape(sizes, call.site);
  if (common_shape(batch, drawn) != drawn) {
    call.site.fail<shape_error>(
        "the logits' other axes, {}, do not broadcast to the shape drawn, {}", to_string(batch),
        sizes);
  }
  const int noise_axis = own_axis + static_cast<int>(drawn.size() - batch.size());
  std::vector<std::int64_t> noise_sizes(sizes.begin(), sizes.end());
  noise_sizes.insert(noise_sizes.begin() + noise_axis, scores.shape()[own_axis]);
  return argmax(gumbel(key, noise_sizes, scores.dtype()) + scores, noise_axis);
}

array categorical(const operand& key, const operand& logits, int axis) {
  const Site site = site_of("random::categorical", key);
  const ir::Shape given = Argument(logits, site).shape();
  return categorical(key, logits, axis,
                     ir::to_sizes(without_axis(given, checked_axis(axis, given, site))));
}

array permutation(const operand& key, const operand& x, int axis) {
  const Composite call("random::permutation", key);
  const Population population(call, x, axis);
  return population.at(shuffled_positions(key, population.size()));
}

array permutation(const operand& x) {
  const Composite call("random::permutation", x);
  const Population population(call, x, 0);
  return population.at(shuffled_positions(next_hidden_key(call.site), population.size()));
}

array choice(const operand& key, const operand& x, const shape& sizes, bool replace,
             const std::optional<array>& p, int axis) {
  const Composite call("random::choice", key);
  const Population population(call, x, axis);
  const std::int64_t count = population.size();
  const std::int64_t draws = ir::element_count(checked_shape(sizes, call.site)).constant();
  if (draws > 0 && count == 0) call.site.fail<shape_error>("there is nothing to draw from");
  if (draws > count && !replace) {
    call.site.fail<shape_error>(
        "it cannot draw {} of {} entries without replacement; draw fewer, or replace", draws,
        count);
  }
  const array weights = p ? checked_weights(call, *p, count) : array();
  if (draws == 0 || (replace && !p)) return population.at(randint(key, sizes, 0, count));
  if (replace) return population.at(positions_with_replacement(key, weights, sizes));
  const array order = p ? weighted_order(key, weights) : shuffled_positions(key, count);
  return population.at(order(slice(draws)).reshape(sizes));
}

}  // namespace jit::random
