#include "compiler/codegen/special_math.h"

#include <array>
#include <limits>
#include <numbers>

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/inline_math.h"
#include "compiler/codegen/lanes.h"

namespace jit::codegen {
namespace {

using std::numbers::sqrt2;

constexpr double infinity = std::numeric_limits<double>::infinity();

// The inverse of erf. With w = -log(1 - x^2), erfinv(x) / x is smooth in w and tends to sqrt(w).
// These are Chebyshev fits, highest degree first.

/// erfinv(x) / x in w - 1.5, for w up to 4
constexpr std::array erfinv_center = {
    -3.507373860372127e-17,  5.920759249334369e-16,   -2.5887346563793814e-15,
    -1.5754297875767053e-14, 1.7961760142830688e-13,  8.872865781266918e-14,
    -8.323970304683766e-12,  2.2777005159252e-11,     3.027305912676415e-10,
    -2.019733582835248e-09,  -7.232314130955233e-09,  1.1770357251810445e-07,
    -6.5075436348242e-08,    -5.3727739683235395e-06, 2.3288167930432097e-05,
    0.00017766931513531965,  -0.00209232793038537,    0.0008797647126624195,
    0.2503624453424528,      1.2520638405834421};
/// erfinv(x) / x - sqrt(w) in sqrt(w) - 3, for w from 4 to 25
constexpr std::array erfinv_tail = {
    -9.705182922372042e-14, 1.4624742546817204e-12,  -8.384302884455979e-12,
    1.6019051546564848e-11, 5.463956600459376e-11,   -3.8467229966610434e-10,
    7.681604226885923e-10,  5.432802446290124e-10,   -6.187517785735994e-09,
    1.2639438117675366e-08, 9.545456662278367e-10,   -6.679594027929129e-08,
    1.6413947900285596e-07, -7.79631554458611e-08,   -6.414186282160752e-07,
    1.9997900297551524e-06, -1.654279144132642e-06,  -5.947964700819419e-06,
    2.193551162102833e-05,  -2.287296518471752e-05,  -4.646075650178361e-05,
    0.00020551656934413284, -0.00028312435422030055, -0.00014889810096856926,
    0.001483737336791974,   -0.0035587940160030974,  0.005685182418266618,
    -0.007643805570058251,  0.00944552201198212,     0.0016752766933997832,
    -0.16702320127172926};
/// The same in w^(-1/4) - 0.3125, for w from 25 to 750
constexpr std::array erfinv_far_tail = {
    -537510607898.7057,  44516077510.519875, 57361353237.8041,    -2339248102.0608573,
    -2435182327.3372874, 55154199.55514606,  57249826.71973785,   -710409.231765269,
    -849439.0067527174,  8272.254944786866,  7075.727987544807,   405.22066651429,
    -224.63940961922285, 67.66547052261974,  -30.966566780369103, 14.826045526027958,
    -4.93690136628045,   3.097648500737692,  -2.533330043713562,  0.7298722221363274,
    -0.9327817704109457, 1.0314329685234518, 0.3801932318857549,  -0.3804289917269175,
    -0.10797805369866162};

/// erfinv(x) / x, given 1 - x^2.
Code erfinv_ratio(Code complement) {
  const Code w = -emit_log(complement);
  const Code root = unary("math.sqrt", w);
  const Code center = polynomial(w - 1.5, erfinv_center);
  const Code tail = polynomial(root - 3, erfinv_tail);
  const Code far_tail = polynomial(1 / unary("math.sqrt", root) - 0.3125, erfinv_far_tail);
  return select(w < 4, center, root + select(w < 25, tail, far_tail));
}

// The gamma function. Its logarithm is zero at 1, at 2 and twice between most negative integers. To
// be accurate there, the function itself is computed to twice the precision.

/// A number and its rounding error.
struct Wide {
  Code high;
  Code low;
};

Wide times(const Wide& a, Code b) {
  const Code product = a.high * b;
  return {product, fused(a.low, b, fused(a.high, b, -product))};
}

Wide plus(const Wide& a, double high, double low) {
  const Code sum = a.high + high;
  const Code added = sum - a.high;
  const Code lost = a.high - (sum - added);
  return {sum, a.low + (lost + (high - added) + low)};
}

Wide over(const Wide& a, const Wide& b) {
  const Code rough = a.high / b.high;
  const Code left_over = fused(-rough, b.high, a.high);
  const Code correction = (left_over + fused(-rough, b.low, a.low)) / b.high;
  const Code quotient = rough + correction;
  return {quotient, correction - (quotient - rough)};
}

Wide choose(Code condition, const Wide& a, const Wide& b) {
  return {select(condition, a.high, b.high), select(condition, a.low, b.low)};
}

/// The Taylor series of 1 / gamma(1 + t), highest degree first.
constexpr std::array reciprocal_gamma_series = {
    2.736030048608e-23,     -2.0542335517666728e-22, 1.337351730493693e-22,
    1.7144063219273374e-20, -2.29874568443537e-19,   1.4123806553180319e-18,
    1.1866922547516004e-18, -1.1812593016974588e-16, 1.2267786282382608e-15,
    -5.348122539423018e-15, -2.0583260535665066e-14, 5.100370287454476e-13,
    -3.696805618642206e-12, 7.782263439905071e-12,   1.0434267116911005e-10,
    -1.18127457048702e-09,  5.002007644469223e-09,   6.116095104481416e-09,
    -2.056338416977607e-07, 1.133027231981696e-06,   -1.2504934821426706e-06,
    -2.013485478078824e-05, 0.0001280502823881162,   -0.00021524167411495098,
    -0.0011651675918590652, 0.0072189432466631,      -0.009621971527876973,
    -0.04219773455554433,   0.16653861138229148,     -0.04200263503409524,
    -0.6558780715202539,    std::numbers::egamma,    1.0};
/// The rounding errors of its last terms, which are all that matter in float64 for |t| <= 1/2.
constexpr std::array reciprocal_gamma_errors = {4.397255556595848e-28,   -2.9298419956825035e-27,
                                                -1.0052356155716208e-25, -1.538123614056751e-26,
                                                -2.693458298171306e-25,  -3.0061601618645134e-24,
                                                -4.622235212104869e-23,  -2.66214092271898e-23,
                                                3.0488773972037385e-23,  -9.359124499198967e-21,
                                                2.3758686180729364e-21,  5.659947853880981e-20,
                                                -3.6006537063394283e-19, -5.300031368830263e-19,
                                                -3.3579992682480134e-18, 1.0189144546842026e-17,
                                                1.4920306285650505e-18,  2.137185197068536e-17,
                                                -4.942915152430645e-18,  0.0};
constexpr auto leading_terms =
    std::span(reciprocal_gamma_series).last(reciprocal_gamma_errors.size());

/// 1 / gamma(1 + t) for |t| <= 1/2, to at least twice the precision of `type`.
Wide reciprocal_gamma(Code t, dtype type) {
  const Code zero = constant_like(t, 0);
  if (type == float32) return {polynomial(t, leading_terms), zero};
  const std::size_t small_terms = reciprocal_gamma_series.size() - leading_terms.size();
  Wide sum{polynomial(t, std::span(reciprocal_gamma_series).first(small_terms)), zero};
  for (std::size_t i = 0; i < leading_terms.size(); ++i)
    sum = plus(times(sum, t), leading_terms[i], reciprocal_gamma_errors[i]);
  return sum;
}

/// `start` times first, first + 1, ..., which are `count` in all. A lane that is done multiplies by
/// 1, which is exact, so its value does not depend on its neighbours.
Wide rising_product(const Wide& start, Code first, Code count) {
  CodeBuilder& builder = *first.builder;
  const Code longest = fold_lanes(count, [](Code a, Code b) { return greater(a, b); });
  const auto step = [&](Code i, const Codes& state) -> Codes {
    const Code k = cast(i, float64);
    const Code factor = first + k;
    const auto [high, low] = times({state[0], state[1]}, select(k < count, factor, 1));
    return {high, low};
  };
  const Codes product = builder.loop(builder.constant(std::int64_t{0}), cast(longest, int64), 1,
                                     {start.high, start.low}, step);
  return {product[0], product[1]};
}

/// lgamma(x) + addend for x >= 16, by Stirling's series.
Code stirling(Code x, Code addend) {
  constexpr std::array series = {-691.0 / 360360, 1.0 / 1188, -1.0 / 1680,
                                 1.0 / 1260,      -1.0 / 360, 1.0 / 12};
  constexpr double offset = 0.4189385332046727;  // (log(2 pi) - 1) / 2
  const Code u = 1 / x;
  const Code rest = multiply_add(polynomial(u * u, series), u, offset) + addend;
  return multiply_add(emit_log(x) - 1, x - 0.5, rest);
}

// The digamma function.

constexpr double digamma_root = 1.4616321449683622;
constexpr double digamma_root_error = 9.549995429965697e-17;

/// The polynomial (p(v) - p(at)) / (v - at), for p(v) = v `series`(v).
template <std::size_t N>
constexpr std::array<double, N> divided_difference(std::array<double, N> series, double at) {
  for (std::size_t i = 1; i < N; ++i) series[i] += series[i - 1] * at;
  return series;
}

/// digamma(x) - digamma(root), by the recurrence and then the asymptotic series. Every term has the
/// factor `distance`, which is x - root, and one sign, so nothing cancels.
Code digamma_of_positive(Code x, Code distance) {
  constexpr int steps = 10;
  constexpr double u0 = 1 / (digamma_root + steps);
  // digamma(1 / u) = -log(u) - u / 2 - u^2 series(u^2)
  constexpr std::array series = {-3617.0 / 8160, 1.0 / 12,  -691.0 / 32760, 1.0 / 132,
                                 -1.0 / 240,     1.0 / 252, -1.0 / 120,     1.0 / 12};
  constexpr std::array difference = divided_difference(series, u0 * u0);

  const Code u = 1 / (x + steps);
  Code sum = multiply_add(polynomial(u * u, difference), u + u0, 0.5) * u * u0;
  for (int k = steps - 1; k > 0; --k) sum = sum + 1 / (digamma_root + k) / (x + k);
  const Code rest = multiply_add(distance, sum, emit_log1p(distance * u0));
  // The first term rules near the pole, where its plain form rounds less.
  return select(x < 0.5, rest + 1 / digamma_root - 1 / x, rest + distance / x / digamma_root);
}

/// pi / tan(pi t) for |t| <= 1/2: its pole and its zeros, times a Chebyshev fit in t^2.
Code pi_cotangent(Code t) {
  constexpr std::array excess = {5.336813850980542,    -4.669712119005856, 3.77329416995772,
                                 -0.46123829850445486, 0.9434864404110705, 0.618995126611595,
                                 0.6725140566021608,   0.666158178463467,  0.6667061170202347,
                                 0.6666980187241812,   0.6667979109624553, 0.6671967558174449,
                                 0.6688378672037106,   0.6758809977918955, 0.7101318663035472};
  const Code square = t * t;
  const Code rough = fused(t * -4, t, 1) / t;
  const Code factor = polynomial(square, excess) * square;
  return select(equal(factor, 0), rough, multiply_add(rough, factor, rough));
}

}  // namespace

Code emit_erfinv(Code given) {
  const Code x = cast(given, float64);
  return cast(erfinv_ratio(fused(-x, x, 1)) * x, given.element());
}

Code emit_ndtri(Code given) {
  const Code p = cast(given, float64);
  const Code ratio = erfinv_ratio(fused(-p, p, p) * 4);
  return cast(ratio * fused(p, 2 * sqrt2, -sqrt2), given.element());
}

Code emit_lgamma(Code given) {
  const Code x = cast(given, float64);
  const Code size = absolute(x);
  const Code n = unary("math.roundeven", x);
  const Code t = x - n;
  const Wide middle = reciprocal_gamma(t, given.element());

  // Near the origin, the recurrence leads from 1 + t to x by factors that are exact.
  const Code is_near = (x > -128) & (x < 16);
  const Code descends = n < 1;
  const Wide one{constant_like(x, 1), constant_like(x, 0)};
  const Wide product = rising_product(choose(descends, middle, one), select(descends, -t, t + 1),
                                      select(is_near, absolute(n - 1), 0));
  const Wide reciprocal = over(choose(descends, product, middle), choose(descends, one, product));

  // Far below it, |gamma(x)| gamma(|x|) = pi / |x sin(pi t)|. Both cases share one logarithm.
  const Code sine_over_pi = t * middle.high * polynomial(-t, leading_terms);
  const Code log = emit_log(absolute(select(is_near, reciprocal.high, x * sine_over_pi)));
  const Code near = 0 - (log + reciprocal.low / reciprocal.high);
  const Code far = stirling(size, select(descends, log, 0));

  const Code is_infinite = (descends & equal(t, 0)) | equal(size, infinity);
  const Code finite = select(is_near, near, select(descends, -far, far));
  return cast(select(is_infinite, infinity, finite), given.element());
}

Code emit_digamma(Code given) {
  const Code x = cast(given, float64);
  const Code is_negative = x < 0;
  const Code distance =
      absolute(x) - select(is_negative, constant_like(x, digamma_root - 1), digamma_root);
  const Code direct =
      digamma_of_positive(select(is_negative, 1 - x, x), distance - digamma_root_error);
  const Code t = x - unary("math.roundeven", x);
  const Code reflected =
      select(equal(t, 0), std::numeric_limits<double>::quiet_NaN(), direct - pi_cotangent(t));
  return cast(select(is_negative, reflected, select(equal(x, infinity), x, direct)),
              given.element());
}

}  // namespace jit::codegen
