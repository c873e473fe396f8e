#include "frontend/numpy/threefry.h"

#include <span>

#include "frontend/shapes.h"

namespace jit::frontend {
namespace {

using ir::Op;
using ir::Value;

// Giles's coefficients, highest degree first, in w = -log(1 - x^2) or its square root.
constexpr std::array central_32 = {2.81022636e-08,  3.43273939e-07, -3.5233877e-06,
                                   -4.39150654e-06, 0.00021858087,  -0.00125372503,
                                   -0.00417768164,  0.246640727,    1.50140941};
constexpr std::array tail_32 = {-0.000200214257, 0.000100950558, 0.00134934322,
                                -0.00367342844,  0.00573950773,  -0.0076224613,
                                0.00943887047,   1.00167406,     2.83297682};
constexpr std::array central_64 = {
    -3.64441206401782e-21,  -1.6850591381820166e-19, 1.28584807152564e-18,
    1.1157877678025181e-17, -1.333171662854621e-16,  2.0972767875968562e-17,
    6.637638134358324e-15,  -4.054566272975207e-14,  -8.151934197605472e-14,
    2.6335093153082323e-12, -1.2975133253453532e-11, -5.415412054294628e-11,
    1.0512122733215323e-09, -4.112633980346984e-09,  -2.9070369957882005e-08,
    4.2347877827932404e-07, -1.3654692000834679e-06, -1.3882523362786469e-05,
    0.00018673420803405714, -0.000740702534166267,   -0.006033670871430149,
    0.24015818242558962,    1.6536545626831027};
constexpr std::array tail_64 = {
    2.2137376921775787e-09, 9.075656193888539e-08,  -2.7517406297064545e-07,
    1.8239629214389228e-08, 1.5027403968909828e-06, -4.013867526981546e-06,
    2.9234449089955446e-06, 1.2475304481671779e-05, -4.7318229009055734e-05,
    6.828485145957318e-05,  2.4031110387097894e-05, -0.0003550375203628475,
    0.0009532893797373805,  -0.0016882755560235047, 0.002491442096107851,
    -0.003751208507569241,  0.005370914553590064,   1.0052589676941592,
    3.0838856104922208};
constexpr std::array far_tail_64 = {
    -2.7109920616438573e-11, -2.555641816996525e-10,  1.5076572693500548e-09,
    -3.789465440126737e-09,  7.61570120807834e-09,    -1.496002662714924e-08,
    2.914795345090108e-08,   -6.771199775845234e-08,  2.2900482228026655e-07,
    -9.9298272942317e-07,    4.526062597223154e-06,   -1.968177810553167e-05,
    7.599527703001776e-05,   -0.00021503011930044477, -0.00013871931833623122,
    1.0103004648645344,      4.849906401408584};

Value polynomial(Value x, std::span<const double> coefficients) {
  Value sum = ir::full_like(x, coefficients.front());
  for (const double coefficient : coefficients.subspan(1)) sum = sum * x + coefficient;
  return sum;
}

}  // namespace

Words threefry(const Words& key, Words counter) {
  static constexpr std::array<std::array<int, 4>, 2> rotations = {
      {{13, 15, 26, 6}, {17, 29, 16, 24}}};
  const std::array schedule{key[0], key[1], key[0] ^ key[1] ^ 0x1BD11BDA};
  auto& [a, b] = counter;
  const auto inject = [&](int group) {
    counter[0] = counter[0] + broadcast_value(schedule[group % 3], counter[0].shape());
    counter[1] =
        counter[1] + broadcast_value(schedule[(group + 1) % 3] + group, counter[1].shape());
  };
  inject(0);
  for (int group = 0; group < 5; ++group) {
    for (const int rotation : rotations[group % 2]) {
      a = a + b;
      const Value high = b << rotation;
      b = (high | (b >> (32 - rotation))) ^ a;
    }
    inject(group + 1);
  }
  return counter;
}

Words halves_of(Value x) {
  const Value wide = ir::convert(x, uint64);
  return {ir::convert(wide >> 32, uint32), ir::convert(wide, uint32)};
}

Value random_bits(const Words& key, const ir::Shape& shape, dtype type) {
  const Value position = key[0].builder().iota({ir::element_count(shape)}, 0);
  const auto [a, b] = threefry(key, halves_of(ir::reshape(position, shape)));
  if (type != uint64) return ir::convert(a ^ b, type);
  const Value high = ir::convert(a, uint64) << 32;
  return high | ir::convert(b, uint64);
}

Value inverse_erf(Value x) {
  const Value w = -ir::apply(Op::log1p, x * -x);
  const Value root = ir::apply(Op::sqrt, w);
  const bool single = x.element() == float32;
  const Value central =
      single ? polynomial(w - 2.5, central_32) : polynomial(w - 3.125, central_64);
  Value tail = single ? polynomial(root - 3, tail_32) : polynomial(root - 3.25, tail_64);
  if (!single) {
    const Value far_tail = polynomial(root - 5, far_tail_64);
    tail = ir::select(ir::less(w, 16), tail, far_tail);
  }
  return ir::select(ir::less(w, single ? 5 : 6.25), central, tail) * x;
}

}  // namespace jit::frontend
