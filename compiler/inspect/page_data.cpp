#include "compiler/inspect/page_data.h"

#include <cmath>
#include <ranges>

#include <nlohmann/json.hpp>

#include "compiler/inspect/drawing.h"
#include "compiler/inspect/sources.h"
#include "compiler/inspect/stages.h"
#include "compiler/ir/kernel_name.h"
#include "compiler/ir/sizes.h"

namespace jit::inspect {
namespace {

using Json = nlohmann::json;

/// Gathers the source lines that nodes mention.
class Files {
 public:
  /// `[file, line]`, or null.
  Json place_of(const ir::Location& location) {
    if (location.line == 0 || !location) return nullptr;
    const auto [entry, is_new] = numbers_.try_emplace(location.file, files_.size());
    if (is_new) files_.push_back({location.file, {}});
    files_[entry->second].lines.insert(location.line);
    return {entry->second, location.line};
  }

  [[nodiscard]] Json read() const {
    Json all = Json::array();
    for (const auto& [path, lines] : files_) {
      const Excerpt excerpt = read_excerpt(path, lines);
      all.push_back({{"path", path}, {"problem", excerpt.problem}, {"lines", excerpt.lines}});
    }
    return all;
  }

 private:
  struct File {
    std::string path;
    std::set<std::uint32_t> lines;
  };

  std::map<std::string_view, std::size_t> numbers_;
  std::vector<File> files_;
};

Json nodes_data(const Numbering& nodes, Files& files) {
  Json all = Json::array();
  for (int number = 0; number < nodes.size(); ++number) {
    const ir::Node& node = *nodes[number].node;
    all.push_back({{"title", title_of(nodes[number])},
                   {"type", ir::has_value(node.op) ? to_string(node.type) : ""},
                   {"region", nodes[number].region},
                   {"place", files.place_of(node.location)}});
  }
  return all;
}

/// A number, or else an expression that the page works out for the sizes that its reader picks.
Json size_data(const ir::Dim& size) {
  if (size.is_constant()) return size.constant();
  Json terms = Json::array();
  for (const ir::Term& term : size.terms()) {
    Json factors = Json::array({term.coefficient});
    for (const std::shared_ptr<const ir::Atom>& atom : term.factors) {
      using Kind = ir::Atom::Kind;
      if (atom->is_variable()) {
        factors.push_back(to_string(ir::Dim(*atom)));
      } else {
        factors.push_back({{"op", atom->kind == Kind::quotient  ? "quotient"
                                  : atom->kind == Kind::minimum ? "min"
                                                                : "max"},
                           {"left", size_data(atom->left)},
                           {"right", size_data(atom->right)}});
      }
    }
    terms.push_back(std::move(factors));
  }
  return {{"text", to_string(size)}, {"constant", size.constant()}, {"terms", std::move(terms)}};
}

/// The caller's table has the arguments, then the constants, and then the results.
std::string_view purpose_of(const ir::Buffer& buffer, const ir::Program& program) {
  if (buffer.kind != ir::Buffer::Kind::external) return buffer.reason;
  const int constant = buffer.slot - program.argument_count;
  if (constant < 0) return "an argument";
  return constant < std::ssize(program.constants) ? "a constant" : "a result";
}

Json plan_data(const Provenance::Plan& plan, const Numbering& nodes) {
  const ir::Program& program = *plan.program;
  std::vector<std::string> steps;
  std::map<ir::BufferId, std::array<std::size_t, 2>> lifetimes;
  for (std::size_t i = 0; i < program.steps.size(); ++i) {
    steps.push_back(is_kernel(program.steps[i]) ? fmt::format("kernel {}", plan.steps[i])
                                                : title_of(nodes[plan.steps[i]]));
    for (const ir::BufferId id : ir::buffers_of(program.steps[i]))
      lifetimes.try_emplace(id, std::array{i, i}).first->second[1] = i;
  }

  constexpr std::array kinds{"unused", "external", "workspace", "scratch", "registers"};
  Json buffers = Json::array();
  for (ir::BufferId id = 0; id < std::ssize(program.buffers); ++id) {
    const ir::Buffer& buffer = program.buffers[id];
    if (buffer.kind == ir::Buffer::Kind::unused) continue;
    const auto contents = plan.contents.find(id);
    buffers.push_back(
        {{"id", id},
         {"kind", kinds.at(static_cast<std::size_t>(buffer.kind))},
         {"type", fmt::format("{}[{}]", buffer.element, buffer.count)},
         {"bytes", size_data(buffer.bytes())},
         {"offset", size_data(buffer.offset)},
         {"slot", buffer.slot},
         {"lifetime", lifetimes.contains(id) ? Json(lifetimes[id]) : Json()},
         {"reason", purpose_of(buffer, program)},
         {"nodes", contents == plan.contents.end() ? Json::array() : Json(contents->second)}});
  }
  return {{"region", plan.region},
          {"workspace", size_data(program.workspace_bytes)},
          {"steps", std::move(steps)},
          {"buffers", std::move(buffers)}};
}

Json refusals_data(const Provenance& provenance) {
  Json all = Json::array();
  for (const Provenance::Plan& plan : provenance.plans) {
    for (const auto& [value, reader, root, cause] : plan.program->refusals) {
      all.push_back({{"value", mark_of(value)},
                     {"reader", mark_of(reader)},
                     {"root", root},
                     {"cause", cause}});
    }
  }
  return all;
}

Json rounded(const std::vector<double>& numbers) {
  Json all = Json::array();
  for (const double number : numbers) all.push_back(std::round(number * 10) / 10);
  return all;
}

template <class Shape>
Json shapes_data(const std::vector<Shape>& shapes, const std::vector<Caption>& captions) {
  Json all = Json::array();
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const auto& [x, y, width, height] = shapes[i].place;
    const auto& [kind, subject, title, detail] = captions[i];
    all.push_back({{"kind", kind},
                   {"subject", subject},
                   {"title", title},
                   {"detail", detail},
                   {"place", rounded({x, y, width, height})}});
  }
  return all;
}

Json sheets_data(const Drawing& drawing) {
  Json all = Json::array();
  for (std::size_t i = 0; i < drawing.sheets.size(); ++i) {
    const Diagram& sheet = drawing.sheets[i];
    Json edges = Json::array();
    for (const auto& [from, to, path] : sheet.edges)
      edges.push_back({{"from", from}, {"to", to}, {"path", rounded(path)}});
    all.push_back({{"width", sheet.place.width},
                   {"height", sheet.place.height},
                   {"boxes", shapes_data(sheet.boxes, drawing.captions[i].boxes)},
                   {"clusters", shapes_data(sheet.clusters, drawing.captions[i].clusters)},
                   {"edges", std::move(edges)}});
  }
  return all;
}

}  // namespace

