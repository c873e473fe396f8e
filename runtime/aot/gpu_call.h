#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>

#include <optional>

#include "runtime/aot/call.h"
#include "runtime/gpu.h"

namespace jit::glue {

/// Finds the functions of a shared library, and notes the first that is missing.
class Symbols {
 public:
  explicit Symbols(const char* file) : handle_(dlopen(file, RTLD_NOW)) {
    if (handle_ == nullptr) missing = file;
  }

  void* symbol(const char* name) {
    void* found = missing == nullptr ? dlsym(handle_, name) : nullptr;
    if (found == nullptr && missing == nullptr) missing = name;
    return found;
  }

  const char* missing = nullptr;

 private:
  void* handle_;
};

/// A struct of a library's functions, which are found at the first call.
template <class Functions>
const Functions& opened() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  static constinit std::optional<Functions> functions;
  pthread_once(&once, [] { functions.emplace(); });
  return *functions;  // NOLINT(bugprone-unchecked-optional-access)
}

/// A call whose arrays are on the GPU of the thread's current context. Once it has failed, every
/// request does nothing and gives zero, which ends the entry point's loops.
class GpuCall final : public Call {
 public:
  GpuCall(const Function& called, const arrayjit_host* lent, const Argument* arguments);

  [[nodiscard]] CUstream stream() const { return static_cast<CUstream>(host.stream); }
  /// Where the function keeps its handle of cuBLASLt, for this context.
  [[nodiscard]] void*& blas() const { return loaded_->blas; }
  /// And that of cuSOLVER.
  [[nodiscard]] void*& solver() const { return loaded_->solver; }
  /// Guards what is kept for each context.
  static inline constinit pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

  void fetch(void* to, const void* from, std::int64_t bytes) override;
  void zero(void* to, std::int64_t bytes);

 private:
  /// A function's code and constants in one context. It is never freed.
  struct Loaded {
    Loaded* next;
    const Function* function;
    unsigned long long context;
    CUmodule module;
    CUfunction* kernels;
    void** constants;
    void* blas;
    void* solver;
  };

  /// The start of the workspace.
  struct Failures {
    runtime::FailureRecord record;
    std::int64_t has_failed;
  };

  bool start(void** constants) override;
  void finish() override;
  void copy_array(void* to, const void* from, std::int64_t bytes) override;
  void* allocate_by_default(std::int64_t bytes) override;
  void release_by_default(void* block) override;

  bool require(CUresult result, const char* action);
  bool find_or_load();
  bool load(Loaded& loaded);
  void launch_kernel(std::int64_t kernel, std::int64_t blocks, const std::int64_t* parameters,
                     std::int64_t count);
  void download(void* to, const void* from, std::int64_t bytes);

  Loaded* loaded_ = nullptr;
  Failures* failures_ = nullptr;
  bool may_have_failed_ = false;  ///< a kernel with checks has been launched since the last look
};

}  // namespace jit::glue
