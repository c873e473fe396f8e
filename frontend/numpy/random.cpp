#include <jit/random.h>

#include <cmath>
#include <numbers>

#include "frontend/map_op.h"
#include "frontend/numpy/threefry.h"
#include "frontend/shapes.h"

namespace jit::random {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

// In every body but `key_body`, input 0 is the key, and `option` the dtype that is drawn.

Words words_of(Value key) {
  return {ir::reshape(ir::slice_axis(key, 0, 0, 1), {}),
          ir::reshape(ir::slice_axis(key, 0, 1, 1), {})};
}

/// Keys from their words, along a new last axis. A select keeps both words in one loop nest.
Value keys_of(const Words& words) {
  const ir::Shape shape = ir::join(words[0].shape(), {2});
  const ir::Axes axes = ir::axis_range(0, words[0].rank());
  const Value is_first = ir::equal(words[0].builder().iota(shape, words[0].rank()), 0);
  const Value first = ir::broadcast(words[0], shape, axes);
  return ir::select(is_first, first, ir::broadcast(words[1], shape, axes));
}

Words folded(const Words& key, Value data) {
  const Value low = ir::convert(data, uint32);
  return threefry(key, {ir::full_like(low, 0), low});
}

dtype unsigned_like(dtype type) { return detail::integer_dtype(itemsize(type), false); }

/// Random bits as the mantissa of a number in [1, 2), less 1.
Value unit_interval(const BodyArguments& in) {
  const auto type = static_cast<dtype>(in.option);
  const int spare = type == float32 ? 9 : 12;
  const Value mantissa = random_bits(words_of(in.x[0]), in.sizes, unsigned_like(type)) >> spare;
  return ir::bitcast(mantissa | Scalar(1).to(type).bits(), type) - 1;
}

Value stretched(Value unit, Value low, Value high) {
  return ir::apply(Op::maximum, low, unit * (high - low) + low);
}

Value key_body(const BodyArguments& in) { return keys_of(halves_of(in.x[0])); }

Value split_body(const BodyArguments& in) {
  const Words key = words_of(in.x[0]);
  return keys_of(threefry(key, halves_of(in.builder.iota(in.sizes, 0))));
}

Value fold_in_body(const BodyArguments& in) { return keys_of(folded(words_of(in.x[0]), in.x[1])); }

Value bits_body(const BodyArguments& in) {
  return random_bits(words_of(in.x[0]), in.sizes, static_cast<dtype>(in.option));
}

Value uniform_body(const BodyArguments& in) {
  const Value unit = unit_interval(in);
  const Value low = spread(in, 1);
  return stretched(unit, low, spread(in, 2));
}

Value normal_body(const BodyArguments& in) {
  const Value unit = unit_interval(in);
  const Value low = unit.element() == float32 ? ir::full_like(unit, std::nextafter(-1.0F, 0.0F))
                                              : ir::full_like(unit, std::nextafter(-1.0, 0.0));
  return inverse_erf(stretched(unit, low, ir::full_like(unit, 1))) * std::numbers::sqrt2;
}

Value bernoulli_body(const BodyArguments& in) {
  const Value unit = unit_interval(in);
  return ir::less(unit, spread(in, 1));
}

/// Twice the width of bits, modulo the span, so that the bias is negligible.
Value randint_body(const BodyArguments& in) {
  const auto type = static_cast<dtype>(in.option);
  const dtype bits = unsigned_like(type);
  const Value low = spread(in, 1);
  const Value high = spread(in, 2);
  const Value width = ir::convert(high - low, bits);
  const Value is_empty = ir::less_equal(high, low);
  const Value span = ir::select(is_empty, ir::full_like(width, 1), width);
  const auto modulo = [&](Value x) { return ir::apply(Op::remainder, x, span); };
  const Words key = words_of(in.x[0]);
  const auto draw = [&](int half) {
    return modulo(random_bits(folded(key, in.builder.fill(half)), in.sizes, bits));
  };

  const Value root = modulo(ir::full_like(span, std::uint64_t{1} << (4 * itemsize(type))));
  const Value weight = modulo(root * root);
  const Value upper = draw(0) * weight;
  return low + ir::convert(modulo(upper + draw(1)), type);
}

Argument checked_key(const operand& key, const Site& site) {
  Argument argument(key, site);
  if (argument.element() != uint32) {
    site.fail<dtype_error>("a key holds uint32, not {}; make one with random::key",
                           argument.element());
  }
  if (argument.shape() != ir::Shape{2}) {
    site.fail<shape_error>(
        "a key has shape (2,), not {}; index a batch of keys, or map over it with vmap",
        to_string(argument.shape()));
  }
  return argument;
}

Argument checked_integer(const operand& x, const Site& site) {
  Argument argument(x, site);
  if (!is_integer(argument.element()))
    site.fail<dtype_error>("it needs an integer, not {}", argument.element());
  if (argument.rank() != 0) {
    site.fail<shape_error>("it needs one integer, not shape {}; map over several with vmap",
                           to_string(argument.shape()));
  }
  return argument;
}

void require_dtype(bool holds, dtype type, std::string_view wanted, const Site& site) {
  if (!holds) site.fail<dtype_error>("it draws {}, not {}", wanted, type);
}

/// Runs a body over `sizes`, with parameters that broadcast to it.
array draw(const Site& site, Body body, const operand& key, const ir::Shape& sizes, dtype type,
           std::initializer_list<Converted> parameters = {}, const ir::Shape& trailing = {}) {
  const Argument words = checked_key(key, site);
  std::vector<const ir::Shape*> shapes;
  for (const Converted& parameter : parameters) {
    shapes.push_back(&parameter.argument.shape());
    if (common_shape(*shapes.back(), sizes) != sizes) {
      site.fail<shape_error>("a parameter of shape {} does not broadcast to the shape drawn, {}",
                             to_string(*shapes.back()), to_string(sizes));
    }
  }
  OpCall call(site, body);
  call.option = static_cast<std::int64_t>(type);
  call.add_input(words, uint32, {fixed(2)});
  const auto views = add_broadcast_sizes(call, sizes, shapes);
  const View* view = views.begin();
  for (const Converted& parameter : parameters)
    call.add_input(parameter.argument, parameter.as, *view++);
  return call.run(ir::join(sizes, trailing));
}

}  // namespace

