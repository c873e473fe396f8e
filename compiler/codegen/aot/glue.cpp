#include "compiler/codegen/aot/glue.h"

#include <unordered_map>

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include "compiler/codegen/machine_code.h"
#include "runtime/allocator.h"

namespace jit::codegen::aot {
namespace {

using llvm::GlobalValue;
using llvm::Intrinsic::ID;

/// Evaluates sizes as `Scope::evaluate` does, but notes any overflow. A caller's sizes are not yet
/// known to be those of real arrays.
class CheckedSizes {
 public:
  CheckedSizes(llvm::IRBuilder<>& at, llvm::Value* sizes)
      : at_(at), sizes_(sizes), overflows_(at.getFalse()) {}

  llvm::Value* evaluate(const ir::Dim& dim) {
    llvm::Value* sum = at_.getInt64(dim.constant());
    for (const ir::Term& term : dim.terms()) {
      llvm::Value* product = at_.getInt64(term.coefficient);
      for (const auto& atom : term.factors)
        product = checked(llvm::Intrinsic::smul_with_overflow, product, evaluate(*atom));
      sum = checked(llvm::Intrinsic::sadd_with_overflow, sum, product);
    }
    return sum;
  }

  llvm::Value* at_least(std::int64_t bound, llvm::Value* x) {
    return at_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, x, at_.getInt64(bound));
  }

  [[nodiscard]] llvm::Value* overflows() const { return overflows_; }

 private:
  llvm::Value* checked(ID op, llvm::Value* a, llvm::Value* b) {
    llvm::Value* both = at_.CreateBinaryIntrinsic(op, a, b);
    overflows_ = at_.CreateOr(overflows_, at_.CreateExtractValue(both, 1));
    return at_.CreateExtractValue(both, 0);
  }

  llvm::Value* evaluate(const ir::Atom& atom) {
    using Kind = ir::Atom::Kind;
    llvm::Type* word = at_.getInt64Ty();
    if (atom.is_variable()) {
      runtime::ensure(atom.kind == Kind::size && atom.id >= 0, "a call gives each size");
      return at_.CreateLoad(word, at_.CreateConstGEP1_64(word, sizes_, atom.id));
    }
    llvm::Value* left = evaluate(atom.left);
    llvm::Value* right = evaluate(atom.right);
    if (atom.kind != Kind::quotient) {
      return at_.CreateBinaryIntrinsic(
          atom.kind == Kind::minimum ? llvm::Intrinsic::smin : llvm::Intrinsic::smax, left, right);
    }
    // Complementing a negative dividend, and then its quotient, rounds down.
    llvm::Value* sign = at_.CreateAShr(left, 63);
    return at_.CreateXor(at_.CreateUDiv(at_.CreateXor(left, sign), at_least(1, right)), sign);
  }

  llvm::IRBuilder<>& at_;
  llvm::Value* sizes_;
  llvm::Value* overflows_;
};

class GlueModule {
 public:
  /// The bitcode is for whatever machine built it, until it loses these attributes.
  GlueModule()
      : module_(llvm::cantFail(llvm::parseBitcodeFile({glue_bitcode(), "glue"}, context_))) {
    module_->setSourceFileName("glue");
    for (llvm::Function& function : *module_) {
      for (const char* name : {"target-cpu", "target-features", "tune-cpu"})
        function.removeFnAttr(name);
    }
    for (llvm::GlobalObject& object : module_->global_objects()) object.setComdat(nullptr);
    for (GlobalValue& value : module_->global_values()) {  // constructors are aliases
      if (!value.isDeclaration()) value.setLinkage(GlobalValue::InternalLinkage);
    }
  }

  void add(const Export& exported) {
    llvm::Constant* table = constant(exported.table);
    for (const Wrapper& wrapper : exported.wrappers) add(wrapper, table);
  }

  void publish(llvm::Function* function, const std::string& name) {
    function->setName(name);
    // Only a function of the C library, which the glue calls, can have kept the name from it.
    if (function->getName() != name)
      throw error(fmt::format("aot_library: {} is a function of the C library", name));
    function->setLinkage(GlobalValue::ExternalLinkage);
  }

  llvm::Function* find(const std::string& name) {
    llvm::Function* function = module_->getFunction(name);
    if (function == nullptr)
      throw device_error("aot_library: this build of arrayjit was made without the CUDA Toolkit");
    return function;
  }

