// The driver's entry points for allocating, copying and filling memory.
#include "tests/stand_in/driver.h"

using namespace stand_in;

namespace {

constexpr Word device_bytes = Word{2} << 30;

}  // namespace

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return enter(__func__, [&] {
    require(properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
                properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE,
            "a pool must be pinned and on a device");
    require_device(properties->location.id);
    *pool = driver().pools.add({properties->location.id});
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return enter(__func__, [&] {
    driver().pools[pool];
    require(attribute <= CU_MEMPOOL_ATTR_RELEASE_THRESHOLD && value, "an unknown attribute");
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t /*bytes_to_keep*/) {
  return enter(__func__, [&] { driver().pools[pool].freed.clear(); });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t size, CUmemoryPool handle,
                                 CUstream stream) {
  return enter(__func__, [&] {
    uncaptured_stream(stream);
    Pool& pool = driver().pools[handle];
    Word& live = driver().live_bytes[pool.device];
    require(size <= device_bytes - live, "out of memory", CUDA_ERROR_OUT_OF_MEMORY);
    *address = 0;
    if (size == 0) return;
    if (std::vector<Word>& freed = pool.freed[size]; freed.empty()) {
      *address = device_memory().allocate(pool.device, size);
    } else {
      device_memory().reuse(freed.back(), pool.device, size);
      *address = freed.back();
      freed.pop_back();
    }
    driver().blocks[*address] = {handle, size};
    live += size;
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream) {
  static std::array<CUmemoryPool, device_count> default_pools{};
  CUmemoryPool pool = nullptr;
  const CUresult result = enter(__func__, [&] {
    CUmemoryPool& own = default_pools.at(stream_of(stream).device);
    if (own == nullptr) own = driver().pools.add({current_device()});
    pool = own;
  });
  return result != CUDA_SUCCESS ? result : cuMemAllocFromPoolAsync(address, size, pool, stream);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return enter(__func__, [&] {
    const int device = uncaptured_stream(stream).device;
    if (address == 0) return;
    require(driver().blocks.contains(address), "not a live allocation");
    const PoolBlock block = driver().blocks[address];
    Pool& pool = driver().pools[block.pool];
    require(pool.device == device, "use of another device's memory");
    pool.freed[block.size].push_back(address);
    driver().live_bytes[device] -= block.size;
    driver().blocks.erase(address);
    device_memory().free(address);
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
  return enter(__func__, [&] {
    const int device = uncaptured_stream(stream).device;
    if (size != 0) std::memcpy(device_memory().find(device, to, size), from, size);
  });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream stream) {
  return enter(__func__, [&] {
    const int device = uncaptured_stream(stream).device;
    if (size != 0) std::memcpy(to, device_memory().find(device, from, size), size);
    ++driver().synchronizations;
  });
}

// What a graph can hold is checked twice: now, to refuse the call, and whenever it runs.
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return enter(__func__, [&] {
    const int device = stream_of(stream).device;
    if (size == 0) return;
    device_memory().find(device, to, size);
    device_memory().find(device, from, size);
    require(to == from || to + size <= from || from + size <= to, "the ranges overlap");
    submit(stream, [=] {
      std::memmove(device_memory().find(device, to, size), device_memory().find(device, from, size),
                   size);
    });
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream) {
  return enter(__func__, [&] {
    const int device = stream_of(stream).device;
    if (size == 0) return;
    device_memory().find(device, to, size);
    submit(stream, [=] { std::memset(device_memory().find(device, to, size), value, size); });
  });
}
