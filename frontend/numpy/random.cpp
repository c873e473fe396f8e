#include <jit/random.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "frontend/hidden_key.h"
#include "frontend/map_op.h"
#include "frontend/numpy/threefry.h"
#include "frontend/promotion.h"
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

/// The key that `split` puts in row `i`.
Words subkey(const Words& key, int i) { return folded(key, key[0].builder().fill(i)); }

int mantissa_bits(dtype type) {
  switch (type) {
    case bfloat16: return 7;
    case float16: return 10;
    case float32: return 23;
    default: return 52;
  }
}

/// Random bits as the mantissa of a number in [1, 2), less 1.
Value unit_interval(const Words& key, const ir::Shape& sizes, dtype type) {
  const dtype drawn = type == bfloat16 ? uint8 : unsigned_like(type);
  const Value bits = random_bits(key, sizes, drawn) >> (8 * itemsize(drawn) - mantissa_bits(type));
  const Value mantissa = ir::convert(bits, unsigned_like(type));
  return ir::bitcast(mantissa | Scalar(1).to(type).bits(), type) - 1;
}

Value unit_interval(const BodyArguments& in) {
  return unit_interval(words_of(in.x[0]), in.sizes, static_cast<dtype>(in.option));
}

Value stretched(Value unit, Value low, Value high) {
  return ir::apply(Op::maximum, low, unit * (high - low) + low);
}

Value stretched(Value unit, double low) {
  const Value start = ir::full_like(unit, low);
  return stretched(unit, start, ir::full_like(unit, 1));
}

Value standard_normal(const Words& key, const ir::Shape& sizes, dtype type) {
  const double above_minus_one = std::ldexp(0.5, -mantissa_bits(type)) - 1;
  const Value u = stretched(unit_interval(key, sizes, type), above_minus_one);
  return ir::convert(inverse_erf(ir::convert(u, as_accumulator(type))), type) * std::numbers::sqrt2;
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
  const auto type = static_cast<dtype>(in.option);
  const Words key = words_of(in.x[0]);
  if (!is_complex(type)) return standard_normal(key, in.sizes, type);
  const auto part = [&](int i) {
    return standard_normal(subkey(key, i), in.sizes, real_dtype(type)) / std::numbers::sqrt2;
  };
  const Value real = part(0);
  return ir::complex(real, part(1));
}

Value shifted_normal_body(const BodyArguments& in) {
  const Value standard = normal_body(in);
  const Value deviation = standard * spread(in, 2);
  return spread(in, 1) + deviation;
}

Value exponential_body(const BodyArguments& in) {
  return -ir::apply(Op::log1p, -unit_interval(in));
}

Value gumbel_body(const BodyArguments& in) {
  const Value unit = unit_interval(in);
  const Scalar least_normal = Scalar(std::uint64_t{1} << mantissa_bits(unit.element()));
  const Value u = stretched(unit, Scalar::load(unit.element(), least_normal.data()).as<double>());
  return -ir::apply(Op::log, -ir::apply(Op::log, u));
}

Value bernoulli_body(const BodyArguments& in) {
  const Value unit = unit_interval(in);
  return ir::less(unit, spread(in, 1));
}

/// Whether each integer is above the range of `type`.
Value exceeds(Value x, dtype type) {
  const auto highest = Scalar::highest(type).as<std::uint64_t>();
  return ir::less(std::min(highest, Scalar::highest(x.element()).as<std::uint64_t>()), x);
}

/// The nearest integers of `type`.
Value saturated(Value x, dtype type) {
  const auto lowest = Scalar::lowest(type).as<std::int64_t>();
  const Value floor =
      ir::full_like(x, std::max(lowest, Scalar::lowest(x.element()).as<std::int64_t>()));
  const Value raised = ir::convert(ir::apply(Op::maximum, x, floor), type);
  const Value ceiling = ir::full_like(raised, Scalar::highest(type));
  return ir::select(exceeds(x, type), ceiling, raised);
}

