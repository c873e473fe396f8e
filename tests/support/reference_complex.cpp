#include "tests/support/reference_complex.h"

#include <algorithm>
#include <complex>
#include <numbers>

namespace tests {
namespace {

using Complex = std::complex<Number>;
using Parts = std::array<Data, 2>;

/// A real array, such as an index, stands for itself beside either part.
Parts parts_of(const Data& z) {
  if (!is_complex(z.type)) return {z, z};
  Parts parts = {Data(real_dtype(z.type), z.sizes), Data(real_dtype(z.type), z.sizes)};
  for (std::size_t i = 0; i < z.count(); ++i) {
    parts[i % 2].values[i / 2] = z.values[i];
    parts[i % 2].slack[i / 2] = z.slack[i];
  }
  return parts;
}

Data joined(const Parts& parts) {
  Data z(complex_dtype(parts[0].type), parts[0].sizes);
  for (std::size_t i = 0; i < z.count(); ++i) {
    z.values[i] = parts[i % 2].values[i / 2];
    z.slack[i] = parts[i % 2].slack[i / 2];
  }
  return z;
}

Complex function_of(Op op, Complex z, Complex w) {
  using std::numbers::ln2_v;
  switch (op) {
    case Op::divide: return z / w;
    case Op::pow: return std::exp(w * std::log(z));
    case Op::sqrt: return std::sqrt(z);
    case Op::exp: return std::exp(z);
    case Op::exp2: return std::exp(z * ln2_v<Number>);
    case Op::expm1: return std::exp(z / Number{2}) * std::sinh(z / Number{2}) * Number{2};
    case Op::log: return std::log(z);
    case Op::log2: return std::log(z) / ln2_v<Number>;
    case Op::log10: return std::log10(z);
    case Op::log1p:
      return std::abs(z) < 0.5 ? std::atanh(z / (z + Number{2})) * Number{2}
                               : std::log(z + Number{1});
    case Op::sin: return std::sin(z);
    case Op::cos: return std::cos(z);
    case Op::tan: return std::tan(z);
    case Op::asin: return std::asin(z);
    case Op::acos: return std::acos(z);
    case Op::atan: return std::atan(z);
    case Op::sinh: return std::sinh(z);
    case Op::cosh: return std::cosh(z);
    case Op::tanh: return std::tanh(z);
    case Op::asinh: return std::asinh(z);
    case Op::acosh: return std::acosh(z);
    case Op::atanh: return std::atanh(z);
    default: throw Undecided("the interpreter lacks this complex function");
  }
}

/// The real and imaginary parts of the first operand, and then of the last.
using Four = std::array<Element, 4>;

Four elements_at(const Operands& x, std::size_t i) {
  Four four;
  for (std::size_t j = 0; j < 2 * x.size(); ++j)
    four[j] = {x[j / 2]->values[(2 * i) + (j % 2)], x[j / 2]->slack[(2 * i) + (j % 2)]};
  return four;
}

/// Errors are in ulps of the magnitude, for operands as large as those of docs/complex.md.
Number slack_of(Op op, dtype type, const Four& x, Complex result) {
  constexpr Number ulps = 6;
  constexpr Number largest_operand = 100;
  unsigned uncertain = 0;
  for (std::size_t j = 0; j < x.size(); ++j) {
    if (!(std::abs(x[j].value) + x[j].slack < largest_operand) || x[j].slack > 0.01)
      return unbounded;
    uncertain |= x[j].slack > 0 ? 1U << j : 0;
  }
  Number furthest = 0;
  for (unsigned corner = 0; uncertain != 0 && corner <= uncertain; ++corner) {
    if ((corner & ~uncertain) != 0) continue;
    std::array<Number, 4> moved{};
    for (std::size_t j = 0; j < x.size(); ++j)
      moved[j] = x[j].slack == 0
                     ? x[j].value
                     : x[j].value + (((corner >> j) & 1) != 0 ? x[j].slack : -x[j].slack);
    const Number distance =
        std::abs(function_of(op, {moved[0], moved[1]}, {moved[2], moved[3]}) - result);
    // So far off, it is beside a pole or across a cut.
    if (!(distance < (0.1 * std::abs(result)) + 1e-6)) return unbounded;
    furthest = std::max(furthest, distance);
  }
  const Number magnitude = std::abs(result);
  // The reference's own power loses a bit for each doubling of the exponent.
  const Number spread = op == Op::pow ? 1 + (std::abs(std::log(magnitude)) / 100) : 1;
  const bool is_in_range = std::isfinite(nearest(type, 4 * magnitude)) && std::isfinite(spread);
  return is_in_range ? (2 * furthest) + (spread * ulps * ulp(type, magnitude)) : unbounded;
}

class ComplexEvaluation {
 public:
  ComplexEvaluation(const ir::Node& node, const Operands& x, const Sizes& sizes,
                    Precision precision)
      : node_(node), x_(x), sizes_(sizes), precision_(precision) {
    for (const Data* operand : x) parts_.push_back(parts_of(*operand));
  }

  [[nodiscard]] Data result() const {
    switch (node_.op) {
      case Op::constant: return Data(node_.get<ir::Tensor>());
      case Op::fill: return fill();
      case Op::complex: return joined({*x_[0], *x_[1]});
      case Op::imag: return parts_[0][1];
      case Op::convert: return convert();
      case Op::multiply:
      case Op::scale:
      case Op::matmul:
      case Op::convolve:
      case Op::filter_gradient: return product();
      case Op::maximum:
      case Op::minimum:
      case Op::equal:
      case Op::not_equal:
      case Op::less:
      case Op::less_equal: return by_order();
      case Op::solve:
      case Op::linalg: throw Undecided("the interpreter's matrices are real");
      case Op::stop_gradient:
      case Op::select:
      case Op::add:
      case Op::subtract:
      case Op::negate: return each_part();
      default: return ir::is_elementwise(node_.op) ? function() : each_part();
    }
  }

