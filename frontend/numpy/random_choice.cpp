// Draws that pick among given things. They are the streams of random.cpp, sorted or searched.
#include <cmath>

#include <jit/control_flow.h>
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
#include "frontend/numpy/any_size.h"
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
      size_ = entries_.dim(axis_);
      return;
    }
    if (!is_integer(entries_.dtype())) {
      site.fail<dtype_error>("it needs an integer, or an array with an axis, not one {}",
                             entries_.dtype());
    }
    const ir::Dim count = size_from(site, entries_, "the number of entries");
    checked_axis(axis, {count}, site);
    size_ = users_dim(count);
  }

  [[nodiscard]] const dim& size() const { return size_; }
  [[nodiscard]] array at(const array& positions) const {
    return entries_.ndim() == 0 ? positions : take(entries_, positions, axis_);
  }

 private:
  array entries_;
  int axis_ = 0;
  dim size_ = 0;
};

/// Sorts by random 32-bit keys, as many times over as it takes for ties to be unlikely in all.
array shuffled_positions(const operand& key, const dim& count) {
  const auto order_by = [&](const array& words) { return argsort(bits(words, count, uint32)); };
  const auto again = [&](const std::pair<array, array>& last) {
    const auto [next, words] = random::split<2>(last.first);
    return std::pair(next, take(last.second, order_by(words)));
  };
  const auto [next, words] = random::split<2>(key);
  std::pair shuffle(next, order_by(words));
  if (count.is_symbolic()) {
    const array rounds =
        ceil(3 * log(asarray(maximum(count, 1), float64)) / std::log(UINT32_MAX)).astype(int64);
    const auto step = [&](const array&, const std::pair<array, array>& last) {
      return again(last);
    };
    return fori_loop(1, rounds, step, shuffle).second;
  }
  const double rounds =
      3 * std::log(static_cast<double>(std::int64_t{count})) / std::log(UINT32_MAX);
  for (int round = 1; round < rounds; ++round) shuffle = again(shuffle);
  return shuffle.second;
}

ir::Shape without_axis(const ir::Shape& sizes, int axis) {
  return ir::pick(sizes, ir::other_axes({axis}, static_cast<int>(sizes.size())));
}

array checked_weights(const Composite& call, const array& p, const ir::Dim& count) {
  array weights = call.input(p);
  if (is_complex(weights.dtype()))
    call.site.fail<dtype_error>("p holds real numbers, not {}", weights.dtype());
  require_sizes(call.site, same(type_of(weights, call.site).shape, ir::Shape{count}),
                "p needs one number for each entry, so shape ({},), not {}", count,
                weights.shape());
  weights = with_shape(call.site, weights, {count});
  return is_floating(weights.dtype()) ? weights : weights.astype(default_float());
}

array positions_with_replacement(const Site& site, const operand& key, const array& weights,
                                 const shape& sizes) {
  const array totals = cumsum(lengthened(site, weights, 0));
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
  require_sizes(call.site, at_most(1, given[own_axis]),
                "there is no category to draw, as axis {} is empty", axis);

  const ir::Shape batch = without_axis(given, own_axis);
  const ir::Shape drawn = checked_shape(sizes, call.site);
  if (!broadcasts_to(batch, drawn)) {
    call.site.fail<shape_error>(
        "the logits' other axes, {}, do not broadcast to the shape drawn, {}", to_string(batch),
        sizes);
  }
  const int noise_axis = own_axis + static_cast<int>(drawn.size() - batch.size());
  const ir::Shape noisy = ir::join(ir::join(ir::take_front(drawn, noise_axis), {given[own_axis]}),
                                   ir::drop_front(drawn, noise_axis));
  const array noise = gumbel(key, users_shape(noisy), scores.dtype());
  // A size of 1 in the shape drawn does not stretch to a symbolic one.
  const array spread_scores = ir::is_constant(given) ? scores : broadcast_to(scores, noise.shape());
  return argmax(noise + spread_scores, noise_axis);
}

array categorical(const operand& key, const operand& logits, int axis) {
  const Site site = site_of("random::categorical", key);
  const ir::Shape given = Argument(logits, site).shape();
  return categorical(key, logits, axis,
                     users_shape(without_axis(given, checked_axis(axis, given, site))));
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
  const ir::Dim count = to_dim(population.size());
  const ir::Dim draws = ir::element_count(checked_shape(sizes, call.site));
  require_sizes(call.site, at_most(draws, 0) | at_most(1, count), "there is nothing to draw from");
  if (!replace) {
    require_sizes(call.site, at_most(draws, count),
                  "it cannot draw {} of {} entries without replacement; draw fewer, or replace",
                  draws, count);
  }
  const array weights = p ? checked_weights(call, *p, count) : array();
  if (draws == 0 || (replace && !p))
    return population.at(randint(key, sizes, 0, population.size()));
  if (replace) return population.at(positions_with_replacement(call.site, key, weights, sizes));
  const array order = p ? weighted_order(key, weights) : shuffled_positions(key, population.size());
  return population.at(order(slice(users_dim(draws))).reshape(sizes));
}

}  // namespace jit::random
