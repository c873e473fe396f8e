#include "compiler/inspect/drawing.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "compiler/ir/matrices.h"
#include "compiler/ir/region.h"
#include "compiler/primitives/primitive.h"

namespace jit::inspect {
namespace {

using ir::Op;

constexpr std::size_t largest_single_sheet = 120;  // boxes
constexpr std::size_t usual_sheet = 50;            // it ends at the next kernel's end
constexpr std::size_t largest_sheet = 90;
constexpr int most_references = 8;  // of one box; the page's details list all its inputs

// The page's font is monospaced, and it cuts a text that is too long for its box.
constexpr double character_width = 7.3;
constexpr double small_character_width = 6.4;
constexpr double widest_text = 260;

std::string_view name_of(Op op) { return primitives::primitive(op).name; }

std::string_view name_of(ir::Role role) {
  if (role == ir::Role::whole) return "operand";
  return role == ir::Role::carried ? "carried" : "stacked";
}

std::string_view kind_of(Op op) {
  if (op == Op::parameter || op == Op::constant || op == Op::result) return "given";
  if (ir::is_view(op) || op == Op::fill || op == Op::iota || op == Op::dimension) return "free";
  if (!ir::has_value(op)) return "effect";
  return ir::is_elementwise(op) ? "map" : "root";
}

/// Something to draw, before it has a sheet.
struct Item {
  Caption caption;
  int group;
  std::vector<int> inputs;  ///< sites
};

struct Group {
  Caption caption;
  int parent;
};

/// Lists what there is to draw, each thing after its inputs.
class Outline {
 public:
  explicit Outline(const Provenance& provenance)
      : from_(provenance), group_of_(from_.nodes.size()), is_listed_(from_.sites.size()) {
    add_plan(none);
    const std::vector<ir::NodeId>& outputs = from_.optimized.outputs;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const int site = from_.source_of(outputs[i], none);
      outputs_.emplace(site, Item{{"output", site, fmt::format("output {}", i), ""}, none, {site}});
    }
    // An output goes beside what makes it, and so on the same sheet.
    for (Item& item : std::exchange(items, {})) {
      const auto [begin, end] = outputs_.equal_range(item.caption.subject);
      items.push_back(std::move(item));
      for (auto output = begin; output != end; ++output) items.push_back(output->second);
    }
  }

  std::vector<Item> items;
  std::vector<Group> groups;

 private:
  int add_group(Caption caption, int parent) {
    groups.push_back({std::move(caption), parent});
    return static_cast<int>(groups.size()) - 1;
  }

  void add_plan(int group) {
    const Provenance::Plan& plan = from_.plans[next_plan_++];
    const ir::Graph& graph = *plan.graph;
    std::fill_n(group_of_.begin() + plan.first, graph.size(), group);
    if (plan.region != none && ir::is_steered(from_.nodes[plan.region].node->op))
      add_loose(plan.first + graph.parameters[0]);

    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
      const int subject = plan.steps[i];
      if (const auto* control = std::get_if<ir::Control>(&plan.program->steps[i])) {
        add_region(*control, subject, group);
      } else if (!is_kernel(plan.program->steps[i])) {
        add_loose(subject);
      } else {
        const Provenance::Kernel& kernel = from_.kernels[subject];
        const int inner = add_group(
            {"kernel", subject, fmt::format("kernel {}", subject), facts_of(kernel)}, group);
        for (const int site : kernel.sites) add_site(site, inner);
      }
    }
    for (ir::NodeId id = 0; id < graph.size(); ++id) {
      if (plan.region == none || graph[id].op != Op::parameter) add_loose(plan.first + id);
    }
  }

  void add_region(const ir::Control& control, int node, int parent) {
    const ir::Region& region = from_.nodes[node].node->region();
    std::string detail;
    if (control.op == Op::scan)
      detail = fmt::format("{} steps{}", region.length, region.is_reversed ? ", reversed" : "");
    if (control.op == Op::recompute) detail = fmt::format("knows {}", ir::bound_by(region));
    const int group =
        add_group({"region", node, std::string(name_of(control.op)), std::move(detail)}, parent);
    for (std::size_t i = 0; i < region.bodies.size(); ++i) {
      add_plan(region.bodies.size() == 1
                   ? group
                   : add_group({"body", node, fmt::format("branch {}", i), ""}, group));
    }
    for (int result = 1; result <= std::ssize(region.results); ++result) {
      group_of_[node + result] = group;
      add_loose(node + result);
    }
  }

