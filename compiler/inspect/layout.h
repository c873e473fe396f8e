#pragma once

#include <span>
#include <vector>

#include "compiler/inspect/numbering.h"

namespace jit::inspect {

/// Boxes in nested clusters, and edges between the boxes. Units are pixels from the top left. It
/// has sizes but no texts, so nothing that a user wrote reaches Graphviz.
struct Diagram {
  struct Rectangle {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;
  };
  struct Box {
    int cluster;
    Rectangle place;  ///< its size is given
  };
  struct Cluster {
    int parent;
    Rectangle place;  ///< given the size of its title, which is at its top left
  };
  struct Edge {
    int from;
    int to;
    /// The x and y of a first point, of three more for each cubic curve, and of the arrow's tip.
    std::vector<double> path{};
  };

  std::vector<Box> boxes;
  std::vector<Cluster> clusters;  ///< none is empty
  std::vector<Edge> edges;
  Rectangle place;
};

/// Fills in the places and paths, by running Graphviz's `dot` once. Throws `io_error` if that
/// fails.
void lay_out(std::span<Diagram> diagrams);

}  // namespace jit::inspect
