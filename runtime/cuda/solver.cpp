#include "runtime/cuda/cuda_gpu.h"

namespace jit::runtime::cuda {
namespace {

/// Keeps the first problem, until the call has tidied up after itself.
class Host final : public SolverHost {
 public:
  Host(Gpu& gpu, const SharedLibrary& library) : gpu_(gpu), library_(library) {}

  void* symbol(const char* name) override {
    return noting_problems([&] { return library_.symbol(name); });
  }

  void* workspace(std::int64_t bytes) override {
    return noting_problems([&] {
      workspace_ = gpu_.allocate(bytes);
      if (!workspace_)
        throw limit_error(
            fmt::format("cuda: out of memory for {} bytes of cuSOLVER's workspace", bytes));
      return workspace_.get();
    });
  }

  void refused(const char* function, int status) override {
    noting_problems([&]() -> void* {
      throw device_error(fmt::format("cuda: {} failed, with status {}", function, status));
    });
  }

  std::exception_ptr problem;

 private:
  void* noting_problems(const std::function<void*()>& step) try {
    return step();
  } catch (const error&) {
    if (!problem) problem = std::current_exception();
    return nullptr;
  }

  Gpu& gpu_;
  const SharedLibrary& library_;
  std::shared_ptr<void> workspace_;
};

}  // namespace

void CudaGpu::call_library(const LibraryCall& call) {
  static const SharedLibrary library("cuda", solver_file,
                                     "linear algebra needs cuSOLVER on the library path");
  const CurrentContext current(context);
  const std::scoped_lock lock(mutex);
  Host host(*this, library);
  call_solver(host, solver_, stream, call);
  if (host.problem) std::rethrow_exception(host.problem);
}

}  // namespace jit::runtime::cuda
