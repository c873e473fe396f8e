// The outer-product register tile, which matmuls and convolutions share.
#pragma once

#include <optional>

#include "compiler/ir/kernel.h"
#include "compiler/target.h"

namespace jit::passes {

/// Who is who in a matmul nest. "Right" is the operand that varies along the last kept axis.
struct MatmulRoles {
  ir::InstructionId sum;
  ir::InstructionId left;
  ir::InstructionId right;
  std::size_t m;
  std::size_t n;
  std::size_t k;  ///< the last reduced axis; only a convolution has others
};

std::optional<MatmulRoles> find_roles(const ir::Nest& nest);

/// The even size, a multiple of `step`, of the fewest blocks of at most about `limit`.
std::int64_t even_block(const ir::Dim& extent, std::int64_t limit, std::int64_t step);

/// Whether a matmul nest has rows and columns enough for an outer-product register tile. Thinner
/// ones are scheduled as any other reduction is.
bool is_wide_matmul(const ir::Nest& nest, const compiler::Target& target);

/// Gives a wide matmul its register tile, and nothing else.
void choose_matmul_tile(ir::Nest& nest, const compiler::Target& target);

}  // namespace jit::passes
