/* The driver is loaded as the library loads it, so the program links to nothing of CUDA. */
#include <cuda.h>
#include <dlfcn.h>

#include "check.h"
#include "device.h"

typedef void Entry(void);

static Entry* find(const char* name) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  REQUIRE(driver != NULL, "%s", dlerror());
  const union {
    void* address;
    Entry* function;
  } found = {dlsym(driver, name)};
  REQUIRE(found.address != NULL, "%s", dlerror());
  return found.function;
}

/* cuda.h renames many functions by macro, so the name is expanded before it becomes text. */
#define TEXT_OF(name) #name
#define DRIVER(name, ...) \
  REQUIRE(((__typeof__(&name))find(TEXT_OF(name)))(__VA_ARGS__) == CUDA_SUCCESS, "%s failed", #name)

const bool is_gpu = true;

void* open_device(void) {
  CUcontext context = NULL;
  CUstream stream = NULL;
  DRIVER(cuInit, 0);
  DRIVER(cuDevicePrimaryCtxRetain, &context, 0);
  DRIVER(cuCtxPushCurrent, context);
  DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return stream;
}

void wait_for(void* stream) { DRIVER(cuStreamSynchronize, stream); }

void* reserve(size_t bytes) {
  if (bytes == 0) return NULL;
  CUdeviceptr block = 0;
  DRIVER(cuMemAllocAsync, &block, bytes, NULL);
  DRIVER(cuMemsetD8Async, block, 0xff, bytes, NULL);
  wait_for(NULL);
  return (void*)block;
}

void* upload(const void* contents, size_t bytes) {
  void* block = reserve(bytes);
  if (bytes != 0) DRIVER(cuMemcpyHtoDAsync, (CUdeviceptr)block, contents, bytes, NULL);
  wait_for(NULL);
  return block;
}

void download(void* to, const void* from, size_t bytes) {
  if (bytes != 0) DRIVER(cuMemcpyDtoHAsync, to, (CUdeviceptr)from, bytes, NULL);
  wait_for(NULL);
}

void discard(void* block) {
  if (block != NULL) DRIVER(cuMemFreeAsync, (CUdeviceptr)block, NULL);
}

void free_output(void* block) { discard(block); }
