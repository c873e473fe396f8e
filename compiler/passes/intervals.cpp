#include "compiler/passes/intervals.h"

#include <algorithm>
#include <cstring>

#include "runtime/visit_dtype.h"

namespace jit::passes {

using namespace ir;

Intervals::Interval Intervals::of_type(dtype type) {
  const int bits = type == bool_ ? 1 : 8 * std::min(itemsize(type), 8);
  const Wide low = is_signed_integer(type) ? -(Wide{1} << (bits - 1)) : 0;
  return {low, low + (Wide{1} << bits) - 1};
}

bool Intervals::reads(const Tensor& constant) {
  constexpr std::int64_t longest_scan = 1 << 22;
  return is_integer(constant.type()) && constant.count() <= longest_scan &&
         !constant.place().is_gpu() && !constant.is_adopted();
}

Intervals::Interval Intervals::of_elements(dtype type, const void* first, std::int64_t count) {
  Interval seen{of_type(type).high, of_type(type).low};
  runtime::visit_dtype(type, [&]<class T>(T value) {
    if constexpr (std::integral<T>) {
      for (std::int64_t i = 0; i < count; ++i) {
        std::memcpy(&value, static_cast<const std::byte*>(first) + (i * sizeof value),
                    sizeof value);
        seen = {std::min<Wide>(seen.low, value), std::max<Wide>(seen.high, value)};
      }
    }
  });
  return seen;
}

/// As if nothing wrapped.
std::optional<Intervals::Interval> Intervals::of_elementwise(const Node& node) const {
  const Interval a = known_[node.operands[node.op == Op::select ? 1 : 0]];
  const Interval b = known_[node.operands.back()];
  switch (node.op) {
    case Op::convert: return a;
    case Op::select: return Interval{std::min(a.low, b.low), std::max(a.high, b.high)};
    case Op::negate: return Interval{-a.high, -a.low};
    case Op::add: return Interval{a.low + b.low, a.high + b.high};
    case Op::subtract: return Interval{a.low - b.high, a.high - b.low};
    case Op::maximum: return Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::minimum: return Interval{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::equal:
      if (a.low == a.high && b.low == b.high) return Interval{a.low == b.low, a.low == b.low};
      break;
    case Op::less: return Interval{a.high < b.low, a.low < b.high};
    case Op::less_equal: return Interval{a.high <= b.low, a.low <= b.high};
    case Op::multiply: {
      if (std::min(a.high, b.high) > INT64_MAX) break;  // two of those can overflow even `Wide`
      const auto [low, high] =
          std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
      return Interval{low, high};
    }
    case Op::remainder:
      if (a.low == a.high && b.low == b.high && a.low >= 0 && b.low > 0)
        return Interval{a.low % b.low, a.low % b.low};
      if (b.low >= 0) return Interval{0, std::max<Wide>(b.high - 1, 0)};
      break;
    case Op::floor_divide:
      if (a.low >= 0 && b.low > 0) return Interval{a.low / b.high, a.high / b.low};
      break;
    case Op::bitwise_and:
      if (node.type.element == bool_) return Interval{a.low & b.low, a.high & b.high};
      if (a.low >= 0 || b.low >= 0) return Interval{0, b.low >= 0 ? b.high : a.high};
      break;
    default: break;
  }
  return std::nullopt;
}

std::optional<Intervals::Interval> Intervals::of_node(Value y) const {
  const Node& node = y.node();
  const auto below = [](const Dim& size) -> std::optional<Interval> {
    return size.is_constant() && size != 0 ? std::optional(Interval{0, size.constant() - 1})
                                           : std::nullopt;
  };
  switch (node.op) {
    case Op::fill: return of_elements(y.element(), node.get<Fill>().value.data(), 1);
    case Op::constant:
      if (!reads(node.get<Tensor>())) return std::nullopt;
      return of_elements(y.element(), node.get<Tensor>().data(), node.get<Tensor>().count());
    case Op::dimension:
      if (!node.get<Dim>().is_constant()) return std::nullopt;
      return Interval{node.get<Dim>().constant(), node.get<Dim>().constant()};
    case Op::iota: return below(y.shape()[node.get<Placement>().axes[0]]);
    case Op::argsort: return below(y.shape().back());
    case Op::reduce: {
      const auto& [combiner, axes] = node.get<Reduction>();
      const bool picks = combiner == Op::maximum || combiner == Op::minimum;
      if (!picks || !below(element_count(pick(y.operand(0).shape(), axes)))) return std::nullopt;
      [[fallthrough]];
    }
    case Op::broadcast:
    case Op::reshape:
    case Op::transpose:
    case Op::slice:
    case Op::sort:
    case Op::gather: return known_[node.operands[0]];
    default: break;
  }
  if (!is_elementwise(node.op) || is_inexact(y.operand(0).element())) return std::nullopt;
  return of_elementwise(node);
}

std::optional<Scalar> Intervals::decide(Value y) {
  if (is_inexact(y.element()) || is_inexact(y.operand(0).element())) return std::nullopt;
  for (auto id = static_cast<NodeId>(known_.size()); id <= y.id(); ++id) {
    const Value value(y.builder(), id);
    const Interval all = of_type(value.element());
    const Interval found = is_inexact(value.element()) ? all : of_node(value).value_or(all);
    const bool wraps = found.low < all.low || found.high > all.high || found.low > found.high;
    known_.push_back(wraps ? all : found);
  }
  const auto [low, high] = known_[y.id()];
  if (low != high) return std::nullopt;
  return Scalar(static_cast<std::uint64_t>(low)).to(y.element());
}

}  // namespace jit::passes
