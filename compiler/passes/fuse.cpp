// Roots are visited in graph order. Each starts as a group of its own, and then tries to merge with
// the groups that produce what it reads and with those that read the same. Start at `Grouper::add`.
#include "compiler/passes/fuse.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/sizes.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/group.h"
#include "compiler/passes/roots.h"

namespace jit::passes {
namespace {

using namespace ir;
using Kind = Group::Kind;

constexpr std::size_t most_instructions = 1024;  // LLVM's time grows faster than a block's length
constexpr std::size_t most_reductions = 8;       // accumulators must stay in registers
constexpr std::size_t siblings_tried = 4;
constexpr std::size_t most_groups_searched = 256;

struct Read {
  NodeId value;
  bool aligned;  ///< element n of the reader's domain reads element n of the value, and no other
};

/// Whether reshaping `coarse` into `fine` only splits axes.
bool refines(const Shape& fine, const Shape& coarse) {
  std::size_t matched = 0;
  Dim product = 1;
  for (const Dim& size : fine) {
    product = product * size;
    if (matched < coarse.size() && product == coarse[matched]) {
      ++matched;
      product = 1;
    }
  }
  return matched == coarse.size() && product == 1;
}

bool fit(const Shape& a, const Shape& b) { return refines(a, b) || refines(b, a); }

/// The group that runs both in one nest, if their loops allow it.
std::optional<Group> combine(Group host, Group guest) {
  if (host.kind == Kind::map && (guest.kind != Kind::map || refines(guest.domain, host.domain))) {
    std::swap(host, guest);
  }
  if (host.kind == Kind::solitary || (guest.makes_pairs && host.kind != Kind::map))
    return std::nullopt;
  host.makes_pairs |= guest.makes_pairs;
  if (guest.kind != Kind::map) {
    if (host.kind != Kind::reduction || guest.kind != Kind::reduction ||
        host.domain != guest.domain || host.reduced != guest.reduced) {
      return std::nullopt;
    }
  } else if (!fit(host.kept(), guest.domain)) {
    if (host.kind != Kind::reduction || !fit(host.domain, guest.domain)) return std::nullopt;
    for (Group::Member& member : guest.members) member.inner = true;
  }
  host.members.insert(host.members.end(), guest.members.begin(), guest.members.end());
  std::ranges::sort(host.members, {}, &Group::Member::node);
  return host;
}

/// The box that an update writes, if copying around it is worth the extra loops.
std::vector<std::pair<Dim, Dim>> hole_of(const Graph& graph, const Node& update) {
  const auto& window = update.get<Window>();
  const Shape& written = graph[update.operands[1]].type.shape;
  if (!is_at_most(max(element_count(update.type.shape), task_work), 2 * element_count(written)))
    return {};
  std::vector<std::pair<Dim, Dim>> hole;
  for (std::size_t i = 0; i < written.size(); ++i) {
    if (window.steps[i] != 1) return {};
    if (update.type.shape[i] != 1) hole.emplace_back(window.starts[i], written[i]);
  }
  return hole;
}

class Grouper {
 public:
  Grouper(const Graph& graph, bool has_library)
      : graph_(graph),
        has_library_(has_library),
        reasons_(choose_roots(graph, has_library)),
        roots_(graph.size()) {
    const Mask nothing_stored(graph.size());
    for (NodeId id = 0; id < graph.size(); ++id) {
      const Op op = graph[id].op;
      if (!reasons_[id].empty() && !is_given(id) && op != Op::result && op != Op::require)
        add(id, nothing_stored);
    }
  }

  Fused finish() {
    Fused fused;
    Program& program = fused.program;
    program.size_count = count_sizes(graph_);
    program.argument_count = static_cast<int>(graph_.parameters.size());
    program.buffers.resize(graph_.size());
    declare_external_buffers(program);
    for (const Node& node : graph_.nodes) {
      if (node.op == Op::require)
        program.requirements.emplace_back(node.get<Requirement>(), node.location);
    }

    Mask stored(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (roots_[id].leader >= 0 && !works_on_buffers(graph_[id].op))
        stored[id] = declare_if_stored(program, id);
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (roots_[id].leader != id) continue;
      Stage& stage = fused.stages.emplace_back();
      stage.nests = build_nests(graph_, reasons_, roots_[id].group, stored);
      if (overwrites(graph_[id].op)) {
        const NodeId source = behind_reshapes(graph_, graph_[id].operands[0]);
        if (!reasons_[source].empty()) stage.copied = source;
      }
      if (graph_[id].op == Op::update) stage.hole = hole_of(graph_, graph_[id]);
      if (has_step(graph_[id].op)) stage.step = step_of(id);
    }
    for (const auto& [pair, cause] : refused_) {
      const auto [value, reader] = pair;
      if (roots_[value].leader == roots_[reader].leader) continue;  // a later merge joined them
      program.refusals.push_back(
          {graph_[value].location, graph_[reader].location, reasons_[value], cause});
    }
    return fused;
  }

