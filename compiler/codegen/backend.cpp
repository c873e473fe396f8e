// From emitters to LLVM IR: emit MLIR, lower it in one conversion, and translate.
#include "compiler/codegen/backend.h"

#include <mutex>

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ErrorHandling.h>
#include <mlir/Conversion/ArithToLLVM/ArithToLLVM.h>
#include <mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h>
#include <mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h>
#include <mlir/Conversion/LLVMCommon/ConversionTarget.h>
#include <mlir/Conversion/LLVMCommon/TypeConverter.h>
#include <mlir/Conversion/MathToLLVM/MathToLLVM.h>
#include <mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h>
#include <mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlow.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Export.h>

#include "compiler/codegen/host_calls.h"
#include "compiler/codegen/machine_code.h"

namespace jit::codegen {
namespace {

/// An MLIR context with its conversion patterns, which take milliseconds to set up.
class Lowering {
 public:
  explicit Lowering(bool is_for_gpus) {
    context_.disableMultithreading();  // or its tables would still lock
    context_.loadDialect<mlir::arith::ArithDialect, mlir::cf::ControlFlowDialect,
                         mlir::LLVM::LLVMDialect, mlir::math::MathDialect, mlir::scf::SCFDialect,
                         mlir::vector::VectorDialect>();
    mlir::registerBuiltinDialectTranslation(context_);
    mlir::registerLLVMDialectTranslation(context_);
    context_.getDiagEngine().registerHandler(
        [this](mlir::Diagnostic& diagnostic) { problem_ = diagnostic.str(); });

    mlir::RewritePatternSet patterns(&context_);
    mlir::populateSCFToControlFlowConversionPatterns(patterns);
    mlir::cf::populateControlFlowToLLVMConversionPatterns(types_, patterns);
    mlir::arith::populateArithToLLVMConversionPatterns(types_, patterns);
    mlir::populateMathToLLVMConversionPatterns(types_, patterns);
    mlir::populateVectorToLLVMConversionPatterns(types_, patterns);
    if (is_for_gpus) add_nvvm(patterns);
    patterns_ = std::move(patterns);
    legal_.addLegalOp<mlir::ModuleOp>();
  }

  /// A context keeps every constant and location that it has seen, so it is replaced now and then.
  [[nodiscard]] bool is_worn() const { return programs_ >= 256; }

  std::string generate(const compiler::Target& target, Form form,
                       const std::function<void(CodeBuilder&)>& emit, std::string_view entry_name) {
    ++programs_;
    CodeBuilder builder(context_, target);
    emit(builder);
    mlir::Operation* module = builder.module();
    require(mlir::succeeded(mlir::verify(module)), "verified");
    if (form == Form::mlir) {
      std::string text;
      llvm::raw_string_ostream out(text);
      module->print(out, mlir::OpPrintingFlags().assumeVerified());
      return text + "\n";
    }

    mlir::ConversionConfig config;
    config.foldingMode = mlir::DialectConversionFoldingMode::Never;  // LLVM folds, and faster
    config.allowPatternRollback = false;  // whose log grows as a block's length times its branches
    require(mlir::succeeded(mlir::applyFullConversion(module, legal_, patterns_, config)),
            "lowered");
    llvm::LLVMContext llvm_context;
    const std::unique_ptr<llvm::Module> translated =
        mlir::translateModuleToLLVMIR(module, llvm_context, "arrayjit");
    require(translated != nullptr, "translated");
    if (!entry_name.empty()) {
      llvm::Function* entry = translated->getFunction(entry_symbol);
      entry->setName(entry_name);
      entry->setVisibility(llvm::GlobalValue::HiddenVisibility);
    }
    return generate_from_llvm(*translated, target, form);
  }

 private:
  void add_nvvm(mlir::RewritePatternSet& patterns) {
    mlir::registerNVVMDialectTranslation(context_);
    context_.loadDialect<mlir::gpu::GPUDialect>();
    context_.getOrLoadDialect("nvvm");
    legal_.addLegalDialect("nvvm");
    // These come last: they would also turn exact ops, such as a square root, into library calls.
    mlir::populateGpuToNVVMConversionPatterns(types_, patterns, 0);
  }

  void require(bool succeeded, std::string_view done) const {
    if (!succeeded) runtime::unreachable(fmt::format("MLIR could not be {}: {}", done, problem_));
  }

  mlir::MLIRContext context_{mlir::MLIRContext::Threading::DISABLED};
  mlir::LLVMTypeConverter types_{&context_};
  mlir::LLVMConversionTarget legal_{context_};
  mlir::FrozenRewritePatternSet patterns_;
  std::string problem_;
  int programs_ = 0;
};

/// LLVM would end the process. It is linked in and hidden, so these handlers are ours alone.
void throw_on_fatal_errors() {
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) {
    runtime::unreachable(fmt::format("LLVM gave up: {}", reason));
  });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
}

}  // namespace

std::string generate(const compiler::Target& target, Form form,
                     const std::function<void(CodeBuilder&)>& emit, std::string_view entry_name) {
  // Never destroyed: a function with static storage may compile while the process exits.
  static auto& lowerings = *new std::array<std::unique_ptr<Lowering>, 2>;
  static constinit std::mutex mutex;
  const std::scoped_lock lock(mutex);
  [[maybe_unused]] static const bool throws = (throw_on_fatal_errors(), true);
  std::unique_ptr<Lowering>& lowering = lowerings.at(target.is_gpu() ? 1 : 0);
  if (!lowering || lowering->is_worn()) lowering = std::make_unique<Lowering>(target.is_gpu());
  try {
    return lowering->generate(target, form, emit, entry_name);
  } catch (const std::bad_alloc&) {
    std::ignore = lowering.release();  // MLIR does not unwind, so it may be in any state
    throw limit_error("out of memory while compiling");
  }
}

}  // namespace jit::codegen