  /// Adds a node's site outside the kernels, if it has one. A region's is its cluster.
  void add_loose(int node) {
    const int site = from_.site_in(node, none);
    if (site != none && !ir::is_region(from_.nodes[node].node->op)) add_site(site, group_of_[node]);
  }

  void add_site(int number, int group) {
    if (is_listed_[number]) return;
    is_listed_[number] = true;
    const Provenance::Site& site = from_.sites[number];
    for (const int input : site.inputs) {
      if (from_.sites[input].kernel == none) add_loose(from_.sites[input].node);
    }
    items.push_back({caption_of(number), group, site.inputs});
  }

  [[nodiscard]] Caption caption_of(int site) const {
    const int number = from_.sites[site].node;
    const Numbering::Entry& entry = from_.nodes[number];
    const ir::Node& node = *entry.node;
    if (ir::is_region(node.op))
      return {"root", site, "copy", fmt::format("a carry of {}", name_of(node.op))};

    Caption caption{kind_of(node.op), site, title_of(entry),
                    ir::has_value(node.op) ? to_string(node.type) : ""};
    if (node.op == Op::parameter) {
      const ir::Region* region =
          entry.region == none ? nullptr : &from_.nodes[entry.region].node->region();
      const std::vector<ir::NodeId>& parameters = graph_of(number).parameters;
      const auto position = std::ranges::find(parameters, entry.id) - parameters.begin();
      caption.title = fmt::format(
          "%{} {} {}", entry.id,
          region == nullptr ? "argument" : name_of(region->operands[position]), position);
    }
    if (const std::map<int, int>& all = from_.sites_of[number]; from_.is_recomputed(number)) {
      if (caption.kind != "free") caption.title += fmt::format(" ×{}", all.size());
    } else if (all.size() > 1 && !all.contains(none)) {
      caption.title += fmt::format(
          " {}/{}", std::distance(all.begin(), all.find(from_.sites[site].kernel)) + 1, all.size());
    }
    return caption;
  }

  [[nodiscard]] const ir::Graph& graph_of(int node) const {
    const int region = from_.nodes[node].region;
    if (region == none) return from_.optimized;
    const std::vector<int>& firsts = from_.nodes[region].bodies;
    const auto body = std::ranges::upper_bound(firsts, node) - firsts.begin() - 1;
    return from_.nodes[region].node->region().bodies[body];
  }

  const Provenance& from_;
  std::vector<int> group_of_;  ///< for each node, where it goes if it is in no kernel
  ir::Mask is_listed_;
  std::multimap<int, Item> outputs_;
  std::size_t next_plan_ = 0;
};

double width_of(const std::string& text, double character) {
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return std::min(character * std::ranges::count_if(text, starts_character), widest_text);
}

class Sheet {
 public:
  Sheet(const Provenance& provenance, std::span<const Group> groups, std::span<const Item> items)
      : from_(provenance), groups_(groups) {
    for (const Item& item : items) {
      const int box = add_box(item.caption, item.group);
      if (item.caption.kind != "output") boxes_[item.caption.subject] = box;
    }
    for (int box = 0; box < std::ssize(items); ++box) add_edges(items[box], box);
  }

  Diagram diagram;
  Drawing::Captions captions;

 private:
  void add_edges(const Item& item, int box) {
    int references = 0;
    for (const int input : item.inputs) {
      const Provenance::Site& source = from_.sites[input];
      const Numbering::Entry& node = from_.nodes[source.node];
      // A number is written again beside each further reader, to spare the long edges.
      const bool is_number = node.node->op == Op::fill && item.caption.kind != "output" &&
                             source.kernel == from_.sites[item.caption.subject].kernel;
      if (boxes_.contains(input) && (!is_number || numbers_read_.insert(input).second)) {
        diagram.edges.push_back({boxes_[input], box});
      } else if (is_number) {
        diagram.edges.push_back(
            {add_box({"reference", input, title_of(node), ""}, item.group), box});
      } else if (references++ < most_references) {
        diagram.edges.push_back({reference(input, item.group), box});
      }
    }
  }

  int cluster_of(int group) {
    if (group == none) return none;
    if (const auto found = clusters_.find(group); found != clusters_.end()) return found->second;
    const auto& [caption, parent] = groups_[group];
    const double width = width_of(caption.title, character_width) +
                         width_of(caption.detail, small_character_width) + 12;
    const int outer = cluster_of(parent);
    diagram.clusters.push_back({outer, {.width = width, .height = 14}});
    captions.clusters.push_back(caption);
    return clusters_[group] = static_cast<int>(diagram.clusters.size()) - 1;
  }

