#include "compiler/passes/solitary.h"

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/nest_builder.h"

namespace jit::passes {
namespace {

using namespace ir;

constexpr std::size_t most_interleaved_parts = 64;

/// Frees the sequential axes along which a scatter's writes cannot meet: those that some
/// coordinate of `at` counts along, with no other sequential axis to undo it.
void free_distinct_axes(Nest& nest, const Shape& at) {
  const std::vector<AxisSet> varies = dependences(nest);
  const auto follows_data = [&](const Dim& coordinate, std::size_t axis) {
    return any_atom(coordinate, [&](const Atom& atom) {
      return atom.kind == Atom::Kind::loaded && has_axis(varies[atom.id], axis);
    });
  };
  for (const Dim& coordinate : at) {
    std::vector<std::size_t> moving;
    for (std::size_t axis = 0; axis < nest.axes.size(); ++axis) {
      if (nest.axes[axis].role == Axis::Role::sequential &&
          (mentions(coordinate, nest.axes[axis].variable) || follows_data(coordinate, axis))) {
        moving.push_back(axis);
      }
    }
    if (moving.size() != 1 || follows_data(coordinate, moving[0])) continue;
    const std::optional<Dim> stride = stride_of(coordinate, nest.axes[moving[0]].variable);
    if (stride && stride->is_constant()) nest.axes[moving[0]].role = Axis::Role::parallel;
  }
}

class SolitaryRoot {
 public:
  SolitaryRoot(const Graph& graph, std::span<const std::string_view> roots, NodeId id)
      : graph_(graph), roots_(roots), id_(id), node_(graph[id]) {}

  [[nodiscard]] std::vector<Nest> nests() const {
    switch (node_.op) {
      case Op::concatenate: return concatenation();
      case Op::copy: return {copy(node_.operands[0], whole_window(shape()))};
      case Op::update:
        return {copy(node_.operands[0], whole_window(shape())),
                copy(node_.operands[1], node_.get<Window>())};
      case Op::scatter: return {copy(node_.operands[0], whole_window(shape())), scatter()};
      case Op::cumulative: return {running_total()};
      case Op::sort:
      case Op::argsort: return {sort()};
      case Op::library: return {records()};
      case Op::check: return {verdict()};
      default: return {};
    }
  }

 private:
  [[nodiscard]] const Shape& shape() const { return node_.type.shape; }

  /// A nest over an operand, in which `ordered` axes run one step at a time.
  [[nodiscard]] NestBuilder over(NodeId operand, const Axes& ordered = {}) const {
    NestBuilder builder(graph_, roots_, graph_[operand].type.shape, ordered,
                        Axis::Role::sequential);
    builder.location = node_.location;
    return builder;
  }

  [[nodiscard]] Nest copy(NodeId source, const Window& window) const {
    NestBuilder builder = over(source);
    builder.store(id_, flatten(window.place_of(builder.point()), shape()),
                  builder.read(source, builder.point()));
    return builder.finish();
  }

  /// Whether the parts are alike and share cache lines, which a nest for each would fetch again.
  [[nodiscard]] bool interleaves(int axis) const {
    const Shape& each = graph_[node_.operands[0]].type.shape;
    const auto is_alike = [&](NodeId part) { return graph_[part].type.shape == each; };
    return element_count(take_front(each, axis)) != 1 &&
           node_.operands.size() <= most_interleaved_parts &&
           is_at_most(element_count(drop_front(each, axis)) * itemsize(node_.type.element),
                      cache_line_bytes) &&
           std::ranges::all_of(node_.operands, is_alike);
  }

  [[nodiscard]] Nest interleaving(int axis) const {
    NestBuilder builder = over(node_.operands[0]);
    Window window = whole_window(shape());
    for (const NodeId part : node_.operands) {
      builder.store(id_, flatten(window.place_of(builder.point()), shape()),
                    builder.read(part, builder.point()));
      window.starts[axis] = window.starts[axis] + graph_[part].type.shape[axis];
    }
    return builder.finish();
  }

  [[nodiscard]] std::vector<Nest> concatenation() const {
    const int axis = node_.get<int>();
    if (interleaves(axis)) return {interleaving(axis)};
    std::vector<Nest> nests;
    Window window = whole_window(shape());
    for (const NodeId part : node_.operands) {
      nests.push_back(copy(part, window));
      window.starts[axis] = window.starts[axis] + graph_[part].type.shape[axis];
    }
    return nests;
  }

  [[nodiscard]] Nest scatter() const {
    const NodeId updates = node_.operands[1];
    NestBuilder builder = over(updates, axis_range(0, graph_[node_.operands[2]].type.rank()));
    const Shape at = builder.follow(std::span(node_.operands).subspan(2), builder.point(), shape());
    const Dim offset = flatten(at, shape());
    const dtype type = node_.type.element;
    InstructionId value = builder.read(updates, builder.point());
    if (const std::optional<Op> combiner = node_.get<Combiner>().op) {
      value = builder.apply(*combiner, type, {builder.load(id_, type, offset), value});
    }
    builder.store(id_, offset, value);
    Nest nest = builder.finish();
    nest.is_scatter = true;
    free_distinct_axes(nest, at);
    return nest;
  }

  /// Each step reads back what the one before it stored, so the other axes keep their order.
  [[nodiscard]] Nest running_total() const {
    const auto& [combiner, axes] = node_.get<Reduction>();
    const dtype type = node_.type.element;
    NestBuilder builder = over(node_.operands[0], axes);
    const Dim& step = builder.point()[axes[0]];
    Shape before = builder.point();
    before[axes[0]] = max(step - 1, 0);
    const InstructionId term = builder.read(node_.operands[0], builder.point());
    const InstructionId total =
        builder.apply(combiner, type, {builder.load(id_, type, flatten(before, shape())), term});
    const InstructionId is_first =
        builder.apply(Op::equal, bool_, {builder.position(step), builder.position(0)});
    builder.store(id_, flatten(builder.point(), shape()),
                  builder.apply(Op::select, type, {is_first, term, total}));
    return builder.finish();
  }

  [[nodiscard]] Nest sort() const {
    Nest keys = copy(node_.operands[0], whole_window(shape()));
    keys.is_sort = true;
    keys.stores_order = node_.op == Op::argsort;
    return keys;
  }

  /// Puts each matrix at the start of its record.
  [[nodiscard]] Nest records() const {
    const NodeId matrices = node_.operands[0];
    NestBuilder builder = over(matrices);
    const Shape& point = builder.point();
    const Dim within = flatten(drop_front(point, 1), drop_front(graph_[matrices].type.shape, 1));
    builder.store(id_, flatten({point[0], within}, shape()), builder.read(matrices, point));
    return builder.finish();
  }

  [[nodiscard]] Nest verdict() const {
    NestBuilder builder(graph_, roots_, {});
    builder.location = node_.location;
    std::int64_t position = 0;
    for (const NodeId operand : node_.operands) {
      builder.store(id_, position++,
                    builder.apply(Op::convert, int64, {builder.read(operand, {})}));
    }
    return builder.finish();
  }

  const Graph& graph_;
  std::span<const std::string_view> roots_;
  NodeId id_;
  const Node& node_;
};

}  // namespace

std::vector<Nest> solitary_nests(const Graph& graph, std::span<const std::string_view> roots,
                                 NodeId id) {
  return SolitaryRoot(graph, roots, id).nests();
}

}  // namespace jit::passes
