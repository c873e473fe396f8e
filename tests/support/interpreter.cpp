#include "tests/support/interpreter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/ir/sizes.h"
#include "tests/support/device.h"
#include "tests/support/reference_matrices.h"

namespace tests {
namespace {

using Index = Sizes;
using Operands = std::vector<const Data*>;

std::int64_t position_of(const Index& index, const Sizes& sizes) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (index[axis] < 0 || index[axis] >= sizes[axis]) throw std::out_of_range("a bad index");
    position = (position * sizes[axis]) + index[axis];
  }
  return position;
}

/// Calls `visit(index, position)` for every element of `data`, in row-major order.
template <class Visit>
void for_each_index(const Data& data, const Visit& visit) {
  Index index(data.sizes.size());
  for (std::size_t position = 0; position < data.count(); ++position) {
    visit(index, position);
    for (std::size_t axis = index.size(); axis-- > 0;) {
      if (++index[axis] < data.sizes[axis]) break;
      index[axis] = 0;
    }
  }
}

Element read(const Data& data, std::size_t position) {
  return {data.values[position], data.slack[position]};
}

Element read(const Data& data, const Index& index) {
  return read(data, position_of(index, data.sizes));
}

void write(Data& data, std::size_t position, Element element) {
  data.values[position] = element.value;
  data.slack[position] = element.slack;
}

/// A sum of products, kept wider than its dtype.
class Sum {
 public:
  explicit Sum(dtype type) : type_(type) {}

  void add(Element a, Element b = {1}) {
    ++terms_;
    if (!is_floating(type_)) {
      bits_ += bits_of(a.value) * bits_of(b.value);
      return;
    }
    total_ += a.value * b.value;
    magnitude_ += std::abs(a.value * b.value);
    inherited_ += (a.slack * std::abs(b.value)) + (b.slack * (std::abs(a.value) + a.slack));
  }

  [[nodiscard]] Number terms() const { return terms_; }

  /// The result, if no term goes through more than `roundings` roundings.
  [[nodiscard]] Element result(Number roundings) const {
    if (!is_floating(type_)) return {wrapped(type_, bits_)};
    return {total_, inherited_ + (roundings * ulp(type_, 1) / 2 * (magnitude_ + inherited_))};
  }

 private:
  dtype type_;
  std::int64_t terms_ = 0;
  std::uint64_t bits_ = 0;
  Number total_ = 0;
  Number magnitude_ = 0;
  Number inherited_ = 0;
};

/// NumPy's pairwise sum adds runs of 16 in order, and the runs as a tree.
Number pairwise_roundings(Number terms) {
  return terms <= 16 ? terms : 16 + std::ceil(std::log2(terms / 16));
}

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
      case Op::reduce: reduce(); break;
      case Op::matmul: matmul(); break;
      case Op::convolve:
      case Op::filter_gradient: convolution(); break;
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
      case Op::collective:  // of a group of one, and no shift
        y_.values = x_[0]->values;
        break;
      case Op::copy: return *x_[0];
      case Op::print:
      case Op::deliver:
      case Op::assign: break;
      default: is_complex(y_.type) != is_complex(x_[0]->type) ? change_kind() : elementwise();
    }
    return std::move(y_);
  }

 private:
  template <class Compute>
  void generate(const Compute& compute) {
    for_each_index(y_, [&](const Index& index, std::size_t i) { write(y_, i, compute(index)); });
  }

  [[nodiscard]] Element rounded(Element sum) const {
    if (precision_ == Precision::extended) return {sum.value};
    const Number value = nearest(y_.type, sum.value);
    return {value, sum.slack + std::abs(value - sum.value)};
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

  void gather() {
    for (std::size_t i = 0; i < y_.count(); ++i) write(y_, i, read(*x_[0], selected(i, 1)));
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
      write(y_, i, adds_in_any_order(op) ? in_any_order(result, sum) : result);
    }
  }

  /// A GPU promises no order for the terms of a scatter or of a running total.
  [[nodiscard]] bool adds_in_any_order(std::optional<Op> op) const {
    return op == Op::add && is_floating(y_.type) && precision_ != Precision::extended &&
           tested_device().is_gpu();
  }

  [[nodiscard]] Element in_any_order(Element in_order, const Sum& sum) const {
    if (sum.terms() <= 2 || !std::isfinite(in_order.value)) return in_order;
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

  void sort() {
    argsort();
    for (std::size_t i = 0; i < y_.count(); ++i)
      write(y_, i,
            read(*x_[0], i - (i % y_.sizes.back()) + static_cast<std::size_t>(y_.values[i])));
  }

  void argsort() {
    const std::int64_t length = y_.sizes.back();
    for (std::size_t first = 0; first < y_.count(); first += length) {
      const std::span row = std::span(y_.values).subspan(first, length);
      std::iota(row.begin(), row.end(), 0);
      std::ranges::sort(row, {}, [&](Number i) {
        const Number key = x_[0]->values[first + static_cast<std::size_t>(i)];
        return std::tuple(std::isnan(key), std::isnan(key) ? 0 : key, i);
      });
    }
  }

  /// Between real values and complex ones, which are pairs.
  void change_kind() {
    for (std::size_t i = 0; i < y_.count(); ++i) {
      if (!is_complex(y_.type)) {
        write(y_, i, read(*x_[0], (2 * i) + (node_.op == Op::imag ? 1 : 0)));
      } else if (i % 2 < x_.size()) {
        write(y_, i, read(*x_[i % 2], i / 2));
      }
    }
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
    for (const Element& factor : factors) {
      Sum step(y_.type);
      step.add(total, factor);
      total = step.result(1);
    }
    return rounded(total);
  }

  [[nodiscard]] Element extreme(Op op, const std::vector<Element>& candidates) const {
    Element best{op == Op::maximum ? lowest(y_.type) : highest(y_.type)};
    for (const Element& x : candidates) {
      const Element next =
          reference_element(op, y_.type, y_.type, {{{best.value}, {x.value}}}, precision_);
      best = {next.value, std::max({best.slack, x.slack, next.slack})};
    }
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

  void check() const {
    if (x_[0]->values[0] != 0) return;
    Sizes details;
    for (std::size_t i = 1; i < x_.size(); ++i) details.push_back(x_[i]->values[0]);
    throw FailedCheck(details);
  }

  void elementwise() {
    std::array<Element, 3> operands;
    for (std::size_t i = 0; i < y_.count(); ++i) {
      for (std::size_t j = 0; j < x_.size(); ++j) operands[j] = read(*x_[j], i);
      write(y_, i,
            reference_element(node_.op, real_dtype(x_[0]->type), real_dtype(y_.type), operands,
                              precision_));
    }
  }

  const ir::Node& node_;
  const Operands& x_;
  const Sizes& sizes_;
  Precision precision_;
  Data y_;
};

std::int64_t evaluate(const ir::Atom& atom, const Sizes& sizes) {
  if (atom.is_variable()) return atom.id == ir::Dim::steps_id ? sizes.back() : sizes.at(atom.id);
  const std::int64_t a = tests::evaluate(atom.left, sizes);
  const std::int64_t b = tests::evaluate(atom.right, sizes);
  if (atom.kind == ir::Atom::Kind::minimum) return std::min(a, b);
  if (atom.kind == ir::Atom::Kind::maximum) return std::max(a, b);
  return b == 0 ? 0 : static_cast<std::int64_t>(std::floor(static_cast<Number>(a) / b));
}

}  // namespace

