#include "compiler/codegen/cuda/libdevice.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/CommandLine.h>

#include "runtime/diagnostics.h"

// The bitcode is part of the library, so that the machine that runs it needs only a driver.
asm(".pushsection .rodata\n"
    ".balign 16\n"
    "arrayjit_libdevice:\n"
#ifdef JIT_LIBDEVICE
    ".incbin \"" JIT_LIBDEVICE
    "\"\n"
#endif
    "arrayjit_libdevice_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char arrayjit_libdevice, arrayjit_libdevice_end;

namespace jit::codegen::cuda {

void link_libdevice(llvm::Module& module) {
  const llvm::StringRef bitcode(&arrayjit_libdevice, &arrayjit_libdevice_end - &arrayjit_libdevice);
  const auto is_wanted = [](const llvm::Function& function) {
    return function.getName().starts_with("__nv_");
  };
  if (bitcode.empty() || llvm::none_of(module, is_wanted)) return;

  // Without this libdevice takes approximate square roots. LLVM ignores the module flag for it.
  [[maybe_unused]] static const bool refused =
      llvm::cl::getRegisteredOptions()
          .lookup("nvvm-reflect-add")
          ->addOccurrence(0, "nvvm-reflect-add", "__CUDA_PREC_SQRT=1");

  std::unique_ptr<llvm::Module> library =
      llvm::cantFail(llvm::getLazyBitcodeModule({bitcode, "libdevice"}, module.getContext()));
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  const auto hide = [](llvm::Module& whole, const llvm::StringSet<>& taken) {
    for (const llvm::StringRef name : taken.keys()) {
      llvm::GlobalValue* value = whole.getNamedValue(name);
      if (!value->isDeclaration()) value->setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  };
  runtime::ensure(
      !llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded, hide),
      "libdevice links");
}

}  // namespace jit::codegen::cuda
