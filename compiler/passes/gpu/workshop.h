#pragma once

#include "compiler/passes/cost.h"
#include "compiler/passes/workshop.h"

namespace jit::passes::gpu {

/// What scheduling one chain for a GPU draws on.
struct Workshop : passes::Workshop {
  ir::Runner runner;
  const ir::Arguments& arguments;
  int threads = ir::block_threads;         ///< in a block of the kernel that is being made
  std::optional<ir::BufferId> exchange{};  ///< for its teams

  [[nodiscard]] std::int64_t typical(const ir::Dim& extent) const {
    return estimate(extent, arguments.typical_sizes);
  }

  /// What an extent is known never to exceed.
  [[nodiscard]] ir::Dim largest(const ir::Dim& extent) const {
    const ir::Atom* atom = extent.as_atom();
    const bool is_known = atom != nullptr && atom->kind == ir::Atom::Kind::size && atom->id >= 0 &&
                          atom->id < std::ssize(arguments.largest_sizes);
    return is_known ? arguments.largest_sizes[atom->id] : extent;
  }

  /// How many threads it takes to keep the runner busy.
  [[nodiscard]] std::int64_t enough_threads() const {
    return runner == ir::Runner::host ? std::int64_t{512} * target.multiprocessors
                                      : ir::block_threads;
  }

  ir::Axis axis(const ir::Dim& extent, ir::Axis::Role role = ir::Axis::Role::parallel) {
    return {names.fresh(extent), extent, role};
  }

  ir::BufferId temporary(dtype type, const ir::Dim& count, std::string reason) {
    return program.add_buffer(ir::Buffer::Kind::temporary, type, count, std::move(reason));
  }
};

}  // namespace jit::passes::gpu
