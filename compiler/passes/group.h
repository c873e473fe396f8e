#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "compiler/ir/kernel.h"

namespace jit::passes {

/// Roots that share one loop nest.
struct Group {
  enum class Kind : std::uint8_t {
    map,
    reduction,
    matmul,
    convolution,
    solitary,  ///< it has loops of its own kind, and shares with nothing
  };

  struct Member {
    ir::NodeId node;
    bool inner;  ///< it reads its operands inside the reduced axes
  };

  Kind kind = Kind::map;
  ir::Shape domain;  ///< without axes of size 1
  ir::Axes reduced;
  /// Some member of a map interleaves two arrays of the domain's size, as a complex result does.
  /// The nest has one more axis for that, and what the two have in common is computed once.
  bool makes_pairs = false;
  std::vector<Member> members;  ///< in graph order

  /// The part of the domain that is not reduced.
  [[nodiscard]] ir::Shape kept() const;
};

/// The group of a root on its own.
Group group_of(const ir::Graph& graph, ir::NodeId root);

/// The nests that compute a group, in order: several only for a solitary one. The members that
/// `stored` marks are written to their buffers.
std::vector<ir::Nest> build_nests(const ir::Graph& graph, std::span<const std::string_view> roots,
                                  const Group& group, const ir::Mask& stored);

}  // namespace jit::passes
