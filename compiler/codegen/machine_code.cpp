#include "compiler/codegen/machine_code.h"

#include <map>
#include <mutex>

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/LowerExpectIntrinsic.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Scalar/SpeculativeExecution.h>

#include "compiler/codegen/cuda/libdevice.h"

namespace jit::codegen {
namespace {

constinit std::mutex mutex;  // for the target machines

void initialize_llvm() {
  [[maybe_unused]] static const bool done = [] {
#define JIT_INITIALIZE(name)          \
  LLVMInitialize##name##TargetInfo(); \
  LLVMInitialize##name##Target();     \
  LLVMInitialize##name##TargetMC();   \
  LLVMInitialize##name##AsmPrinter()
    JIT_INITIALIZE(X86);
    JIT_INITIALIZE(AArch64);
    JIT_INITIALIZE(NVPTX);
#undef JIT_INITIALIZE
    LLVMInitializeX86AsmParser();  // for CPUID in ahead-of-time libraries
    return true;
  }();
}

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
llvm::ModulePassManager passes_for_cpus() {
  llvm::LoopPassManager hoist;
  hoist.addPass(llvm::LoopRotatePass());  // a load moves out only if the body is sure to run
  hoist.addPass(llvm::LICMPass(llvm::LICMOptions()));
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::LowerExpectIntrinsicPass());
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::SROAPass(llvm::SROAOptions::ModifyCFG));  // local buffers become registers
  passes.addPass(llvm::InstCombinePass());
  passes.addPass(llvm::createFunctionToLoopPassAdaptor(std::move(hoist), true));
  passes.addPass(llvm::SimplifyCFGPass());
  passes.addPass(llvm::EarlyCSEPass());
  llvm::ModulePassManager all;
  all.addPass(llvm::createModuleToFunctionPassAdaptor(std::move(passes)));
  return all;
}

/// Lets what a kernel only reads stay in registers across a barrier, so that a row which several
/// stages need is loaded once.
void mark_invariant_loads(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      if (load == nullptr) continue;
      const auto* buffer =
          llvm::dyn_cast<llvm::Argument>(llvm::getUnderlyingObject(load->getPointerOperand()));
      if (buffer != nullptr && buffer->hasNoAliasAttr() && buffer->onlyReadsMemory())
        load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                          llvm::MDNode::get(module.getContext(), {}));
    }
  }
}

/// With AVX and without AVX-512, LLVM 22 loads every lane under a mask that it finds, late, to be
/// all false. A select of its own keeps that from the result, and leaves such a load unused.
void select_after_masked_loads(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* load = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (load == nullptr || load->getIntrinsicID() != llvm::Intrinsic::masked_load) continue;
      llvm::Value* poison = llvm::PoisonValue::get(load->getType());
      auto* select =
          llvm::SelectInst::Create(load->getArgOperand(1), poison, load->getArgOperand(2), "",
                                   std::next(load->getIterator()));
      select->setDebugLoc(load->getDebugLoc());
      load->replaceAllUsesWith(select);
      load->setArgOperand(2, poison);
      select->setTrueValue(load);
    }
  }
}

/// A pass that hoists an instruction drops its line, so that a debugger does not jump about. Line
/// tables are only for listings here (`listing.h`), which want to know the line wherever it goes.
void keep_lines(llvm::PassInstrumentationCallbacks& callbacks) {
  const auto lines = std::make_shared<std::vector<std::pair<llvm::WeakVH, llvm::DebugLoc>>>();
  const auto hoists = [](llvm::StringRef pass) {
    return pass == llvm::FunctionToLoopPassAdaptor::name() ||
           pass == llvm::SimplifyCFGPass::name() || pass == llvm::SpeculativeExecutionPass::name();
  };
  callbacks.registerBeforeNonSkippedPassCallback([=](llvm::StringRef pass, const llvm::Any& unit) {
    if (!hoists(pass)) return;
    auto* function = const_cast<llvm::Function*>(llvm::any_cast<const llvm::Function*>(unit));
    for (llvm::Instruction& instruction : llvm::instructions(*function))
      lines->emplace_back(&instruction, instruction.getDebugLoc());
  });
  callbacks.registerAfterPassCallback([=](llvm::StringRef pass, const auto&, const auto&) {
    if (!hoists(pass)) return;
    for (const auto& [value, line] : std::exchange(*lines, {})) {
      if (value != nullptr && line) llvm::cast<llvm::Instruction>(value)->setDebugLoc(line);
    }
  });
}

/// A GPU's code gets the standard passes, since it needs libdevice inlined, its index arithmetic
/// narrowed, and the short loops over a thread's own arrays unrolled.
void optimize(llvm::Module& module, llvm::TargetMachine& machine, bool is_for_gpu) {
  llvm::PassInstrumentationCallbacks callbacks;
  const bool has_lines = !module.debug_compile_units().empty();
  if (has_lines) keep_lines(callbacks);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = false;
  tuning.LoopInterleaving = false;
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, has_lines ? &callbacks : nullptr);
  builder.registerModuleAnalyses(modules);
  if (is_for_gpu) builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  (is_for_gpu ? builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2)
              : passes_for_cpus())
      .run(module, modules);
}

}  // namespace

bool may_use(const compiler::Target& target, std::string_view feature) {
  const std::scoped_lock lock(mutex);
  return machine_for(target).getMCSubtargetInfo()->checkFeatures(fmt::format("+{}", feature));
}

std::string generate_from_llvm(llvm::Module& module, const compiler::Target& target, Form form) {
  const std::scoped_lock lock(mutex);
  llvm::TargetMachine& machine = machine_for(target);
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  if (target.is_gpu()) {
    mark_invariant_loads(module);
    cuda::link_libdevice(module);
  }
  optimize(module, machine, target.is_gpu());
  if (machine.getTargetTriple().isX86() && machine.getMCSubtargetInfo()->checkFeatures("+avx") &&
      !machine.getMCSubtargetInfo()->checkFeatures("+avx512f"))
    select_after_masked_loads(module);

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

}  // namespace jit::codegen