  int add_box(Caption caption, int group) {
    const double width = std::max(width_of(caption.title, character_width),
                                  width_of(caption.detail, small_character_width));
    diagram.boxes.push_back(
        {cluster_of(group), {.width = width + 20, .height = caption.detail.empty() ? 24. : 38.}});
    captions.boxes.push_back(std::move(caption));
    return static_cast<int>(diagram.boxes.size()) - 1;
  }

  /// Each kernel gets its own, just outside it, so that the edge is short.
  int reference(int site, int group) {
    const auto [entry, is_new] = references_.try_emplace({site, group});
    if (!is_new) return entry->second;
    const Provenance::Site& source = from_.sites[site];
    const Numbering::Entry& node = from_.nodes[source.node];
    std::string title = ir::has_value(node.node->op) ? fmt::format("%{}", node.id) : "a carry";
    if (source.kernel != none) title += fmt::format(" of kernel {}", source.kernel);
    if (group != none && groups_[group].caption.kind == "kernel") group = groups_[group].parent;
    return entry->second = add_box({"reference", site, std::move(title), ""}, group);
  }

  const Provenance& from_;
  std::span<const Group> groups_;
  std::map<int, int> boxes_;                       ///< by site
  std::map<int, int> clusters_;                    ///< by group
  std::map<std::pair<int, int>, int> references_;  ///< by site and the reader's group
  std::set<int> numbers_read_;
};

/// How many of the items go on the next sheet.
std::size_t sheet_size(std::span<const Item> items, const Provenance& provenance) {
  if (items.size() <= largest_single_sheet) return items.size();
  for (std::size_t count = usual_sheet; count < largest_sheet; ++count) {
    const int kernel = provenance.sites[items[count - 1].caption.subject].kernel;
    if (kernel != none && items[count].caption.kind != "output" &&
        provenance.kernels[kernel].sites.back() == items[count - 1].caption.subject)
      return count;
  }
  return largest_sheet;
}

}  // namespace

std::string title_of(const Numbering::Entry& entry) {
  const ir::Node& node = *entry.node;
  if (!ir::has_value(node.op)) return std::string(name_of(node.op));
  std::string title = fmt::format("%{} {}", entry.id, name_of(node.op));
  if (const auto* fill = std::get_if<ir::Fill>(&node.attributes)) title += " " + fill->value.text();
  if (const auto* reduction = std::get_if<ir::Reduction>(&node.attributes))
    title += fmt::format(" {}", name_of(reduction->combiner));
  if (const auto* combiner = std::get_if<ir::Combiner>(&node.attributes))
    title += fmt::format(" {}", combiner->op ? name_of(*combiner->op) : "set");
  return title;
}

std::string facts_of(const Provenance::Kernel& kernel) {
  if (const auto* call = std::get_if<ir::LibraryCall>(kernel.step))
    return fmt::format("a library's {}", ir::name_of(call->routine));
  const auto* code = std::get_if<ir::Kernel>(kernel.step);
  if (code == nullptr) return "cuBLAS";
  std::vector<std::string> facts;
  int nests = 0;
  ir::for_each_nest(code->body, [&](const ir::Nest& nest) { nests += nest.body.empty() ? 0 : 1; });
  if (nests > 1) facts.push_back(fmt::format("{} nests", nests));
  const ir::Dim tasks = ir::task_count(*code);
  if (code->threads > 1) {
    facts.push_back(tasks.is_constant() ? fmt::format("{}×{} threads", tasks, code->threads)
                                        : fmt::format("blocks of {}", code->threads));
  } else if (!ir::is_serial(*code)) {
    facts.push_back(tasks.is_constant() ? fmt::format("{} tasks", tasks) : "parallel");
  }
  if (code->is_inlined) facts.emplace_back("inlined");
  return fmt::format("{}", fmt::join(facts, ", "));
}

Drawing draw(const Provenance& provenance) {
  const Outline outline(provenance);
  Drawing drawing;
  for (std::span<const Item> rest = outline.items; !rest.empty();) {
    const std::size_t count = sheet_size(rest, provenance);
    Sheet sheet(provenance, outline.groups, rest.first(count));
    drawing.sheets.push_back(std::move(sheet.diagram));
    drawing.captions.push_back(std::move(sheet.captions));
    rest = rest.subspan(count);
  }
  lay_out(drawing.sheets);
  return drawing;
}

}  // namespace jit::inspect
