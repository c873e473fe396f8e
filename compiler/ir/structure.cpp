#include "compiler/ir/structure.h"

#include <cstring>

#include "compiler/ir/dim_analysis.h"

namespace jit::ir {
namespace {

/// Has a case for every kind of attribute, so that a new one cannot be left out of keys unnoticed.
struct Encoder {
  template <class... Parts>
  void all(const Parts&... parts) const {
    ((*this)(parts), ...);
  }

  template <class T>
    requires std::integral<T> || std::is_enum_v<T>
  void operator()(T number) const {
    key.add(static_cast<std::uint64_t>(number));
  }
  template <std::ranges::sized_range List>
  void operator()(const List& list) const {
    key.add(list.size());
    for (const auto& entry : list) (*this)(entry);
  }
  void operator()(const std::string& text) const { key.add_text(text); }
  void operator()(const Dim& size) const {
    all(size.is_constant(), size.constant());
    if (size.is_constant()) return;
    key.add_text(to_string(size));
    any_atom(size, [&](const Atom& atom) {  // the text may have a name in place of the number
      all(atom.id);
      return false;
    });
  }
  void operator()(const Scalar& value) const {
    std::array<std::uint64_t, 2> words{};
    std::memcpy(words.data(), value.data(), itemsize(value.type()));
    all(value.type(), words[0], words[1]);
  }

  void operator()(std::monostate) const {}
  void operator()(const Tensor& constant) const {
    runtime::ensure(is_portable(), "a graph that is a key has no constants");
    all(constant.type(), constant.sizes());
    add_constant(constant);
  }
  void operator()(const Type& type) const { all(type.element, type.shape); }
  void operator()(const Fill& fill) const { all(fill.value, fill.shape); }
  void operator()(const Placement& placement) const { all(placement.shape, placement.axes); }
  void operator()(const Window& window) const { all(window.shape, window.starts, window.steps); }
  void operator()(const Reduction& reduction) const { all(reduction.combiner, reduction.axes); }
  void operator()(const Combiner& combiner) const {
    all(combiner.op.value_or(Op::copy), combiner.is_distinct);
  }
  void operator()(const Convolution& convolution) const {
    all(convolution.shape, convolution.leads, convolution.strides, convolution.dilations);
  }
  void operator()(const Failure& failure) const { all(failure.kind, failure.op, failure.problem); }
  void operator()(const Message::Gap& gap) const { all(gap.specification, gap.type, gap.sizes); }
  void operator()(const Message& message) const { all(message.texts, message.gaps); }
  void operator()(const Assignment& assignment) const { all(assignment.variable); }
  void operator()(const Delivery& delivery) const {
    all(delivery.output, delivery.type, delivery.rank);
  }
  void operator()(const Collective& how) const {
    all(how.pattern_number, how.group, how.ranks, how.argument, how.stated_number, how.lineage);
  }
  void operator()(const Requirement& needed) const {
    all(needed.slack, needed.details, needed.failure);
  }
  void operator()(const RegionPointer& region) const {
    all(region->operands, region->results, region->length, region->is_reversed, region->arguments,
        region->bodies);
  }

  void operator()(const Node& node) const {
    all(node.op, node.operands);
    std::visit(*this, node.attributes);
    if (!every_location && node.op != Op::check && node.op != Op::require) return;
    const auto [file, line, column] = node.location;
    all(line, column);
    if (is_portable()) {
      key.add_text(file != nullptr ? file : "");
    } else {
      all(reinterpret_cast<std::uintptr_t>(file));
    }
  }
  void operator()(const Graph& graph) const { all(graph.nodes, graph.parameters, graph.outputs); }

  [[nodiscard]] bool is_portable() const { return add_constant != nullptr; }

  detail::key& key;
  bool every_location;
  std::function<void(const Tensor&)> add_constant{};
};

}  // namespace

void add_structure(detail::key& key, const Graph& graph, bool every_location) {
  Encoder{key, every_location}(graph);
}

void add_portable_structure(detail::key& key, const Graph& graph,
                            const std::function<void(const Tensor&)>& add_constant) {
  Encoder{key, true, add_constant}(graph);
}

}  // namespace jit::ir
