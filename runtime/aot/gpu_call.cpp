// Work is queued on the caller's stream. A call waits for it only to learn a number, or whether a
// check has failed.
#include "runtime/aot/gpu_call.h"

#include <alloca.h>

#include <algorithm>
#include <cinttypes>
#include <cstdlib>

#include "runtime/cuda/blas_operand.h"
#include "runtime/cuda/functions.h"

namespace jit::glue {
namespace {

using runtime::Host;

struct Driver {
  Symbols library{"libcuda.so.1"};

  JIT_FUNCTION(cuGetErrorString);
  JIT_FUNCTION(cuCtxGetId);
  JIT_FUNCTION(cuStreamSynchronize);
  JIT_FUNCTION(cuMemAllocAsync);
  JIT_FUNCTION(cuMemFreeAsync);
  JIT_FUNCTION(cuMemcpyHtoDAsync);
  JIT_FUNCTION(cuMemcpyDtoHAsync);
  JIT_FUNCTION(cuMemcpyDtoDAsync);
  JIT_FUNCTION(cuMemsetD8Async);
  JIT_FUNCTION(cuModuleLoadDataEx);
  JIT_FUNCTION(cuModuleGetFunction);
  JIT_FUNCTION(cuModuleUnload);
  JIT_FUNCTION(cuFuncSetAttribute);
  JIT_FUNCTION(cuLaunchKernel);
};

const Driver& driver() { return opened<Driver>(); }

GpuCall& call_of(Host* host) { return *static_cast<GpuCall*>(host); }

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace

GpuCall::GpuCall(const Function& called, const arrayjit_host* lent, const Argument* arguments)
    : Call(called, lent, arguments) {
  launch = [](Host* table, std::int64_t kernel, std::int64_t blocks, const std::int64_t* parameters,
              std::int64_t count) {
    call_of(table).launch_kernel(kernel, blocks, parameters, count);
  };
  copy = [](Host* table, void* to, const void* from, std::int64_t bytes) {
    call_of(table).copy_array(to, from, bytes);
  };
  multiply = called.multiply;
  read = [](Host* table, const void* from, std::int64_t bytes) {
    std::int64_t number = 0;
    call_of(table).fetch(&number, from, bytes);
    return number;
  };
  array_alignment_ = runtime::gpu_alignment;
  block_alignment_ = 256;  // for cuBLAS
  static_assert(sizeof(Failures) <= 256);
  reserved_bytes_ = block_alignment_ + (multiply != nullptr ? runtime::cuda::workspace_bytes : 0);
}

bool GpuCall::require(CUresult result, const char* action) {
  if (result == CUDA_SUCCESS) return true;
  const char* cause = nullptr;
  driver().cuGetErrorString(result, &cause);
  return fail(result == CUDA_ERROR_OUT_OF_MEMORY ? ARRAYJIT_OUT_OF_MEMORY : ARRAYJIT_DEVICE_ERROR,
              "cannot %s: %s (error %d)", action, cause != nullptr ? cause : "unknown",
              static_cast<int>(result));
}

bool GpuCall::start(void** constants) {
  if (const char* missing = driver().library.missing) {
    return fail(ARRAYJIT_DEVICE_ERROR,
                "cannot load %s; a GPU needs NVIDIA's driver, for CUDA 12.1 or later", missing);
  }
  if (!find_or_load()) return false;
  std::copy_n(loaded_->constants, function.constants.count, constants);
  nothing_ = failures_ = static_cast<Failures*>(push_block(sizeof(Failures)));
  if (function.checks.count != 0) zero(failures_, sizeof(Failures));
  return !has_failed();
}

bool GpuCall::find_or_load() {
  static constinit Loaded* newest = nullptr;

  // Unlike its address, a context's number is never used again.
  unsigned long long context = 0;
  if (!require(driver().cuCtxGetId(nullptr, &context), "find this thread's CUDA context"))
    return false;
  pthread_mutex_lock(&mutex);
  loaded_ = newest;
  while (loaded_ != nullptr && (loaded_->function != &function || loaded_->context != context))
    loaded_ = loaded_->next;
  if (loaded_ == nullptr) {
    const std::int64_t handles = function.kernels.count + function.constants.count;
    auto* fresh = static_cast<Loaded*>(std::calloc(1, sizeof(Loaded) + (handles * sizeof(void*))));
    if (fresh != nullptr && load(*fresh)) {
      fresh->next = newest;
      fresh->function = &function;
      fresh->context = context;
      loaded_ = newest = fresh;
    } else {
      std::free(fresh);
    }
  }
  pthread_mutex_unlock(&mutex);
  return loaded_ != nullptr || fail(ARRAYJIT_OUT_OF_MEMORY, "%s", "no memory to load the code");
}

bool GpuCall::load(Loaded& loaded) {
  const Driver& cuda = driver();
  loaded.kernels = reinterpret_cast<CUfunction*>(&loaded + 1);
  loaded.constants = reinterpret_cast<void**>(loaded.kernels + function.kernels.count);
  if (!require(cuda.cuModuleLoadDataEx(&loaded.module, function.ptx, 0, nullptr, nullptr),
               "load the code onto this GPU"))
    return false;
  for (std::int64_t i = 0; i < function.kernels.count && !has_failed(); ++i) {
    const Kernel& kernel = function.kernels[i];
    require(cuda.cuModuleGetFunction(&loaded.kernels[i], loaded.module, kernel.name),
            "find a kernel");
    require(
        cuda.cuFuncSetAttribute(loaded.kernels[i], CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                static_cast<int>(kernel.shared_bytes)),
        "give a kernel its shared memory");
  }
  for (std::int64_t i = 0; i < function.constants.count && !has_failed(); ++i) {
    const auto& [elements, bytes] = function.constants[i];
    loaded.constants[i] = allocate_by_default(bytes + runtime::gpu_alignment);
    if (!has_failed()) {
      require(cuda.cuMemcpyHtoDAsync(address_of(loaded.constants[i]), elements, bytes, stream()),
              "copy a constant to the GPU");
    }
  }
  // A later call may be on another stream.
  require(cuda.cuStreamSynchronize(stream()), "copy a constant to the GPU");
  if (!has_failed()) return true;
  for (void* constant : List<void*>{loaded.constants, function.constants.count}) {
    if (constant != nullptr) release_by_default(constant);
  }
  cuda.cuModuleUnload(loaded.module);
  return false;
}

void GpuCall::launch_kernel(std::int64_t kernel, std::int64_t blocks,
                            const std::int64_t* parameters, std::int64_t count) {
  if (blocks > INT32_MAX)
    fail(ARRAYJIT_BAD_SIZE, "a kernel cannot have %" PRId64 " blocks", blocks);
  if (blocks == 0 || has_failed()) return;
  const auto& [name, threads, shared_bytes, reports] = function.kernels[kernel];
  const void* record = &failures_->record;
  const std::int64_t first_check = 0;
  const void* flag = &failures_->has_failed;
  auto** places = static_cast<const void**>(alloca((count + 3) * sizeof(void*)));
  for (std::int64_t i = 0; i < count; ++i) places[i] = &parameters[i];
  places[count] = static_cast<const void*>(&record);
  places[count + 1] = &first_check;
  places[count + 2] = static_cast<const void*>(&flag);
  may_have_failed_ |= reports != 0;
  require(driver().cuLaunchKernel(loaded_->kernels[kernel], blocks, 1, 1, threads, 1, 1,
                                  shared_bytes, stream(), const_cast<void**>(places), nullptr),
          "launch a kernel");
}

void GpuCall::download(void* to, const void* from, std::int64_t bytes) {
  if (has_failed()) return;
  require(driver().cuMemcpyDtoHAsync(to, address_of(from), bytes, stream()), "copy from the GPU");
  require(driver().cuStreamSynchronize(stream()), "finish the GPU's work");
}

void GpuCall::finish() {
  if (!may_have_failed_) return;
  may_have_failed_ = false;
  runtime::FailureRecord found{};
  download(&found, &failures_->record, sizeof found);
  if (found.failures != 0) fail_check(found.check, found.details.data());
}

/// What follows a failed check is not to be trusted as a size or a condition, nor to be shown.
void GpuCall::fetch(void* to, const void* from, std::int64_t bytes) {
  finish();
  download(to, from, bytes);
}

void GpuCall::copy_array(void* to, const void* from, std::int64_t bytes) {
  if (bytes == 0 || has_failed()) return;
  require(driver().cuMemcpyDtoDAsync(address_of(to), address_of(from), bytes, stream()), "copy");
}

void GpuCall::zero(void* to, std::int64_t bytes) {
  if (bytes == 0 || has_failed()) return;
  require(driver().cuMemsetD8Async(address_of(to), 0, bytes, stream()), "clear memory");
}

void* GpuCall::allocate_by_default(std::int64_t bytes) {
  CUdeviceptr block = 0;
  require(driver().cuMemAllocAsync(&block, bytes, stream()), "allocate memory on the GPU");
  return std::bit_cast<void*>(block);
}

void GpuCall::release_by_default(void* block) {
  driver().cuMemFreeAsync(address_of(block), stream());
}

extern "C" int arrayjit_run_on_gpu(const Function& function, const arrayjit_host* host,
                                   const Argument* arguments) {
  return GpuCall(function, host, arguments).run();
}

extern "C" std::int64_t arrayjit_workspace_on_gpu(const Function& function,
                                                  const arrayjit_host* host,
                                                  const Argument* sizes) {
  return GpuCall(function, host, sizes).workspace_bytes();
}

}  // namespace jit::glue
