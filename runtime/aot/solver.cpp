#include "runtime/aot/gpu_call.h"
#include "runtime/cuda/solver_call.h"

namespace jit::glue {
namespace {

struct Solver {
  Symbols library{runtime::cuda::solver_file};
};

class Host final : public runtime::cuda::SolverHost {
 public:
  explicit Host(GpuCall& call) : call_(call) {}
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  ~Host() {
    if (workspace_ != nullptr) call_.pop_block();
  }

  void* symbol(const char* name) override {
    Symbols library = opened<Solver>().library;
    void* found = library.symbol(name);
    if (found == nullptr) {
      call_.fail(ARRAYJIT_DEVICE_ERROR,
                 "cannot load %s; linear algebra needs cuSOLVER on the library path",
                 library.missing);
    }
    return found;
  }

  void* workspace(std::int64_t bytes) override { return workspace_ = call_.push_block(bytes); }

  void refused(const char* function, int status) override {
    call_.fail(ARRAYJIT_DEVICE_ERROR, "%s failed, with status %d", function, status);
  }

 private:
  GpuCall& call_;
  void* workspace_ = nullptr;
};

}  // namespace

extern "C" runtime::Status arrayjit_call_solver(runtime::Host* table,
                                                const runtime::LibraryCall* request) {
  auto& call = *static_cast<GpuCall*>(table);
  if (call.admits(*request) && !request->is_empty()) {
    Host host(call);
    pthread_mutex_lock(&GpuCall::mutex);
    auto* handle = static_cast<cusolverDnHandle_t>(call.solver());
    runtime::cuda::call_solver(host, handle, call.stream(), *request);
    call.solver() = handle;
    pthread_mutex_unlock(&GpuCall::mutex);
  }
  return runtime::Status::success;
}

}  // namespace jit::glue