 private:
  [[nodiscard]] Data zeros() const {
    return {node_.type.element, evaluate(node_.type.shape, sizes_)};
  }

  /// A node like this one, on real operands.
  [[nodiscard]] Data real(Op op, const Operands& x) const {
    const ir::Type type{real_dtype(node_.type.element), node_.type.shape};
    return reference_node({op, {}, node_.attributes, type, {}}, x, sizes_, precision_);
  }

  [[nodiscard]] Data fill() const {
    const Data one(ir::Tensor::copy_of(node_.type.element, {}, node_.get<ir::Fill>().value.data()));
    Data y = zeros();
    for (std::size_t i = 0; i < y.count(); ++i) y.values[i] = one.values[i % 2];
    return y;
  }

  [[nodiscard]] Data each_part() const {
    std::array<Operands, 2> sides;
    for (const Parts& operand : parts_) {
      for (const int side : {0, 1}) sides[side].push_back(&operand[side]);
    }
    return joined({real(node_.op, sides[0]), real(node_.op, sides[1])});
  }

  [[nodiscard]] Data convert() const {
    Data first = real(Op::convert, {parts_[0].data()});
    if (!is_complex(x_[0]->type)) return joined({first, Data(first.type, first.sizes)});
    const Data second = real(Op::convert, {&parts_[0][1]});
    if (is_complex(node_.type.element)) return joined({first, second});
    return node_.type.element == bool_ ? real(Op::bitwise_or, {&first, &second}) : first;
  }

  [[nodiscard]] Data product() const {
    const auto pair = [&](Op sign, int side) {
      const Data first = real(node_.op, {parts_[0].data(), &parts_[1][side]});
      const Data second = real(node_.op, {&parts_[0][1], &parts_[1][1 - side]});
      return real(sign, {&first, &second});
    };
    Data y = joined({pair(Op::subtract, 0), pair(Op::add, 1)});
    for (std::size_t i = 0; i < y.count() && precision_ == Precision::declared; ++i) {
      if (!std::isfinite(y.values[i]) || !std::isfinite(y.values[i ^ 1])) y.slack[i] = unbounded;
      if (node_.op != Op::scale) continue;
      // Only a factor that is surely zero in both parts hides an infinity or a NaN.
      const Four x = elements_at(x_, i / 2);
      const auto is_zero = [&](int j) { return x[j].value == 0 && x[j].slack <= negligible; };
      const bool vanishes = (is_zero(0) && is_zero(1)) || (is_zero(2) && is_zero(3));
      if (!vanishes && !std::ranges::all_of(
                           x, [](Element part) { return std::isfinite(part.value + part.slack); }))
        y.slack[i] = unbounded;
    }
    return y;
  }

  /// By the real part, and then by the imaginary part.
  [[nodiscard]] Data by_order() const {
    Data y = zeros();
    for (std::size_t i = 0; i < x_[0]->count() / 2; ++i) {
      const Four x = elements_at(x_, i);
      const int side = x[0].value == x[2].value ? 1 : 0;
      const bool is_sure =
          have_one_order(x[0], x[2]) && have_one_order(x[side], x[2 + side]) &&
          (x[0].value != x[2].value || x[1].value != x[3].value || y.type == bool_) &&
          std::ranges::none_of(
              x, [](Element part) { return std::isnan(part.value) || part.slack == unbounded; });
      const Number a = x[side].value;
      const Number b = x[2 + side].value;
      if (y.type == bool_) {
        y.values[i] = reference_element(node_.op, float64, bool_, {{{a}, {b}}}, precision_).value;
        y.slack[i] = is_sure || precision_ == Precision::extended ? 0 : unbounded;
        continue;
      }
      const int winner = (node_.op == Op::maximum) == (a > b) ? 0 : 2;
      for (const int part : {0, 1}) {
        y.values[(2 * i) + part] = x[winner + part].value;
        y.slack[(2 * i) + part] =
            is_sure || precision_ == Precision::extended ? x[winner + part].slack : unbounded;
      }
    }
    return y;
  }

  [[nodiscard]] Data function() const {
    Data y = zeros();
    const bool is_rounded = precision_ == Precision::declared;
    for (std::size_t i = 0; i < y.count() / 2; ++i) {
      const Four x = elements_at(x_, i);
      const Complex result =
          function_of(node_.op, {x[0].value, x[1].value}, {x[2].value, x[3].value});
      y.values[2 * i] = is_rounded ? nearest(y.type, result.real()) : result.real();
      y.values[(2 * i) + 1] = is_rounded ? nearest(y.type, result.imag()) : result.imag();
      y.slack[2 * i] = y.slack[(2 * i) + 1] =
          is_rounded ? slack_of(node_.op, y.type, x, result) : 0;
    }
    return y;
  }

  const ir::Node& node_;
  const Operands& x_;
  const Sizes& sizes_;
  Precision precision_;
  std::vector<Parts> parts_;
};

}  // namespace

Data reference_complex(const ir::Node& node, const Operands& x, const Sizes& sizes,
                       Precision precision) {
  return ComplexEvaluation(node, x, sizes, precision).result();
}

}  // namespace tests