 private:
  struct Root {
    NodeId leader = -1;  ///< the first member of its group; -1 for what is not computed as a root
    std::vector<Read> reads;
    std::vector<NodeId> readers;
    std::size_t instructions = 0;
    std::string_view refusal;  ///< why a reader did not join its group
    Group group;               ///< held by the leader
  };

  [[nodiscard]] bool is_given(NodeId id) const {
    return graph_[id].op == Op::parameter || graph_[id].op == Op::constant;
  }

  [[nodiscard]] const Group& group_with(NodeId id) const { return roots_[roots_[id].leader].group; }

  void add(NodeId id, const Mask& nothing_stored) {
    Root& root = roots_[id];
    root.leader = id;
    root.group = group_of(graph_, id);
    for (const Nest& nest : build_nests(graph_, reasons_, root.group, nothing_stored)) {
      record_reads(id, nest);
    }
    if (has_step(graph_[id].op)) add_step(id);

    for (const Read& read : root.reads) {
      if (is_given(read.value)) continue;
      const std::string_view refusal = try_merge(id, read.value);
      if (refusal.empty()) continue;
      roots_[read.value].refusal = refusal;
      refused_[{read.value, id}] = refusal;
    }
    for (const Read& read : root.reads) {
      const std::vector<NodeId>& readers = roots_[read.value].readers;
      if (!read.aligned) continue;
      for (std::size_t i = readers.size() - std::min(readers.size(), siblings_tried);
           i < readers.size(); ++i) {
        if (reads_aligned(readers[i], read.value)) try_merge(id, readers[i]);
      }
    }
  }

  /// A step counts as a reader of the one before it, so that no merge can reverse the two.
  void add_step(NodeId id) {
    if (last_step_) roots_[*last_step_].readers.push_back(id);
    last_step_ = id;
    for (const BufferId operand : operand_buffers(id)) roots_[operand].readers.push_back(id);
    for (const BufferId result : result_buffers(id)) {
      roots_[result].leader = id;
      roots_[id].group.members.push_back({result, false});
    }
  }

  [[nodiscard]] std::vector<BufferId> operand_buffers(NodeId id) const {
    std::vector<BufferId> buffers;
    for (const NodeId operand : passed_in_memory(graph_[id]))
      buffers.push_back(behind_reshapes(graph_, operand));
    return buffers;
  }

  [[nodiscard]] std::vector<BufferId> result_buffers(NodeId id) const {
    std::vector<BufferId> buffers;
    for (++id; id < graph_.size() && graph_[id].op == Op::result; ++id) buffers.push_back(id);
    return buffers;
  }

  [[nodiscard]] Step step_of(NodeId id) const {
    const Node& node = graph_[id];
    switch (node.op) {
      case Op::check: return Check{id, node.get<Failure>(), node.location};
      case Op::library: {
        const auto& [real, shape] = graph_[node.operands[0]].type;
        return LibraryCall{node.get<Routine>(),
                           shape[3] == 2 ? complex_dtype(real) : real,
                           join({id}, operand_buffers(id)),
                           shape[0],
                           shape[2],
                           shape[1],
                           node.location};
      }
      case Op::collective:
        return Exchange{node.get<Collective>(), graph_[node.operands[0]].type,
                        join(operand_buffers(id), {id})};
      case Op::print: return Request{node.get<Message>(), operand_buffers(id)};
      case Op::assign: return Request{node.get<Assignment>(), operand_buffers(id)};
      case Op::deliver: return Request{node.get<Delivery>(), operand_buffers(id)};
      default:
        return Control{
            node.op, node.get<RegionPointer>(), operand_buffers(id), result_buffers(id), {}};
    }
  }

  void record_reads(NodeId id, const Nest& nest) {
    Root& root = roots_[id];
    root.instructions += nest.body.size();
    Shape point;
    for (const Axis& axis : nest.axes) point.push_back(axis.variable);
    const bool can_align = root.group.kind == Kind::map || root.group.kind == Kind::reduction;
    const Dim position = can_align ? flatten(point, root.group.domain) : 0;

    for (const Instruction& load : nest.body) {
      if (load.kind != Instruction::Kind::load || load.buffer == id) continue;
      const bool aligned =
          can_align && load.index == position &&
          element_count(graph_[load.buffer].type.shape) == element_count(root.group.domain);
      root.reads.push_back({load.buffer, aligned});
      std::vector<NodeId>& readers = roots_[load.buffer].readers;
      if (readers.empty() || readers.back() != id) readers.push_back(id);
    }
  }

  [[nodiscard]] bool reads_aligned(NodeId reader, NodeId value) const {
    return std::ranges::any_of(roots_[reader].reads, [&](const Read& read) {
      return read.value == value && read.aligned;
    });
  }

