#pragma once

#include <map>
#include <set>
#include <vector>

#include "compiler/compile.h"
#include "compiler/inspect/numbering.h"

namespace jit::inspect {

/// What became of each node. It compiles a graph once more, with marks, and reads them back.
class Provenance {
 public:
  /// A node of the optimized graph in one kernel, or outside all of them. A node has several sites
  /// if it is recomputed, or takes several kernels to make.
  struct Site {
    int node;
    int kernel;
    std::vector<int> inputs{};  ///< sites
    int twin = none;            ///< the same site of the first kernel that is equal to this one
  };

  /// A kernel or a library's work, numbered as in the fused text.
  struct Kernel {
    const ir::Step* step;
    int plan;
    std::vector<int> sites{};
    std::set<ir::BufferId> loads{};
  };

  /// The whole program, or a region's body.
  struct Plan {
    const ir::Program* program;
    const ir::Graph* graph;
    int first;                 ///< the number of the graph's first node
    int region;                ///< the node whose body it is
    std::vector<int> steps{};  ///< for each, its number if it is a kernel, or else its node
    std::map<ir::BufferId, std::set<int>> contents{};  ///< the nodes that each buffer holds in turn
  };

  explicit Provenance(const compiler::Lowered& lowered);
  Provenance(const Provenance&) = delete;
  Provenance& operator=(const Provenance&) = delete;

  /// The site that a reader in `kernel` takes a node's value from.
  [[nodiscard]] int source_of(int node, int kernel) const;
  /// A node's site in `kernel`, or `none`.
  [[nodiscard]] int site_in(int node, int kernel) const;
  /// Whether a node is computed anew in each of several kernels, and not a part in each.
  [[nodiscard]] bool is_recomputed(int node) const;

  const Numbering traced;
  const ir::Graph optimized;  ///< its marks are numbers of `traced`
  const Numbering nodes;      ///< of `optimized`
  ir::Program program;        ///< its steps' marks are sites, and its refusals' are nodes

  std::vector<Site> sites;
  std::vector<std::map<int, int>> sites_of;  ///< for each node, by kernel
  std::vector<Kernel> kernels;
  std::vector<Plan> plans;  ///< in the order of the fused text
  /// The sites of the controls and requests, in that order too. These steps have no location.
  std::vector<int> unlocated;

 private:
  int add_site(int node, int kernel);
  void add_plan(ir::Program& planned, const ir::Graph& graph, int first, int region);
  int add_kernel(ir::Step& step, int plan);
  void add_control(ir::Control& control, int node, int plan);
  void note_arguments(Plan& plan);
  void note_content(Plan& plan, ir::BufferId buffer, int node);
  void place_the_rest(const Plan& plan);
  [[nodiscard]] std::vector<int> kernels_reading(int node, std::size_t operand) const;
  void connect(int node);
  void find_twins();

  std::vector<ir::BufferId> buffer_of_;  ///< for each node that is in memory
  /// By region and operand: the kernel that makes a carry's first value.
  std::map<std::pair<int, std::size_t>, int> carry_kernels_;
};

}  // namespace jit::inspect
