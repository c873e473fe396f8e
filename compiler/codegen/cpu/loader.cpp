#include "compiler/codegen/cpu/loader.h"

#include <mutex>

#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/EPCDynamicLibrarySearchGenerator.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#include <llvm/ExecutionEngine/Orc/TaskDispatch.h>

#include "compiler/codegen/cpu/debuggers.h"
#include "compiler/codegen/host_calls.h"

namespace jit::codegen::cpu {
namespace {

namespace orc = llvm::orc;

void require(llvm::Error error) {
  if (error) throw device_error("cannot load compiled code: " + llvm::toString(std::move(error)));
}

template <class T>
T require(llvm::Expected<T> result) {
  require(result.takeError());
  return std::move(*result);
}

/// Notes where the sections of the latest object went.
class SectionWatcher final : public orc::ObjectLinkingLayer::Plugin {
 public:
  void modifyPassConfig(orc::MaterializationResponsibility&, llvm::jitlink::LinkGraph&,
                        llvm::jitlink::PassConfiguration& passes) override {
    passes.PostAllocationPasses.emplace_back([this](llvm::jitlink::LinkGraph& graph) {
      addresses.clear();
      for (const llvm::jitlink::Section& section : graph.sections())
        addresses[section.getName().str()] =
            llvm::jitlink::SectionRange(section).getStart().getValue();
      return llvm::Error::success();
    });
  }
  llvm::Error notifyFailed(orc::MaterializationResponsibility&) override {
    return llvm::Error::success();
  }
  llvm::Error notifyRemovingResources(orc::JITDylib&, orc::ResourceKey) override {
    return llvm::Error::success();
  }
  void notifyTransferringResources(orc::JITDylib&, orc::ResourceKey, orc::ResourceKey) override {}

  SectionAddresses addresses;
};

/// Each object gets a library of its own, so that all can export the same name and be freed alone.
class Linker {
 public:
  Linker() {
    // Each of these also finds the symbols of those that it depends on: libm, and libc.
    const char* name =
        compiler::host_target().library_vector_bytes > 0 ? "libmvec.so.1" : "libm.so.6";
    c_library_.addGenerator(require(orc::EPCDynamicLibrarySearchGenerator::Load(session_, name)));
    layer_.addPlugin(sections_);
  }

  LoadedCode load(std::string_view object, std::string_view entry_name) {
    const std::scoped_lock lock(mutex_);
    orc::JITDylib& library = session_.createBareJITDylib(std::to_string(loaded_++));
    std::shared_ptr<void> owner(&library, [this](orc::JITDylib* dying) {
      llvm::consumeError(session_.removeJITDylib(*dying));
    });
    library.addToLinkOrder(c_library_);
    require(layer_.add(library, llvm::MemoryBuffer::getMemBufferCopy(object)));
    const orc::ExecutorSymbolDef entry = require(session_.lookup({&library}, entry_symbol));
    return {entry.getAddress().toPtr<runtime::EntryFunction>(),
            show_to_debuggers(object, sections_->addresses, entry_name, std::move(owner))};
  }

 private:
  orc::ExecutionSession session_{require(orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>()))};
  orc::ObjectLinkingLayer layer_{session_};
  orc::JITDylib& c_library_ = session_.createBareJITDylib("c");
  std::mutex mutex_;  ///< guards the two below
  std::shared_ptr<SectionWatcher> sections_ = std::make_shared<SectionWatcher>();
  std::uint64_t loaded_ = 0;
};

}  // namespace

LoadedCode load_object(std::string_view object, std::string_view entry_name) {
  static Linker& linker = *new Linker;  // outlives every function, those with static storage too
  return linker.load(object, entry_name);
}

}  // namespace jit::codegen::cpu
