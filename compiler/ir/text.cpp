#include "compiler/ir/text.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include <fmt/ranges.h>

#include "compiler/ir/literals.h"
#include "compiler/ir/matrices.h"
#include "compiler/ir/sizes.h"
#include "compiler/primitives/primitive.h"

namespace jit::ir {
namespace {

std::string with_braces_doubled(std::string_view text) {
  std::string doubled;
  for (const char c : text) doubled.append(c == '{' || c == '}' ? 2 : 1, c);
  return doubled;
}

/// What a node's attributes say that its type does not. Every kind has a case, so that a new one
/// cannot be left out unnoticed.
struct AttributeText {
  std::string operator()(const Tensor& tensor) const {
    return constants == Constants::whole ? elements_text(tensor) : abridged_elements_text(tensor);
  }
  std::string operator()(const Fill& fill) const { return number_text(fill.value); }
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
    return fmt::format("{}, {}, {}", failure_kinds()[static_cast<std::size_t>(failure.kind)],
                       quoted_text(failure.op), quoted_text(failure.problem));
  }
  std::string operator()(const Assignment& assignment) const {
    return fmt::format("variable={}", assignment.variable);
  }
  std::string operator()(const Delivery& delivery) const {
    return fmt::format("output={}, type={}, rank={}", delivery.output, delivery.type,
                       delivery.rank);
  }
  std::string operator()(const Requirement& requirement) const {
    std::string text = fmt::format("{} >= 0, {}", requirement.slack, (*this)(requirement.failure));
    if (requirement.details.empty()) return text;
    return fmt::format("{}, details=[{}]", text, fmt::join(requirement.details, ", "));
  }
  std::string operator()(const Message& message) const {
    std::string format = with_braces_doubled(message.texts.front());
    std::vector<std::string> types;
    bool is_implied = true;  // not so once a complex operand has become pairs
    for (std::size_t i = 0; i < message.gaps.size(); ++i) {
      const Message::Gap& gap = message.gaps[i];
      format += gap.specification.empty() ? "{}" : "{:" + gap.specification + "}";
      format += with_braces_doubled(message.texts[i + 1]);
      std::vector<std::string> sizes;
      for (const std::int64_t size : gap.sizes)
        sizes.push_back(size < 0 ? "?" : std::to_string(size));
      types.push_back(fmt::format("{}[{}]", gap.type, fmt::join(sizes, ", ")));
      is_implied &= gap == gap_for(graph[node.operands[i]].type, gap.specification);
    }
    return quoted_text(format) +
           (is_implied ? "" : fmt::format(", types=[{}]", fmt::join(types, ", ")));
  }
  std::string operator()(const Convolution& convolution) const {
    return fmt::format("leads=[{}], strides=[{}], dilations=[{}]",
                       fmt::join(convolution.leads, ", "), fmt::join(convolution.strides, ", "),
                       fmt::join(convolution.dilations, ", "));
  }
  std::string operator()(const Collective& how) const {
    return fmt::format("{}, group={}, ranks={}, argument={}, type={}{}", name_of(how.pattern()),
                       how.group, how.ranks, how.argument, how.stated(),
                       how.lineage == 0 ? "" : fmt::format(", lineage={}", how.lineage));
  }
  std::string operator()(Part part) const { return std::string(name_of(part)); }
  std::string operator()(MatrixFunction function) const { return std::string(name_of(function)); }
  std::string operator()(Routine routine) const { return std::string(name_of(routine)); }

  std::string operator()(std::monostate) const { return {}; }
  std::string operator()(const Type&) const { return {}; }
  std::string operator()(const Shape&) const { return {}; }
  std::string operator()(dtype) const { return {}; }
  std::string operator()(const RegionPointer&) const { return {}; }

  const Graph& graph;
  const Node& node;
  Constants constants;
};

/// What the printers of a graph and of its bodies share.
struct Document {
  /// Empty unless it is to be shown. Each file gets a short name, if one is free.
  std::string location_text(const Location& location) {
    if (locations == Locations::omit || !location) return "";
    auto [entry, is_new] = spellings.try_emplace(location.file);
    if (is_new) {
      const std::string& path = entry->first;
      const std::string name = std::filesystem::path(path).filename().string();
      const bool is_free = is_word(name, in_file_names) && paths.try_emplace(name, path).second;
      entry->second = is_free ? name : quoted_text(path);
    }
    return fmt::format("@ {}:{}:{}", entry->second, location.line, location.column);
  }

  Locations locations;
  Constants constants;
  std::string text{};
  std::map<std::string, std::string> spellings{};  ///< by path
  std::map<std::string, std::string> paths{};      ///< by short name
};

class GraphPrinter {
 public:
  GraphPrinter(const Graph& graph, Document& document, std::size_t margin,
               std::span<const std::string> parameter_names = {})
      : graph_(graph), document_(document), margin_(margin, ' ') {
    for (std::size_t i = 0; i < std::min(parameter_names.size(), graph.parameters.size()); ++i) {
      const std::string& name = parameter_names[i];
      if (is_word(name, in_value_names) && !is_digit(name[0])) names_[graph.parameters[i]] = name;
    }
  }

