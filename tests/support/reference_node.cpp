// One node of real numbers, by its definition.
#include "tests/support/reference_node.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "tests/support/device.h"
#include "tests/support/reference_complex.h"
#include "tests/support/reference_elements.h"
#include "tests/support/reference_matrices.h"
#include "tests/support/reference_reductions.h"
#include "tests/support/reference_sum.h"

namespace tests {
namespace {

/// One node, on the values of its operands.
class Evaluation {
 public:
  Evaluation(const ir::Node& node, const Operands& x, const Sizes& sizes, Precision precision)
      : node_(node),
        x_(x),
        sizes_(sizes),
        precision_(precision),
        y_(node.type.element, evaluate(node.type.shape, sizes)) {}

  Data result() && {
    switch (node_.op) {
      case Op::constant: return Data(node_.get<ir::Tensor>());
      case Op::fill: fill(); break;
      case Op::iota: iota(); break;
      case Op::dimension: y_.values[0] = evaluate(node_.get<ir::Dim>(), sizes_); break;
      case Op::broadcast: broadcast(); break;
      case Op::collective:  // of a group of one, and no shift
      case Op::reshape: reshape(); break;
      case Op::transpose: transpose(); break;
      case Op::slice: slice(); break;
      case Op::pad: pad(); break;
      case Op::concatenate: concatenate(); break;
      case Op::gather: gather(); break;
      case Op::update: update(); break;
      case Op::scatter: scatter(); break;
      case Op::cumulative: cumulative(); break;
      case Op::sort: sort(); break;
      case Op::argsort: argsort(); break;
      case Op::reduce:
      case Op::matmul:
      case Op::convolve:
      case Op::filter_gradient: reference_reduction(node_, x_, sizes_, precision_, y_); break;
      case Op::solve:
      case Op::linalg:
      case Op::library:
        reference_matrices(node_, x_, y_);
        generate([&](const Index& index) { return rounded(read(y_, index)); });
        break;
      case Op::check: check(); break;
      case Op::require:
        if (evaluate(node_.get<ir::Requirement>().slack, sizes_) < 0)
          throw FailedCheck(evaluate(node_.get<ir::Requirement>().details, sizes_));
        break;
      case Op::copy: return *x_[0];
      case Op::print:
      case Op::deliver:
      case Op::assign: break;
      default: elementwise();
    }
    if (node_.op >= Op::scatter && node_.op != Op::select) free_the_bits_of_nans();
    return std::move(y_);
  }

 private:
  template <class Compute>
  void generate(const Compute& compute) {
    for_each_index(y_, [&](const Index& index, std::size_t i) { write(y_, i, compute(index)); });
  }

  [[nodiscard]] Element rounded(Element sum) const {
    return tests::rounded(sum, y_.type, precision_);
  }

  /// A NaN that has been computed may be any NaN.
  void free_the_bits_of_nans() {
    for (std::size_t i = 0; i < y_.count(); ++i) {
      if (std::isnan(y_.values[i])) y_.slack[i] = std::max(y_.slack[i], either_zero);
    }
  }

  void fill() {
    const Data one(ir::Tensor::copy_of(y_.type, {}, node_.get<ir::Fill>().value.data()));
    std::ranges::fill(y_.values, one.values[0]);
  }

  void iota() {
    const int axis = node_.get<ir::Placement>().axes[0];
    generate([&](const Index& index) { return Element{static_cast<Number>(index[axis])}; });
  }

  void broadcast() {
    const ir::Axes& axes = node_.get<ir::Placement>().axes;
    Index source(axes.size());
    generate([&](const Index& index) {
      for (std::size_t i = 0; i < axes.size(); ++i) source[i] = index[axes[i]];
      return read(*x_[0], source);
    });
  }

  void reshape() {
    y_.values = x_[0]->values;
    y_.slack = x_[0]->slack;
  }

  void transpose() {
    const auto& axes = node_.get<ir::Axes>();
    Index source(axes.size());
    generate([&](const Index& index) {
      for (std::size_t i = 0; i < axes.size(); ++i) source[axes[i]] = index[i];
      return read(*x_[0], source);
    });
  }

