#pragma once

#include <cmath>

#include "tests/support/reference_math.h"

namespace tests {

/// A sum of products, kept wider than its dtype.
class Sum {
 public:
  explicit Sum(dtype type) : type_(type) {}

  void add(Element a, Element b = {1}) {
    ++terms_;
    is_bounded_ &= a.slack < unbounded && b.slack < unbounded;
    if (!is_floating(type_)) {
      bits_ += bits_of(a.value) * bits_of(b.value);
      return;
    }
    const Number product = a.value * b.value;
    total_ += product;
    if (!std::isfinite(product)) {
      is_bounded_ &= !a.may_cross(0) && !b.may_cross(0);
      return;
    }
    magnitude_ += std::abs(product);
    inherited_ += (a.slack * std::abs(b.value)) + (b.slack * (std::abs(a.value) + a.slack));
  }

  [[nodiscard]] Number terms() const { return terms_; }

  /// The result, if no term goes through more than `roundings` roundings.
  [[nodiscard]] Element result(Number roundings) const {
    if (!is_floating(type_)) return {wrapped(type_, bits_), is_bounded_ ? 0 : unbounded};
    const Number reach = magnitude_ + inherited_;
    const Number underflow = reach > negligible ? terms_ * ulp(type_, 0) / 2 : 0;
    const Number slack = inherited_ + (roundings * ulp(type_, 1) / 2 * reach) + underflow;
    // Whether a partial sum overflows depends on the order.
    if (!is_bounded_ || std::isinf(nearest(type_, magnitude_ + slack))) return {total_, unbounded};
    return {total_, std::isfinite(total_) ? slack : 0};
  }

 private:
  dtype type_;
  std::int64_t terms_ = 0;
  std::uint64_t bits_ = 0;
  Number total_ = 0;
  Number magnitude_ = 0;  ///< of the finite terms
  Number inherited_ = 0;
  bool is_bounded_ = true;
};

/// NumPy's pairwise sum adds runs of 16 in order, and the runs as a tree.
inline Number pairwise_roundings(Number terms) {
  return terms <= 16 ? terms : 16 + std::ceil(std::log2(terms / 16));
}

}  // namespace tests