  /// Merges the groups of two roots, or says why not.
  std::string_view try_merge(NodeId a, NodeId b) {
    a = roots_[a].leader;
    b = roots_[b].leader;
    if (a == b) return {};
    if (reasons_[a] == read_before_write || reasons_[b] == read_before_write)
      return "must not wait for its reader";
    std::optional<Group> merged = combine(roots_[a].group, roots_[b].group);
    if (!merged) return "read by a loop of another shape";
    if (is_beyond_the_library(*merged)) return "made by a library";
    if (is_too_large(*merged)) return "its reader's nest is full";
    if (!reads_only_its_own_elements(*merged)) return "read at other indices than it is made at";
    if (reaches_through_another(a, b) || reaches_through_another(b, a)) {
      return "another nest must run between it and its reader";
    }
    const NodeId leader = std::min(a, b);
    for (const Group::Member& member : merged->members) roots_[member.node].leader = leader;
    roots_[std::max(a, b)].group = {};
    roots_[leader].group = std::move(*merged);
    return {};
  }

  [[nodiscard]] bool is_beyond_the_library(const Group& group) const {
    return has_library_ && group.kind == Kind::matmul && suits_a_library(group.domain) &&
           (group.members.size() > 2 ||
            !rounds_library_product(graph_, graph_[group.members.back().node]));
  }

  [[nodiscard]] bool is_too_large(const Group& group) const {
    std::size_t instructions = 0;
    std::size_t reductions = 0;
    for (const Group::Member& member : group.members) {
      instructions += roots_[member.node].instructions;
      reductions += graph_[member.node].op == Op::reduce ? 1 : 0;
    }
    return instructions > most_instructions || reductions > most_reductions;
  }

  /// Whether each member needs, of the others, just the element that is being computed with it.
  [[nodiscard]] bool reads_only_its_own_elements(const Group& group) const {
    for (const Group::Member& reader : group.members) {
      for (const Read& read : roots_[reader.node].reads) {
        const auto source =
            std::ranges::lower_bound(group.members, read.value, {}, &Group::Member::node);
        if (source == group.members.end() || source->node != read.value) continue;
        const bool value_is_inner = source->inner && !accumulates(graph_[read.value].op);
        if (!read.aligned || reader.inner != value_is_inner) return false;
      }
    }
    return true;
  }

  /// Whether group `to` may depend on a third group that depends on `from`.
  [[nodiscard]] bool reaches_through_another(NodeId from, NodeId to) const {
    std::set<NodeId> seen{from};
    for (std::vector<NodeId> pending{from}; !pending.empty();) {
      const NodeId leader = pending.back();
      pending.pop_back();
      for (const Group::Member& member : roots_[leader].group.members) {
        for (const NodeId reader : roots_[member.node].readers) {
          const NodeId next = roots_[reader].leader;
          if ((next == to && leader != from) || seen.size() > most_groups_searched) return true;
          if (next != to && seen.insert(next).second) pending.push_back(next);
        }
      }
    }
    return false;
  }

  void declare_external_buffers(Program& program) const {
    int slots = 0;
    const auto declare = [&](NodeId id) {
      if (program.buffers[id].kind == Buffer::Kind::external) return;
      const Type& type = graph_[id].type;
      program.buffers[id] = {Buffer::Kind::external, type.element, element_count(type.shape),
                             slots++};
    };
    for (const NodeId id : graph_.parameters) declare(id);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].op != Op::constant) continue;
      declare(id);
      program.constants.push_back(graph_[id].get<Tensor>());
    }
    for (const NodeId output : graph_.outputs) {
      const NodeId id = behind_reshapes(graph_, output);
      declare(id);
      program.outputs.push_back(id);
    }
  }

  bool declare_if_stored(Program& program, NodeId id) const {
    Buffer& buffer = program.buffers[id];
    if (buffer.kind == Buffer::Kind::external) return true;
    const Root& root = roots_[id];
    const auto is_outside = [&](NodeId reader) { return roots_[reader].leader != root.leader; };
    if (group_with(id).kind != Kind::solitary && std::ranges::none_of(root.readers, is_outside)) {
      return false;
    }
    const Node& node = graph_[id];
    const bool is_verdict = node.op == Op::check;
    buffer = {.kind = Buffer::Kind::temporary,
              .element = is_verdict ? int64 : node.type.element,
              .count = is_verdict ? Dim(std::ssize(node.operands)) : element_count(node.type.shape),
              .reason = std::string(reasons_[id])};
    if (!root.refusal.empty()) buffer.reason += fmt::format(", and {}", root.refusal);
    return true;
  }

  const Graph& graph_;
  bool has_library_;
  std::vector<std::string_view> reasons_;
  std::vector<Root> roots_;
  std::map<std::pair<NodeId, NodeId>, std::string_view> refused_;  ///< by value and reader
  std::optional<NodeId> last_step_;
};

}  // namespace

Fused fuse(const Graph& graph, bool has_library) { return Grouper(graph, has_library).finish(); }

}  // namespace jit::passes