/// Twice the width of bits, and at least 64, modulo the span, so that the bias is negligible.
Value randint_body(const BodyArguments& in) {
  const auto type = static_cast<dtype>(in.option);
  const dtype bits = itemsize(type) == 8 ? uint64 : uint32;
  const Value low = saturated(spread(in, 1), type);
  const Value end = spread(in, 2);
  const Value high = saturated(end, type);
  const Value start = ir::convert(low, bits);
  const Value gap = ir::convert(high, bits) - start;
  const Value width = gap + ir::convert(exceeds(end, type), bits);
  const Value is_empty = ir::less_equal(high, low);
  const Value span = ir::select(is_empty, ir::full_like(width, 1), width);
  // The span of all the bits wraps to 0.
  const Value is_whole = ir::equal(span, 0);
  const auto modulo = [&](Value x) {
    return ir::select(is_whole, x, ir::apply(Op::remainder, x, span));
  };
  const Words key = words_of(in.x[0]);
  const auto draw = [&](int half) {
    return modulo(random_bits(subkey(key, half), in.sizes, bits));
  };

  const Value root = modulo(ir::full_like(span, std::uint64_t{1} << (4 * itemsize(bits))));
  const Value weight = modulo(root * root);
  const Value upper = draw(0) * weight;
  return ir::convert(start + modulo(upper + draw(1)), type);
}

Argument checked_key(const operand& key, const Site& site) {
  Argument argument(key, site);
  if (argument.element() != uint32) {
    site.fail<dtype_error>("a key holds uint32, not {}; make one with random::key",
                           argument.element());
  }
  require_sizes(site, same(argument.shape(), ir::Shape{2}),
                "a key has shape (2,), not {}; index a batch of keys, or map over it with vmap",
                argument.shape());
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

Argument checked_real(const operand& x, const Site& site) {
  Argument argument(x, site);
  if (is_complex(argument.element())) {
    site.fail<dtype_error>("its parameters are real, not {}; take their real parts first",
                           argument.element());
  }
  return argument;
}

/// Stands for the key in a call that has none.
constexpr const operand* hidden = nullptr;

/// Runs a body over `sizes`, with parameters that broadcast to it.
array draw(const Site& site, Body body, const operand* key, const shape& drawn, dtype type,
           std::initializer_list<Converted> parameters = {}, const ir::Shape& trailing = {}) {
  const ir::Shape sizes = checked_shape(drawn, site);
  std::vector<const ir::Shape*> shapes;
  for (const Converted& parameter : parameters) {
    shapes.push_back(&parameter.argument.shape());
    if (!broadcasts_to(*shapes.back(), sizes)) {
      site.fail<shape_error>("a parameter of shape {} does not broadcast to the shape drawn, {}",
                             to_string(*shapes.back()), to_string(sizes));
    }
  }
  // The hidden key moves on only once the call is known to be good.
  const array fresh = key == hidden ? next_hidden_key(site) : array();
  OpCall call(site, body);
  call.option = static_cast<std::int64_t>(type);
  call.add_input(checked_key(key == hidden ? operand(fresh) : *key, site), uint32, {fixed(2)});
  const auto views = add_broadcast_sizes(call, sizes, shapes);
  const View* view = views.begin();
  for (const Converted& parameter : parameters)
    call.add_input(parameter.argument, parameter.as, *view++);
  return call.run(ir::join(sizes, trailing));
}

array draw_floats(const Site& site, Body body, const operand* key, const shape& sizes, dtype type,
                  std::initializer_list<Converted> parameters = {}) {
  require_dtype(is_floating(type), type, "real floats", site);
  return draw(site, body, key, sizes, type, parameters);
}

array draw_normal(const Site& site, const operand* key, const shape& sizes, dtype type) {
  require_dtype(is_inexact(type), type, "real or complex floats", site);
  return draw(site, normal_body, key, sizes, type);
}

array draw_integers(const Site& site, const operand* key, const shape& sizes, const Argument& low,
                    const Argument& high, dtype type) {
  require_dtype(is_integer(type), type, "integers", site);
  const auto whole = [](const Argument& x) {
    return is_integer(x.element()) ? x.element() : int64;
  };
  return draw(site, randint_body, key, sizes, type, {{low, whole(low)}, {high, whole(high)}});
}

/// The floats that go with these parameters.
dtype float_beside(std::initializer_list<Argument> parameters, const Site& site) {
  const dtype type = result_type(parameters, site);
  return is_floating(type) ? type : default_float();
}

array draw_beside(const Site& site, Body body, const Argument& first, const Argument& second,
                  const shape& sizes) {
  const dtype type = float_beside({first, second}, site);
  return draw(site, body, hidden, sizes, type, {{first, type}, {second, type}});
}

/// The value of a parameter that is a plain number, or else NaN, of which no comparison holds.
long double plain_value(const Argument& x) {
  const std::optional<Scalar>& number = x.number();
  if (!number) return std::numeric_limits<long double>::quiet_NaN();
  if (is_signed_integer(number->type())) return number->as<std::int64_t>();
  if (is_unsigned_integer(number->type())) return number->as<std::uint64_t>();
  return number->as<double>();
}

}  // namespace

