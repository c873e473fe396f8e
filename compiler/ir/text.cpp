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
    const Tensor shown = tensor.view(std::min(tensor.count(), constant_elements_shown)).on(cpu());
    for (std::int64_t i = 0; i < shown.count(); ++i) {
      const auto* bytes = static_cast<const std::byte*>(shown.data());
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
    return fmt::format("{}{}", combiner.op ? primitives::primitive(*combiner.op).name : "set",
                       combiner.is_distinct ? ", distinct" : "");
  }
  std::string operator()(const Failure& failure) const {
    return fmt::format("\"{}: {}\"", failure.op, failure.problem);
  }
  std::string operator()(const Assignment& assignment) const {
    return fmt::format("variable={}", assignment.variable);
  }
  std::string operator()(const Message& message) const {
    std::string text = fmt::format("{:?}", message.texts.front());
    for (std::size_t i = 0; i < message.gaps.size(); ++i)
      text += fmt::format(" {{:{}}} {:?}", message.gaps[i].specification, message.texts[i + 1]);
    return text;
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

class GraphPrinter {
 public:
  GraphPrinter(const Graph& graph, Locations locations, std::size_t depth)
      : graph_(graph), locations_(locations), margin_(2 * depth, ' ') {}

  [[nodiscard]] std::string text() const {
    std::vector<std::string> parameters;
    for (const NodeId id : graph_.parameters) parameters.push_back(definition(id));
    std::string text = fmt::format("{}graph({}) {{\n", margin_, fmt::join(parameters, ", "));
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (node.op == Op::parameter || node.op == Op::result) continue;
      text += margin_ + "  " + (is_region(node.op) ? region_line(id) : line(id));
      if (locations_ == Locations::show && node.location)
        text += "  # " + short_text(node.location);
      text += '\n';
      if (!is_region(node.op)) continue;
      for (const Graph& body : node.region().bodies)
        text += GraphPrinter(body, locations_, (margin_.size() / 2) + 2).text();
    }
    return text + fmt::format("{0}  return{1}\n{0}}}\n", margin_, value_list(graph_.outputs));
  }

 private:
  [[nodiscard]] std::string definition(NodeId id) const {
    return fmt::format("%{}: {}", id, to_string(graph_[id].type));
  }

  [[nodiscard]] std::string line(NodeId id) const {
    const Node& node = graph_[id];
    std::string text = is_ordered(node.op) ? "" : definition(id) + " = ";
    text += primitives::primitive(node.op).name;
    text += value_list(node.operands);
    const std::string attributes = std::visit(AttributeText(), node.attributes);
    return attributes.empty() ? text : fmt::format("{} {{{}}}", text, attributes);
  }

  [[nodiscard]] std::string region_line(NodeId id) const {
    const Node& node = graph_[id];
    const Region& region = node.region();
    std::vector<std::string> results;
    for (const Role role : region.results) results.push_back(role_text(role) + definition(++id));
    std::vector<std::string> operands;
    for (std::size_t i = 0; i < node.operands.size(); ++i)
      operands.push_back(fmt::format(" {}%{}", role_text(region.operands[i]), node.operands[i]));
    return fmt::format("{}{}{}{}{}", fmt::join(results, ", "), results.empty() ? "" : " = ",
                       primitives::primitive(node.op).name, fmt::join(operands, ","),
                       region_attributes(node.op, region));
  }

  const Graph& graph_;
  Locations locations_;
  std::string margin_;
};

}  // namespace

std::string role_text(Role role) {
  if (role == Role::whole) return "";
  return role == Role::carried ? "carried " : "stacked ";
}

std::string region_attributes(Op op, const Region& region) {
  if (is_custom(op)) return fmt::format(" {{arguments={}}}", region.arguments);
  if (op != Op::scan) return "";
  return fmt::format(" {{length={}{}}}", region.length, region.is_reversed ? ", reversed" : "");
}

std::string short_text(const Location& location) {
  return fmt::format("{}:{}", std::filesystem::path(location.file).filename().string(),
                     location.line);
}

std::string to_text(const Graph& graph, Locations locations) {
  return GraphPrinter(graph, locations, 0).text();
}

}  // namespace jit::ir