array key(const operand& seed) {
  const Site site = site_of("random::key", seed);
  const Argument number = checked_integer(seed, site);
  OpCall call(site, key_body);
  call.add_input(number, number.element());
  return call.run({2});
}

array split(const operand& key, std::int64_t count) {
  const Site site = site_of("random::split", key);
  return draw(site, split_body, key, checked_shape(count, site), uint32, {}, {2});
}

array fold_in(const operand& key, const operand& data) {
  const Site site = site_of("random::fold_in", key);
  const Argument words = checked_key(key, site);
  const Argument number = checked_integer(data, site);
  OpCall call(site, fold_in_body);
  call.add_input(words, uint32, {fixed(2)});
  call.add_input(number, number.element());
  return call.run({2});
}

array bits(const operand& key, const shape& sizes, dtype type) {
  const Site site = site_of("random::bits", key);
  require_dtype(is_unsigned_integer(type), type, "unsigned integers", site);
  return draw(site, bits_body, key, checked_shape(sizes, site), type);
}

array uniform(const operand& key, const shape& sizes, dtype type, const operand& low,
              const operand& high) {
  const Site site = site_of("random::uniform", key);
  require_dtype(is_floating(type), type, "floats", site);
  return draw(site, uniform_body, key, checked_shape(sizes, site), type,
              {{{low, site}, type}, {{high, site}, type}});
}

array normal(const operand& key, const shape& sizes, dtype type) {
  const Site site = site_of("random::normal", key);
  require_dtype(is_floating(type), type, "floats", site);
  return draw(site, normal_body, key, checked_shape(sizes, site), type);
}

array randint(const operand& key, const shape& sizes, const operand& low, const operand& high,
              dtype type) {
  const Site site = site_of("random::randint", key);
  require_dtype(type == int32 || type == int64, type, "int32 or int64", site);
  return draw(site, randint_body, key, checked_shape(sizes, site), type,
              {{{low, site}, type}, {{high, site}, type}});
}

array bernoulli(const operand& key, const operand& p, const shape& sizes) {
  const Site site = site_of("random::bernoulli", key);
  const Argument chance(p, site);
  const dtype type = is_floating(chance.element()) ? chance.element() : float64;
  return draw(site, bernoulli_body, key, checked_shape(sizes, site), type, {{chance, type}});
}

array bernoulli(const operand& key, const operand& p) {
  return bernoulli(key, p, ir::to_sizes(Argument(p, site_of("random::bernoulli", key)).shape()));
}

}  // namespace jit::random
