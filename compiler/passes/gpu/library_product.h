#pragma once

#include "compiler/passes/gpu/workshop.h"

namespace jit::passes::gpu {

struct LibraryProduct {
  std::vector<ir::Nest> before;  ///< lay out the factors that cannot be read where they are
  ir::Product product;
  std::vector<ir::Nest> after;  ///< the epilogue, if there is one
};

/// A large matmul of floats, as a call of the library.
std::optional<LibraryProduct> library_product(ir::Nest nest, Workshop& workshop);

}  // namespace jit::passes::gpu
