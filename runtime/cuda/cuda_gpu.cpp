#include "runtime/cuda/cuda_gpu.h"

#include <limits>

namespace jit::runtime {
namespace cuda {
namespace {

constexpr int oldest_capability = 75;
constexpr std::int64_t largest_block = std::int64_t{1} << 48;

}  // namespace

CudaGpu::CudaGpu(int index) {
  const auto opened = [](CUresult result) { require(result, "open the GPU"); };
  CUdevice handle = 0;
  opened(driver().cuDeviceGet(&handle, index));
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    opened(driver().cuDeviceGetAttribute(&value, which, handle));
    return value;
  };
  multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  for (const auto part : {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID,
                          CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID})
    bus_address = (bus_address << 16) | attribute(part);
  capability = (10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)) +
               attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (capability < oldest_capability) {
    throw device_error(fmt::format("cuda: GPU {} is an sm_{}, and sm_{} is the oldest that works",
                                   index, capability, oldest_capability));
  }

  opened(driver().cuDevicePrimaryCtxRetain(&context, handle));
  const CurrentContext current(context);
  opened(driver().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  opened(driver().cuStreamCreate(&capture_stream, CU_STREAM_NON_BLOCKING));

  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, index};
  opened(driver().cuMemPoolCreate(&pool_, &properties));
  // By default a pool gives its free memory back at every wait.
  cuuint64_t kept = std::numeric_limits<cuuint64_t>::max();
  opened(driver().cuMemPoolSetAttribute(pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept));
}

std::shared_ptr<void> CudaGpu::allocate(std::int64_t bytes) {
  if (bytes > largest_block) return nullptr;
  // A load that is switched off reads element 0, and a narrow atomic touches a whole word.
  const std::int64_t padded =
      (std::max<std::int64_t>(bytes, 1) + gpu_alignment - 1) & -gpu_alignment;
  const CurrentContext current(context);
  CUdeviceptr block = 0;
  const CUresult result = driver().cuMemAllocFromPoolAsync(&block, padded, pool_, stream);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  require(result, "allocate memory");
  return {std::bit_cast<void*>(block), [this](void* dying) {
            const CurrentContext again(context);
            driver().cuMemFreeAsync(address_of(dying), stream);  // fails as the process exits
          }};
}

void issue(const Transfer& transfer, CUstream stream) {
  const auto [to, from, bytes] = transfer;
  require(from != nullptr
              ? driver().cuMemcpyDtoDAsync(address_of(to), address_of(from), bytes, stream)
              : driver().cuMemsetD8Async(address_of(to), 0, bytes, stream),
          "copy");
}

void CudaGpu::transfer(const Transfer& transfer) {
  const CurrentContext current(context);
  if (transfer.bytes != 0) issue(transfer, stream);
}

void CudaGpu::upload(void* to, const void* from, std::int64_t bytes) {
  if (bytes == 0) return;
  const CurrentContext current(context);
  require(driver().cuMemcpyHtoDAsync(address_of(to), from, bytes, stream), "copy to the GPU");
}

void CudaGpu::download(void* to, const void* from, std::int64_t bytes) {
  const CurrentContext current(context);
  if (bytes != 0)
    require(driver().cuMemcpyDtoHAsync(to, address_of(from), bytes, stream), "copy from the GPU");
  wait();
}

void CudaGpu::wait() {
  const CurrentContext current(context);
  require(driver().cuStreamSynchronize(stream), "finish the GPU's work");
}

void CudaGpu::with_stream(const std::function<void(void*)>& queue) {
  const CurrentContext current(context);
  queue(stream);
}

std::shared_ptr<void> CudaGpu::mark() {
  const CurrentContext current(context);
  CUevent event = nullptr;
  require(driver().cuEventCreate(&event, CU_EVENT_DEFAULT), "make an event");
  std::shared_ptr<void> owner(event, driver().cuEventDestroy);
  require(driver().cuEventRecord(event, stream), "record an event");
  return owner;
}

double CudaGpu::seconds_between(void* earlier, void* later) {
  const CurrentContext current(context);
  require(driver().cuEventSynchronize(static_cast<CUevent>(later)), "finish the GPU's work");
  float milliseconds = 0;
  require(driver().elapsed_time(&milliseconds, static_cast<CUevent>(earlier),
                                static_cast<CUevent>(later)),
          "time a kernel");
  return milliseconds * 1e-3;
}

}  // namespace cuda

std::unique_ptr<Gpu> open_gpu(int index) { return std::make_unique<cuda::CudaGpu>(index); }

}  // namespace jit::runtime