  std::string finish(const compiler::Target& target) {
    llvm::ModuleAnalysisManager no_analyses;
    llvm::GlobalDCEPass().run(*module_, no_analyses);
    runtime::ensure(!llvm::verifyModule(*module_), "the glue is valid");
    return generate_from_llvm(*module_, target, Form::object);
  }

 private:
  llvm::Function* start_function(llvm::Type* result, llvm::ArrayRef<llvm::Type*> parameters) {
    auto* function = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                            GlobalValue::InternalLinkage, "measure", *module_);
    function->setDoesNotThrow();
    function->setUWTableKind(llvm::UWTableKind::Default);
    at_.SetInsertPoint(llvm::BasicBlock::Create(context_, "", function));
    return function;
  }

  /// Sizes and pointers are passed alike, so all are declared as words.
  void add(const Wrapper& wrapper, llvm::Constant* table) {
    llvm::Function* callee = find(wrapper.callee.name);
    std::vector<llvm::Type*> parameters(wrapper.argument_count, at_.getInt64Ty());
    if (wrapper.takes_host) parameters.insert(parameters.begin(), at_.getPtrTy());
    llvm::Function* function = start_function(callee->getReturnType(), parameters);
    llvm::Value* words =
        at_.CreateAlloca(at_.getInt64Ty(), at_.getInt64(wrapper.argument_count + 1));
    for (std::size_t i = 0; i < wrapper.argument_count; ++i) {
      at_.CreateStore(function->getArg(i + (wrapper.takes_host ? 1 : 0)),
                      at_.CreateConstGEP1_64(at_.getInt64Ty(), words, i));
    }
    llvm::Value* host = constant(0);
    at_.CreateRet(
        at_.CreateCall(callee, {table, wrapper.takes_host ? function->getArg(0) : host, words}));
    publish(function, wrapper.name);
  }

  llvm::Constant* stored(llvm::Constant* contents, std::size_t alignment) {
    auto* global = new llvm::GlobalVariable(*module_, contents->getType(), true,
                                            GlobalValue::PrivateLinkage, contents);
    global->setAlignment(llvm::Align(alignment));
    return global;  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the module owns it
  }

  llvm::Constant* constant(std::int64_t number) {
    return llvm::ConstantExpr::getIntToPtr(at_.getInt64(number), at_.getPtrTy());
  }

  llvm::Constant* constant(const std::string& text) {
    return stored(llvm::ConstantDataArray::getString(context_, text), 1);
  }

  llvm::Constant* constant(const Bytes& bytes) {
    llvm::Constant*& known = embedded_[bytes.contents];
    if (known == nullptr) {
      known = stored(llvm::ConstantDataArray::getString(context_, bytes.contents, false),
                     runtime::block_alignment);
    }
    return known;
  }

  llvm::Constant* constant(const Symbol& symbol) {
    auto* function = llvm::cast<llvm::Function>(
        module_->getOrInsertFunction(symbol.name, at_.getVoidTy()).getCallee());
    if (function->isDeclaration()) function->setVisibility(GlobalValue::HiddenVisibility);
    return function;
  }

  llvm::Constant* constant(const Measure& measure) {
    llvm::Function* function = start_function(at_.getInt1Ty(), {at_.getPtrTy(), at_.getPtrTy()});
    function->addRetAttr(llvm::Attribute::ZExt);
    CheckedSizes sizes(at_, function->getArg(0));
    for (std::size_t i = 0; i < measure.values.size(); ++i) {
      llvm::Value* value = sizes.at_least(0, sizes.evaluate(measure.values[i]));
      at_.CreateStore(value, at_.CreateConstGEP1_64(at_.getInt64Ty(), function->getArg(1), i));
    }
    at_.CreateRet(at_.CreateNot(sizes.overflows()));
    return function;
  }

  llvm::Constant* constant(const Words& table) {
    std::vector<llvm::Constant*> words;
    for (const Word& word : table)
      words.push_back(std::visit([&](const auto& value) { return constant(value); }, word.value));
    auto* type = llvm::ArrayType::get(at_.getPtrTy(), words.size());
    return stored(llvm::ConstantArray::get(type, words), sizeof(std::int64_t));
  }

  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  llvm::IRBuilder<> at_{context_};
  std::unordered_map<std::string_view, llvm::Constant*> embedded_;
};

}  // namespace

std::string glue_object(const std::vector<Export>& exports, const std::string& status_text,
                        const compiler::Target& target) {
  GlueModule glue;
  for (const Export& exported : exports) glue.add(exported);
  glue.publish(glue.find("arrayjit_status_text"), status_text);
  return glue.finish(target);
}

}  // namespace jit::codegen::aot
