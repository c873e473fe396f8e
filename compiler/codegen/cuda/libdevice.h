#pragma once

namespace llvm {
class Module;
}

namespace jit::codegen::cuda {

/// Gives a module the functions of NVIDIA's math library that it calls. A build without the CUDA
/// Toolkit leaves them declared.
void link_libdevice(llvm::Module& module);

}  // namespace jit::codegen::cuda