std::string page_data(const compiler::Lowered& lowered, std::string_view title,
                      std::span<const std::int64_t> sizes) {
  const Provenance provenance(lowered);
  Files files;
  Json data{{"title", title},
            {"target", lowered.target.cpu},
            {"isGpu", lowered.target.is_gpu()},
            {"sheets", sheets_data(draw(provenance))},
            {"refusals", refusals_data(provenance)}};
  data["traced"] = nodes_data(provenance.traced, files);
  data["nodes"] = nodes_data(provenance.nodes, files);
  data["files"] = files.read();
  for (int node = 0; node < provenance.nodes.size(); ++node) {
    data["nodes"][node]["traced"] = mark_of(provenance.nodes[node].node->location);
    data["nodes"][node]["isRecomputed"] = provenance.is_recomputed(node);
  }

  for (const char* list : {"sizes", "sites", "kernels", "plans", "stages"})
    data[list] = Json::array();
  const std::vector<std::string> size_names = ir::size_names(lowered.graph);
  for (std::size_t i = 0; i < std::min(sizes.size(), size_names.size()); ++i)
    data["sizes"].push_back(Json::array({size_names[i], sizes[i]}));
  for (const auto& [node, kernel, inputs, twin] : provenance.sites)
    data["sites"].push_back(
        {{"node", node}, {"kernel", kernel}, {"inputs", inputs}, {"twin", twin}});
  const ir::KernelNames names(provenance.program);
  for (const Provenance::Kernel& kernel : provenance.kernels)
    data["kernels"].push_back({{"name", names.of(*kernel.step)}, {"facts", facts_of(kernel)}});
  for (const Provenance::Plan& plan : provenance.plans)
    data["plans"].push_back(plan_data(plan, provenance.nodes));
  for (const auto& [lines, marks] : stage_texts(lowered, provenance))
    data["stages"].push_back({{"lines", lines}, {"marks", marks}});
  return data.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace jit::inspect
