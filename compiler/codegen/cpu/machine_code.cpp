#include "compiler/codegen/cpu/machine_code.h"

#include <map>

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

namespace jit::codegen::cpu {
namespace {

llvm::TargetMachine& machine_for(const compiler::Target& target) {
  static auto& machines = *new std::map<std::string, std::unique_ptr<llvm::TargetMachine>>;
  auto& machine = machines[target.triple + target.cpu + target.features];
  if (machine) return *machine;

  initialize_llvm();
  const llvm::Triple triple(target.triple);
  std::string problem;
  const llvm::Target* backend = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (backend == nullptr)
    throw device_error(fmt::format("cannot compile for {}: {}", target.triple, problem));
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  machine.reset(backend->createTargetMachine(triple, target.cpu, target.features, options,
                                             llvm::Reloc::PIC_, llvm::CodeModel::Small,
                                             llvm::CodeGenOptLevel::Default));
  return *machine;
}

/// The emitters have already vectorised, unrolled and tiled; what is left is to tidy up and to
/// hoist what does not change in a loop. `default<O3>` takes three times as long.
void optimize(llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);

  llvm::LoopPassManager hoist;
  hoist.addPass(llvm::LoopRotatePass());  // a load moves out only if the body is sure to run
  hoist.addPass(llvm::LICMPass(llvm::LICMOptions()));
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::SROAPass(llvm::SROAOptions::ModifyCFG));  // local buffers become registers
  passes.addPass(llvm::InstCombinePass());
  passes.addPass(llvm::createFunctionToLoopPassAdaptor(std::move(hoist), true));
  passes.addPass(llvm::SimplifyCFGPass());
  passes.addPass(llvm::EarlyCSEPass());
  llvm::createModuleToFunctionPassAdaptor(std::move(passes)).run(module, modules);
}

}  // namespace

void initialize_llvm() {
  [[maybe_unused]] static const bool done = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    return true;
  }();
}

std::string generate_from_llvm(llvm::Module& module, const compiler::Target& target, Form form) {
  llvm::TargetMachine& machine = machine_for(target);
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  optimize(module, machine);

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream out(bytes);
  if (form == Form::llvm) {
    module.print(out, nullptr);
  } else {
    llvm::legacy::PassManager passes;
    passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
    const auto file = form == Form::object ? llvm::CodeGenFileType::ObjectFile
                                           : llvm::CodeGenFileType::AssemblyFile;
    runtime::ensure(!machine.addPassesToEmitFile(passes, out, nullptr, file),
                    "LLVM can write this file type");
    passes.run(module);
  }
  return bytes.str().str();
}

}  // namespace jit::codegen::cpu
