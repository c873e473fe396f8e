// Partial evaluation: a graph becomes the part that follows from some parameters, which are known,
// and the part that must wait for the others, which is staged. Reverse mode stages the tangents.
#pragma once

#include <map>

#include "compiler/ir/builder.h"

namespace jit::transforms {

struct Split {
  /// (known parameters...) -> (known outputs..., residuals...)
  ir::Graph known;
  /// (staged parameters..., residuals...) -> (staged outputs...)
  ir::Graph staged;
  ir::Mask staged_outputs;
};

/// The outputs that `forced` marks are staged even if they are known.
Split split(const ir::Graph& graph, const ir::Mask& staged, const ir::Mask& forced = {});

/// The two graphs under construction. A value's builder tells which side it is on.
class Stages {
 public:
  /// Appends each node of `graph` to the side that it belongs on.
  ir::Values run(const ir::Graph& graph, const ir::Values& arguments);

  [[nodiscard]] ir::Mask staged_among(const ir::Values& values) const;

  /// `values` on the staged side. Known ones cross as residuals, or are made again if that is free.
  ir::Values stage(ir::Values values);

  ir::Builder known;
  ir::Builder staged;
  ir::Values residuals;

 private:
  ir::Value stage(ir::Value value);

  std::map<ir::NodeId, ir::Value> crossed_;
};

}  // namespace jit::transforms