std::int64_t evaluate(const ir::Dim& dim, const Sizes& sizes) {
  std::int64_t total = dim.constant();
  for (const ir::Term& term : dim.terms()) {
    std::int64_t product = term.coefficient;
    for (const auto& factor : term.factors) product *= evaluate(*factor, sizes);
    total += product;
  }
  return total;
}

Sizes evaluate(const ir::Shape& shape, const Sizes& sizes) {
  Sizes result;
  for (const ir::Dim& dim : shape) result.push_back(evaluate(dim, sizes));
  return result;
}

DataList interpret(const ir::Graph& graph, const Inputs& inputs, Precision precision) {
  if (inputs.arguments.size() != graph.parameters.size()) {
    throw std::invalid_argument("each parameter needs an argument");
  }
  DataList computed(graph.size());
  Operands value_of(graph.size());
  for (std::size_t i = 0; i < graph.parameters.size(); ++i) {
    const ir::Type& type = graph[graph.parameters[i]].type;
    const Data& argument = inputs.arguments[i];
    if (argument.type != type.element || argument.sizes != evaluate(type.shape, inputs.sizes)) {
      throw std::invalid_argument("an argument does not have its parameter's type");
    }
    value_of[graph.parameters[i]] = &argument;
  }
  for (ir::NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::parameter || graph[id].op == Op::result) continue;
    Operands operands;
    for (const ir::NodeId operand : graph[id].operands) operands.push_back(value_of[operand]);
    if (graph[id].op == Op::measure) {  // it starts again, knowing the size
      const auto value = [&](const ir::Atom& size) -> std::optional<ir::Dim> {
        if (ir::Dim(size) != graph[id].get<ir::Dim>()) return std::nullopt;
        return static_cast<std::int64_t>(operands[0]->values[0]);
      };
      return interpret(ir::with_sizes(graph, value), inputs, precision);
    }
    if (ir::is_region(graph[id].op)) {
      Inputs own{{}, inputs.sizes};
      for (const Data* operand : operands) own.arguments.push_back(*operand);
      ir::NodeId next = id;
      for (Data& result : interpret_region(graph[id], std::move(own), precision)) {
        computed[++next] = std::move(result);
        value_of[next] = &computed[next];
      }
      continue;
    }
    computed[id] = Evaluation(graph[id], operands, inputs.sizes, precision).result();
    value_of[id] = &computed[id];
  }
  DataList outputs;
  for (const ir::NodeId id : graph.outputs) outputs.push_back(*value_of[id]);
  return outputs;
}

}  // namespace tests
