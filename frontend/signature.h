// Types with symbolic sizes, and the values that a call's arguments give those.
#pragma once

#include <jit/signature.h>

#include "frontend/array_access.h"
#include "runtime/executable.h"

namespace jit::frontend {

using Extents = runtime::Executable::Extents;

/// A user's signature, checked. Sizes are numbered in the order of their names' first mention.
struct Signature {
  Signature(const signature& given, const Site& site);

  using Expected = detail::small_vector<const ir::Type*, 16>;

  /// The type that each leaf must have, or null, given where each argument's leaves end.
  [[nodiscard]] Expected for_leaves(std::span<const std::size_t> ends, const Site& site) const;

  /// Finds the sizes of the usual call, whose leaves are all concrete and as expected. False for
  /// any other, which is left to the far slower `bind_sizes`.
  [[nodiscard]] bool bind_plainly(const Expected& expected, std::span<const array* const> leaves,
                                  Extents::Sizes& sizes) const;

  std::vector<ir::Type> types;  ///< one for each `spec`
  std::vector<std::string> names;

 private:
  std::vector<std::uint8_t> is_spec_;     ///< for each entry
  std::vector<Extents::Sizes> patterns_;  ///< each type's shape, with ~n for size number n
};

using ArgumentName = std::function<std::string(std::size_t)>;

/// The value of each size, if arguments of the `given` types are to have the `expected` ones, of
/// which any may be null. Throws `shape_error` or `dtype_error`, naming the argument, if they
/// cannot.
ir::Shape bind_sizes(std::span<const ir::Type* const> expected, std::span<const ir::Type> given,
                     const ArgumentName& name, const Site& site);

/// The same for a graph's first parameters.
ir::Shape bind_sizes(const ir::Graph& graph, std::span<const Tensor> arguments, const Site& site);

/// Whether a graph takes and gives arrays of constant shapes alone.
bool has_constant_shapes(const ir::Graph& graph);

/// What a call of a graph needs to know, given its constant `sizes`.
Extents extents_of(const ir::Graph& graph, const ir::Shape& sizes);

/// The shapes of a graph's outputs, in a form that a call fills in quickly.
class OutputShapes {
 public:
  explicit OutputShapes(const ir::Graph& graph);

  /// Completes extents that have only their sizes.
  void add_to(Extents& extents) const;

 private:
  struct Size {
    ir::Dim expression;
    int number;  ///< of the size that it is, or negative if the call does not give it
  };

  std::vector<std::vector<Size>> shapes_;
};

}  // namespace jit::frontend