  /// Calls `visit` with each position in `small` and the one in `large` that the window gives it.
  template <class Visit>
  void for_each_in_window(const Data& small, const Data& large, const Visit& visit) const {
    const Sizes starts = evaluate(node_.get<ir::Window>().starts, sizes_);
    const Sizes steps = evaluate(node_.get<ir::Window>().steps, sizes_);
    Index outer(starts.size());
    for_each_index(small, [&](const Index& index, std::size_t position) {
      for (std::size_t i = 0; i < outer.size(); ++i) outer[i] = starts[i] + (index[i] * steps[i]);
      visit(position, static_cast<std::size_t>(position_of(outer, large.sizes)));
    });
  }

  void slice() {
    for_each_in_window(y_, *x_[0], [&](auto to, auto from) { write(y_, to, read(*x_[0], from)); });
  }

  void pad() {
    for_each_in_window(*x_[0], y_, [&](auto from, auto to) { write(y_, to, read(*x_[0], from)); });
  }

  void update() {
    y_ = *x_[0];
    for_each_in_window(*x_[1], y_, [&](auto from, auto to) { write(y_, to, read(*x_[1], from)); });
  }

  void concatenate() {
    const int axis = node_.get<int>();
    Index source;
    generate([&](const Index& index) {
      source = index;
      auto part = x_.begin();
      while (source[axis] >= (*part)->sizes[axis]) source[axis] -= (*part++)->sizes[axis];
      return read(**part, source);
    });
  }

  /// The position in operand 0 that the indices, operands `first` onwards, give an element of the
  /// selection.
  [[nodiscard]] std::size_t selected(std::size_t position, std::size_t first) const {
    const Sizes& sizes = x_[0]->sizes;
    const std::size_t indexed = x_.size() - first;
    std::size_t inner = 1;
    for (std::size_t axis = indexed; axis < sizes.size(); ++axis) inner *= sizes[axis];
    std::size_t outer = 0;
    for (std::size_t axis = 0; axis < indexed; ++axis) {
      const Number wanted = x_[first + axis]->values[position / inner];
      outer = (outer * sizes[axis]) +
              static_cast<std::size_t>(std::clamp<Number>(wanted, 0, sizes[axis] - 1));
    }
    return (outer * inner) + (position % inner);
  }

  void doubt_by_indices(std::size_t first) {
    for (std::size_t i = first; i < x_.size(); ++i) {
      if (std::ranges::count(x_[i]->slack, unbounded) > 0) std::ranges::fill(y_.slack, unbounded);
    }
  }

  void gather() {
    for (std::size_t i = 0; i < y_.count(); ++i) write(y_, i, read(*x_[0], selected(i, 1)));
    doubt_by_indices(1);
  }

  void scatter() {
    std::vector<std::vector<Element>> arrivals(y_.count());
    for (std::size_t i = 0; i < y_.count(); ++i) arrivals[i].push_back(read(*x_[0], i));
    for (std::size_t i = 0; i < x_[1]->count(); ++i)
      arrivals[selected(i, 2)].push_back(read(*x_[1], i));
    const std::optional<Op> op = node_.get<ir::Combiner>().op;
    for (std::size_t i = 0; i < y_.count(); ++i) {
      Element result = op ? arrivals[i].front() : arrivals[i].back();
      for (std::size_t j = 1; op && j < arrivals[i].size(); ++j)
        result = combined(*op, result, arrivals[i][j]);
      Sum sum(y_.type);
      for (const Element term : arrivals[i]) sum.add(term);
      if (adds_in_any_order(op)) result = in_any_order(result, sum);
      if (adds_in_any_order(op) && y_.type == float32)
        result.slack += lost_by_flushing(arrivals[i]);
      write(y_, i, result);
    }
    doubt_by_indices(2);
  }

  /// A GPU promises no order for the terms of a scatter or of a running total.
  [[nodiscard]] bool adds_in_any_order(std::optional<Op> op) const {
    return op == Op::add && is_floating(y_.type) && precision_ != Precision::extended &&
           tested_device().is_gpu();
  }

