#pragma once

#include "compiler/ir/kernel.h"
#include "compiler/target.h"

namespace jit::passes {

inline constexpr std::int64_t cache_line_bytes = 64;

/// The least work, in vector instructions, that makes a good task: a microsecond or two.
inline constexpr std::int64_t task_work = 8192;
/// The least work that gains from a second thread.
inline constexpr std::int64_t parallel_work = 4 * task_work;

/// A number to plan with. Sizes known only at run time are taken to be typical, or large.
std::int64_t estimate(const ir::Dim& extent, std::span<const std::int64_t> typical_sizes = {});

/// The number of points that a nest's inner instructions run at.
ir::Dim points_of(const ir::Nest& nest);

/// The fewest products for which a GPU's library beats a fused, generated matmul.
inline constexpr std::int64_t library_products = 1 << 22;
/// With fewer rows, columns or terms a product is a reduction, bound by memory.
inline constexpr std::int64_t thinnest_library_product = 8;

/// Whether a GPU's library is likely to get a matmul with these axes, of which the last is summed.
bool suits_a_library(const ir::Shape& domain);

/// The vector instructions that one instruction takes, if its accesses are contiguous.
int cost_of(const ir::Instruction& instruction);

/// The cost of one pass through the inner, or the outer, instructions of a nest.
int body_cost(const ir::Nest& nest, bool inner);

/// How many lanes a nest's vectors have: what fills a register with its widest float, or with its
/// widest type if it has no floats; or twice that if most of its work is narrower.
int lanes_of(const ir::Nest& nest, const compiler::Target& target);

/// The vector instructions that a whole nest takes.
ir::Dim work_of(const ir::Nest& nest, const compiler::Target& target);

}  // namespace jit::passes
