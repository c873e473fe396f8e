#include "tests/support/reference_reductions.h"

#include <algorithm>

#include "tests/support/reference_elements.h"
#include "tests/support/reference_sum.h"

namespace tests {
namespace {

class Reducer {
 public:
  Reducer(const ir::Node& node, const Operands& x, const Sizes& sizes, Precision precision, Data& y)
      : node_(node), x_(x), sizes_(sizes), precision_(precision), y_(y) {}

  void run() {
    switch (node_.op) {
      case Op::reduce: reduce(); break;
      case Op::matmul: matmul(); break;
      default: convolution();
    }
  }

 private:
  [[nodiscard]] Element rounded(Element sum) const {
    return tests::rounded(sum, y_.type, precision_);
  }

  /// The elements that each element of a reduction combines.
  [[nodiscard]] std::vector<std::vector<Element>> groups() const {
    const ir::Axes& axes = node_.get<ir::Reduction>().axes;
    std::vector<std::vector<Element>> result(y_.count());
    Index kept;
    for_each_index(*x_[0], [&](const Index& index, std::size_t position) {
      kept.clear();
      for (int axis = 0; axis < std::ssize(index); ++axis) {
        if (std::ranges::count(axes, axis) == 0) kept.push_back(index[axis]);
      }
      result[position_of(kept, y_.sizes)].push_back(read(*x_[0], position));
    });
    return result;
  }

  [[nodiscard]] Element sum(const std::vector<Element>& terms) const {
    Sum total(y_.type);
    for (const Element& term : terms) total.add(term);
    return rounded(total.result(pairwise_roundings(total.terms())));
  }

  [[nodiscard]] Element product(const std::vector<Element>& factors) const {
    Element total{1};
    // The greatest and the least that a partial product can be, if far factors come together.
    Number greatest = 1;
    Number least = 1;
    for (const Element& factor : factors) {
      Sum step(y_.type);
      step.add(total, factor);
      const Number with_its_sign = total.value * factor.value;
      total = step.result(1);
      if (!is_floating(y_.type)) continue;
      total.value = with_its_sign;
      if (std::isnormal(factor.value) && std::abs(std::ilogb(factor.value) + 0.5) > 1)
        (std::abs(factor.value) > 1 ? greatest : least) *= std::abs(factor.value);
    }
    if (!is_floating(y_.type)) return total;
    const bool may_underflow = least * ulp(y_.type, 1) < ulp(y_.type, 0);
    if (may_underflow || std::isinf(nearest(y_.type, 2 * greatest))) total.slack = unbounded;
    return rounded(total);
  }

  [[nodiscard]] Element extreme(Op op, const std::vector<Element>& candidates) const {
    Element best{op == Op::maximum ? lowest(y_.type) : highest(y_.type)};
    for (const Element& x : candidates)
      best = reference_element(op, y_.type, y_.type, {best, x}, precision_);
    return best;
  }

  void reduce() {
    const Op op = node_.get<ir::Reduction>().combiner;
    std::size_t position = 0;
    for (const std::vector<Element>& group : groups()) {
      if (op == Op::add) {
        write(y_, position++, sum(group));
      } else {
        write(y_, position++, op == Op::multiply ? product(group) : extreme(op, group));
      }
    }
  }

  void matmul() {
    const std::size_t rows = y_.sizes[y_.sizes.size() - 2];
    const std::size_t columns = y_.sizes.back();
    const std::size_t depth = x_[0]->sizes.back();
    for (std::size_t i = 0; i < y_.count(); ++i) {
      const std::size_t row = i / columns;
      const std::size_t column = (row / rows * depth * columns) + (i % columns);
      Sum total(y_.type);
      for (std::size_t k = 0; k < depth; ++k) {
        total.add(read(*x_[0], (row * depth) + k), read(*x_[1], column + (k * columns)));
      }
      write(y_, i, rounded(total.result(total.terms())));
    }
  }

  /// Every element of the output meets every tap and input channel of its filter.
  void convolution() {
    const auto& how = node_.get<ir::Convolution>();
    const Sizes leads = evaluate(how.leads, sizes_);
    const bool is_forward = node_.op == Op::convolve;
    const Data& output = is_forward ? y_ : *x_[1];
    const Data& filter = is_forward ? *x_[1] : y_;
    const std::size_t rank = leads.size();
    std::vector<Sum> sums(y_.count(), Sum(y_.type));
    Index place(rank + 3);
    for_each_index(filter, [&](const Index& tap, std::size_t in_filter) {
      for_each_index(output, [&](const Index& index, std::size_t in_output) {
        if (index[rank + 1] != tap[rank] || index.back() != tap.back()) return;
        place = index;
        place.back() = tap[rank + 1];
        bool is_inside = true;
        for (std::size_t i = 0; i < rank; ++i) {
          place[i + 1] = (index[i + 1] * how.strides[i]) + (tap[i] * how.dilations[i]) - leads[i];
          is_inside &= place[i + 1] >= 0 && place[i + 1] < x_[0]->sizes[i + 1];
        }
        sums[is_forward ? in_output : in_filter].add(
            is_inside ? read(*x_[0], place) : Element{0},
            read(*x_[1], is_forward ? in_filter : in_output));
      });
    });
    for (std::size_t i = 0; i < sums.size(); ++i)
      write(y_, i, rounded(sums[i].result(sums[i].terms())));
  }

  const ir::Node& node_;
  const Operands& x_;
  const Sizes& sizes_;
  Precision precision_;
  Data& y_;
};

}  // namespace

void reference_reduction(const ir::Node& node, const Operands& x, const Sizes& sizes,
                         Precision precision, Data& y) {
  Reducer(node, x, sizes, precision, y).run();
}

}  // namespace tests
