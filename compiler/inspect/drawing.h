#pragma once

#include <string>
#include <vector>

#include "compiler/inspect/layout.h"
#include "compiler/inspect/provenance.h"

namespace jit::inspect {

/// What a box or a cluster stands for, and says.
struct Caption {
  std::string_view kind;  ///< one word, which the page's style sheet knows
  int subject;            ///< a box's site; a cluster's kernel, or else its region's node
  std::string title;
  std::string detail;
};

/// The optimized graph in the order in which it runs, with its kernels and regions as clusters.
///
/// A large one is cut into sheets, as a circuit's schematic is, and a value from another sheet
/// comes in as a *reference*. Layout takes minutes on the long edges of a deep gradient, and a
/// picture of them cannot be followed; sheets keep both in proportion to the graph.
struct Drawing {
  struct Captions {
    std::vector<Caption> boxes;
    std::vector<Caption> clusters;
  };

  std::vector<Diagram> sheets;
  std::vector<Captions> captions;  ///< for each sheet
};

Drawing draw(const Provenance& provenance);

/// A node in a few words: "%5 reduce add".
std::string title_of(const Numbering::Entry& entry);

/// A kernel in a few words: "4 nests, 16 tasks".
std::string facts_of(const Provenance::Kernel& kernel);

}  // namespace jit::inspect
