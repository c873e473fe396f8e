#include "compiler/ir/text.h"

#include <filesystem>

#include <fmt/ranges.h>

#include "compiler/primitives/primitive.h"

namespace jit::ir {
namespace {

constexpr std::int64_t constant_elements_shown = 8;

/// What a node's attributes say that its type does not.
struct AttributeText {
  std::string operator()(const Tensor& tensor) const {
    std::vector<std::string> elements;
    for (std::int64_t i = 0; i < std::min(tensor.count(), constant_elements_shown); ++i) {
      const auto* bytes = static_cast<const std::byte*>(tensor.data());
      elements.push_back(Scalar::load(tensor.type(), bytes + (i * itemsize(tensor.type()))).text());
    }
    if (tensor.count() > constant_elements_shown) elements.emplace_back("...");
    return fmt::format("{}", fmt::join(elements, ", "));
  }
  std::string operator()(const Fill& fill) const { return fill.value.text(); }
  std::string operator()(const Placement& placement) const { return (*this)(placement.axes); }
  std::string operator()(const Dim& size) const { return to_string(size); }
  std::string operator()(const Axes& axes) const {
    return fmt::format("axes=[{}]", fmt::join(axes, ", "));
  }
  std::string operator()(const Window& window) const {
    return fmt::format("starts=[{}], steps=[{}]", fmt::join(window.starts, ", "),
                       fmt::join(window.steps, ", "));
  }
  std::string operator()(int axis) const { return fmt::format("axis={}", axis); }
  std::string operator()(const Reduction& reduction) const {
    return fmt::format("{}, {}", primitives::primitive(reduction.combiner).name,
                       (*this)(reduction.axes));
  }
  std::string operator()(const Combiner& combiner) const {
    return std::string(combiner.op ? primitives::primitive(*combiner.op).name : "set");
  }
  std::string operator()(const Failure& failure) const {
    return fmt::format("\"{}: {}\"", failure.op, failure.problem);
  }
  template <class ShownInType>
  std::string operator()(const ShownInType&) const {
    return {};
  }
};

template <class Ids>
std::string value_list(const Ids& ids) {
  return ids.empty() ? "" : fmt::format(" %{}", fmt::join(ids, ", %"));
}

}  // namespace

std::string short_text(const Location& location) {
  return fmt::format("{}:{}", std::filesystem::path(location.file).filename().string(),
                     location.line);
}

std::string to_text(const Graph& graph, Locations locations) {
  const auto definition = [&](NodeId id) {
    return fmt::format("%{}: {}", id, to_string(graph[id].type));
  };
  std::vector<std::string> parameters;
  for (const NodeId id : graph.parameters) parameters.push_back(definition(id));
  std::string text = fmt::format("graph({}) {{\n", fmt::join(parameters, ", "));

  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::parameter) continue;
    text += is_ordered(node.op) ? "  " : fmt::format("  {} = ", definition(id));
    text += primitives::primitive(node.op).name;
    text += value_list(node.operands);
    if (const std::string attributes = std::visit(AttributeText(), node.attributes);
        !attributes.empty()) {
      text += fmt::format(" {{{}}}", attributes);
    }
    if (locations == Locations::show && node.location) text += "  # " + short_text(node.location);
    text += '\n';
  }
  return text + fmt::format("  return{}\n}}\n", value_list(graph.outputs));
}

}  // namespace jit::ir