array key(const operand& seed) {
  const Site site = site_of("random::key", seed);
  const Argument number = checked_integer(seed, site);
  OpCall call(site, key_body);
  call.add_input(number, number.element());
  return call.run({2});
}

array split(const operand& key, const dim& count) {
  const Site site = site_of("random::split", key);
  return draw(site, split_body, &key, count, uint32, {}, {2});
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
  return draw(site, bits_body, &key, sizes, type);
}

array uniform(const operand& key, const shape& sizes, dtype type, const operand& low,
              const operand& high) {
  const Site site = site_of("random::uniform", key);
  return draw_floats(site, uniform_body, &key, sizes, type,
                     {{checked_real(low, site), type}, {checked_real(high, site), type}});
}

array normal(const operand& key, const shape& sizes, dtype type) {
  return draw_normal(site_of("random::normal", key), &key, sizes, type);
}

array exponential(const operand& key, const shape& sizes, dtype type) {
  return draw_floats(site_of("random::exponential", key), exponential_body, &key, sizes, type);
}

array gumbel(const operand& key, const shape& sizes, dtype type) {
  return draw_floats(site_of("random::gumbel", key), gumbel_body, &key, sizes, type);
}

array randint(const operand& key, const shape& sizes, const operand& low, const operand& high,
              dtype type) {
  const Site site = site_of("random::randint", key);
  return draw_integers(site, &key, sizes, checked_real(low, site), checked_real(high, site), type);
}

array bernoulli(const operand& key, const operand& p, const shape& sizes) {
  const Site site = site_of("random::bernoulli", key);
  const Argument chance = checked_real(p, site);
  const dtype type = float_beside({chance}, site);
  return draw(site, bernoulli_body, &key, sizes, type, {{chance, type}});
}

array bernoulli(const operand& key, const operand& p) {
  return bernoulli(key, p, users_shape(Argument(p, site_of("random::bernoulli", key)).shape()));
}

void seed(std::int64_t number, detail::here where) {
  seed_hidden_key(number, site_of("random::seed", where));
}

array rand(const shape& sizes, dtype type, detail::here where) {
  return draw_floats(site_of("random::rand", where), unit_interval, hidden, sizes, type);
}

array randn(const shape& sizes, dtype type, detail::here where) {
  return draw_normal(site_of("random::randn", where), hidden, sizes, type);
}

array uniform(const operand& low, const operand& high, const shape& sizes) {
  const Site site = site_of("random::uniform", low);
  return draw_beside(site, uniform_body, checked_real(low, site), checked_real(high, site), sizes);
}

array normal(const operand& mean, const operand& deviation, const shape& sizes) {
  const Site site = site_of("random::normal", mean);
  const Argument scale = checked_real(deviation, site);
  if (plain_value(scale) < 0)
    site.fail<error>("a standard deviation cannot be negative, and this is {}", plain_value(scale));
  return draw_beside(site, shifted_normal_body, checked_real(mean, site), scale, sizes);
}

array randint(const operand& low, const operand& high, const shape& sizes) {
  const Site site = site_of("random::randint", low);
  const Argument start = checked_real(low, site);
  const Argument end = checked_real(high, site);
  if (plain_value(start) >= plain_value(end)) {
    site.fail<error>("there is no integer in [{}, {}); high must be above low", plain_value(start),
                     plain_value(end));
  }
  return draw_integers(site, hidden, sizes, start, end, int64);
}

}  // namespace jit::random