  void print() {
    print_heading();
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (node.op == Op::parameter || node.op == Op::result) continue;
      document_.text += margin_ + "  ";
      if (is_region(node.op)) {
        print_region(id);
      } else {
        print_node(id);
      }
    }
    document_.text += fmt::format("{0}  return{1}\n{0}}}\n", margin_, operands(graph_.outputs));
  }

 private:
  [[nodiscard]] std::string name(NodeId id) const {
    const auto given = names_.find(id);
    return "%" + (given != names_.end() ? given->second : std::to_string(id));
  }

  [[nodiscard]] std::string definition(NodeId id) const {
    return fmt::format("{}: {}", name(id), to_string(graph_[id].type));
  }

  [[nodiscard]] std::string operands(std::span<const NodeId> ids, const Roles& roles = {}) const {
    std::string text;
    for (std::size_t i = 0; i < ids.size(); ++i)
      text += (i == 0 ? " " : ", ") + (roles.empty() ? "" : role_text(roles[i])) + name(ids[i]);
    return text;
  }

  void end_line(const Location& location) {
    const std::string place = document_.location_text(location);
    document_.text += place.empty() ? "\n" : "  " + place + "\n";
  }

  /// A location that all the parameters share is given once.
  void print_heading() {
    std::vector<std::string> places;
    for (const NodeId id : graph_.parameters)
      places.push_back(document_.location_text(graph_[id].location));
    const bool is_shared =
        !places.empty() && std::ranges::count(places, places[0]) == std::ssize(places);
    std::vector<std::string> parameters;
    for (std::size_t i = 0; i < places.size(); ++i) {
      parameters.push_back(definition(graph_.parameters[i]) +
                           (is_shared || places[i].empty() ? "" : " " + places[i]));
    }
    document_.text += fmt::format("{}graph({}) {{", margin_, fmt::join(parameters, ", "));
    end_line(is_shared ? graph_[graph_.parameters[0]].location : Location());
  }

  void print_node(NodeId id) {
    const Node& node = graph_[id];
    std::string& text = document_.text;
    if (has_value(node.op)) text += definition(id) + " = ";
    text += primitives::primitive(node.op).name;
    text += operands(node.operands);
    const std::string attributes =
        std::visit(AttributeText{graph_, node, document_.constants}, node.attributes);
    if (!attributes.empty() || node.op == Op::constant) text.append(" {").append(attributes) += '}';
    end_line(node.location);
  }

  void print_region(NodeId id) {
    const Node& node = graph_[id];
    const Region& region = node.region();
    std::vector<std::string> results;
    for (const Role role : region.results) results.push_back(role_text(role) + definition(++id));
    document_.text +=
        fmt::format("{}{}{}{}{}", fmt::join(results, ", "), results.empty() ? "" : " = ",
                    primitives::primitive(node.op).name, operands(node.operands, region.operands),
                    region_attributes(node.op, region));
    end_line(node.location);
    for (const Graph& body : region.bodies)
      GraphPrinter(body, document_, margin_.size() + 4).print();
  }

  const Graph& graph_;
  Document& document_;
  std::string margin_;
  std::map<NodeId, std::string> names_;
};

/// Lists the sizes in the order of their numbers, if any has a name.
std::string sizes_line(const Graph& graph) {
  const std::vector<std::string> names = size_names(graph);
  bool has_names = false;
  for (std::size_t id = 0; id < names.size(); ++id)
    has_names |= names[id] != fmt::format("s{}", id);
  return has_names ? fmt::format("sizes {}\n", fmt::join(names, ", ")) : "";
}

}  // namespace

std::string role_text(Role role) {
  if (role == Role::whole) return "";
  return role == Role::carried ? "carried " : "stacked ";
}

std::string region_attributes(Op op, const Region& region) {
  if (is_custom(op)) return fmt::format(" {{arguments={}}}", region.arguments);
  if (op == Op::recompute && region.length != 0) return fmt::format(" {{{}}}", region.length);
  if (op != Op::scan) return "";
  return fmt::format(" {{length={}{}}}", region.length, region.is_reversed ? ", reversed" : "");
}

std::span<const std::string_view> failure_kinds() {
  static constexpr std::array<std::string_view, 6> names{"index", "dtype",  "shape",
                                                         "nan",   "linalg", "limit"};
  static_assert(static_cast<std::size_t>(Failure::Kind::limit) + 1 == names.size());
  return names;
}

Message::Gap gap_for(const Type& type, std::string specification) {
  Message::Gap gap{std::move(specification), type.element, {}};
  for (const Dim& size : type.shape) gap.sizes.push_back(size.is_constant() ? size.constant() : -1);
  return gap;
}

std::string short_text(const Location& location) {
  return fmt::format("{}:{}", std::filesystem::path(location.file).filename().string(),
                     location.line);
}

std::string to_text(const Graph& graph, Locations locations, Constants constants,
                    std::span<const std::string> parameter_names) {
  Document document{locations, constants};
  GraphPrinter(graph, document, 0, parameter_names).print();
  std::string preamble = fmt::format("arrayjit {}\n", text_version);
  for (const auto& [name, path] : document.paths) {
    if (name != path) preamble += fmt::format("file {} {}\n", name, quoted_text(path));
  }
  document.text.insert(0, preamble + sizes_line(graph));
  return std::move(document.text);
}

}  // namespace jit::ir