  /// A GPU's atomic addition flushes subnormal terms and sums to zero. Only a tiny term makes one.
  static Number lost_by_flushing(const std::vector<Element>& terms) {
    constexpr Number least_normal = std::numeric_limits<float>::min();
    const auto is_tiny = [&](Element term) {
      return (term.value != 0 || term.slack > 0) &&
             std::abs(term.value) - term.slack < least_normal * 0x1p24;
    };
    return std::ranges::any_of(terms, is_tiny) ? 2 * least_normal * terms.size() : 0;
  }

  [[nodiscard]] Element in_any_order(Element in_order, const Sum& sum) const {
    if (sum.terms() <= 2) return in_order;
    return rounded(sum.result(sum.terms() - 1));
  }

  [[nodiscard]] Element combined(Op op, Element a, Element b) const {
    return reference_element(op, y_.type, y_.type, {a, b}, precision_);
  }

  void cumulative() {
    const auto& reduction = node_.get<ir::Reduction>();
    generate([&](Index index) {
      const Element term = read(*x_[0], index);
      return index[reduction.axes[0]]-- == 0 ? term
                                             : combined(reduction.combiner, read(y_, index), term);
    });
    if (!adds_in_any_order(reduction.combiner)) return;
    std::vector<Sum> sums;
    generate([&](Index index) {
      const Element in_order = read(y_, index);
      const Element term = read(*x_[0], index);
      const bool is_first = index[reduction.axes[0]]-- == 0;
      sums.push_back(is_first ? Sum(y_.type) : sums[position_of(index, y_.sizes)]);
      sums.back().add(term);
      return in_any_order(in_order, sums.back());
    });
  }

  /// Calls `visit` with the start of each row, and its positions in stable order.
  template <class Visit>
  void for_each_order(const Visit& visit) const {
    std::vector<std::size_t> order(y_.sizes.back());
    for (std::size_t first = 0; first < y_.count(); first += order.size()) {
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](std::size_t i) {
        const Number key = x_[0]->values[first + i];
        return std::tuple(std::isnan(key), std::isnan(key) ? 0 : key, i);
      });
      visit(first, order, std::ranges::max(std::span(x_[0]->slack).subspan(first, order.size())));
    }
  }

  /// The kth least of a row moves no further than the row's elements do.
  void sort() {
    for_each_order([&](std::size_t first, const auto& order, Number widest) {
      for (std::size_t i = 0; i < order.size(); ++i)
        write(y_, first + i, {x_[0]->values[first + order[i]], widest});
    });
  }

  void argsort() {
    for_each_order([&](std::size_t first, const auto& order, Number widest) {
      for (std::size_t i = 0; i < order.size(); ++i)
        write(y_, first + i, {static_cast<Number>(order[i]), widest});
    });
  }

  void check() const {
    if (decision_in(*x_[0]) != 0) return;
    Sizes details;
    for (std::size_t i = 1; i < x_.size(); ++i) details.push_back(x_[i]->values[0]);
    throw FailedCheck(details);
  }

  void elementwise() {
    std::array<Element, 3> operands;
    for (std::size_t i = 0; i < y_.count(); ++i) {
      for (std::size_t j = 0; j < x_.size(); ++j) operands[j] = read(*x_[j], i);
      write(y_, i, reference_element(node_.op, x_[0]->type, y_.type, operands, precision_));
    }
  }

  const ir::Node& node_;
  const Operands& x_;
  const Sizes& sizes_;
  Precision precision_;
  Data y_;
};

/// A running total of 16-bit floats is kept in float32.
Data widened(ir::Node node, const Operands& x, const Sizes& sizes, Precision precision) {
  const dtype type = std::exchange(node.type.element, float32);
  Data y = Evaluation(node, x, sizes, precision).result();
  y.type = type;
  for (std::size_t i = 0; i < y.count(); ++i)
    write(y, i, reference_element(Op::convert, float32, type, {read(y, i)}, precision));
  return y;
}

}  // namespace

Data reference_node(const ir::Node& node, const Operands& x, const Sizes& sizes,
                    Precision precision) {
  if (ir::has_value(node.op) &&
      (is_complex(node.type.element) || (!x.empty() && is_complex(x[0]->type))))
    return reference_complex(node, x, sizes, precision);
  if (is_half(node.type.element) && (node.op == Op::cumulative || node.op == Op::scatter))
    return widened(node, x, sizes, precision);
  return Evaluation(node, x, sizes, precision).result();
}

}  // namespace tests
