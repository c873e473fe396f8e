// The driver's entry points for devices, contexts, streams and graphs; pools.cpp has those for
// memory and modules.cpp those for kernels. Work runs during the call that submits it, but as on a
// GPU its fault is reported only by later calls, and by all of them.
#include "tests/stand_in/driver.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "tests/stand_in/counts.h"

namespace stand_in {
namespace {

std::mutex lock;
// A context is the address of its device's element.
std::array<char, device_count> contexts;
// Nothing to destroy, since a program's own destructors call the driver.
thread_local std::array<int, 64> context_stack;
thread_local std::size_t context_depth = 0;

CUcontext context_of(int device) { return reinterpret_cast<CUcontext>(&contexts[device]); }

struct ErrorText {
  CUresult code;
  const char* name;
  const char* description;
};

#define ERROR_TEXT(name, description) \
  ErrorText { CUDA_##name, "CUDA_" #name, description }
constexpr std::array error_texts{
    ERROR_TEXT(SUCCESS, "no error"),
    ERROR_TEXT(ERROR_INVALID_VALUE, "invalid argument"),
    ERROR_TEXT(ERROR_OUT_OF_MEMORY, "out of memory"),
    ERROR_TEXT(ERROR_NOT_INITIALIZED, "initialization error"),
    ERROR_TEXT(ERROR_INVALID_DEVICE, "invalid device ordinal"),
    ERROR_TEXT(ERROR_INVALID_CONTEXT, "invalid device context"),
    ERROR_TEXT(ERROR_INVALID_PTX, "a PTX JIT compilation failed"),
    ERROR_TEXT(ERROR_INVALID_HANDLE, "invalid resource handle"),
    ERROR_TEXT(ERROR_ILLEGAL_STATE, "the operation cannot be performed in the present state"),
    ERROR_TEXT(ERROR_NOT_FOUND, "named symbol not found"),
    ERROR_TEXT(ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    ERROR_TEXT(ERROR_ILLEGAL_INSTRUCTION, "an illegal instruction was encountered"),
    ERROR_TEXT(ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    ERROR_TEXT(ERROR_LAUNCH_FAILED, "unspecified launch failure"),
    ERROR_TEXT(ERROR_NOT_SUPPORTED, "operation not supported"),
    ERROR_TEXT(ERROR_STREAM_CAPTURE_UNSUPPORTED,
               "operation not permitted when stream is capturing"),
    ERROR_TEXT(ERROR_STREAM_CAPTURE_INVALIDATED,
               "operation failed due to a previous error during capture"),
    ERROR_TEXT(ERROR_STREAM_CAPTURE_WRONG_THREAD, "attempt to end a capture from another thread"),
};
#undef ERROR_TEXT

CUresult describe(CUresult code, const char* ErrorText::* field, const char** text) {
  *text = nullptr;
  for (const ErrorText& error : error_texts) {
    if (error.code == code) *text = error.*field;
  }
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/// The devices are sm_90, unless STAND_IN_ARCHITECTURE is sm_80.
int major_capability() {
  const char* name = std::getenv("STAND_IN_ARCHITECTURE");
  return name != nullptr && std::string_view(name) == "sm_80" ? 8 : 9;
}

int attribute_value(CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return major_capability();
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return 0;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 2;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return 2048;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return 65536;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return default_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return most_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return 228 << 10;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 50 << 20;
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return 1;
    default: throw Refusal{CUDA_ERROR_INVALID_VALUE, "an unknown attribute"};
  }
}

void perform(const Work& work) {
  if (driver().sticky_error != CUDA_SUCCESS) return;
  try {
    work();
  } catch (const Fault& fault) {
    std::fprintf(stderr, "stand-in driver: %s\n", fault.cause.c_str());
    driver().sticky_error = static_cast<CUresult>(fault.code);
  }
}

}  // namespace

Driver& driver() {
  static Driver& instance = *new Driver;
  return instance;
}

CUresult enter(const char* name, const Work& body) {
  const std::scoped_lock guard(lock);
  if (!driver().initialized) return CUDA_ERROR_NOT_INITIALIZED;
  if (driver().sticky_error != CUDA_SUCCESS) return driver().sticky_error;
  Refusal refusal;
  try {
    body();
    return CUDA_SUCCESS;
  } catch (Refusal& thrown) {
    refusal = std::move(thrown);
  } catch (Fault& fault) {
    refusal = {CUDA_ERROR_INVALID_VALUE, std::move(fault.cause)};
  } catch (const std::bad_alloc&) {
    refusal = {CUDA_ERROR_OUT_OF_MEMORY, "the host is out of memory"};
  }
  std::fprintf(stderr, "stand-in driver: %s: %s\n", name, refusal.cause.c_str());
  return refusal.code;
}

void require(bool condition, const char* cause, CUresult code) {
  if (!condition) throw Refusal{code, cause};
}

void require_device(int device) {
  require(device >= 0 && device < device_count, "no such device", CUDA_ERROR_INVALID_DEVICE);
}

int current_device() {
  require(context_depth > 0, "no current context", CUDA_ERROR_INVALID_CONTEXT);
  return context_stack[context_depth - 1];
}

Memory& device_memory() { return driver().memory; }

void count_matmul() { ++driver().matmuls; }

Stream& stream_of(CUstream handle) {
  const int device = current_device();
  Stream& stream = handle ? driver().streams[handle] : driver().default_streams[device];
  require(stream.device == device, "a stream of another context", CUDA_ERROR_INVALID_HANDLE);
  return stream;
}

Stream& uncaptured_stream(CUstream handle) {
  Stream& stream = stream_of(handle);
  if (stream.capture == Stream::none) return stream;
  stream.capture = Stream::invalidated;
  throw Refusal{CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the stream is capturing"};
}

void submit(CUstream handle, Work work) {
  Stream& stream = stream_of(handle);
  require(stream.capture != Stream::invalidated, "an earlier call spoiled the capture",
          CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  if (stream.capture == Stream::active) {
    stream.captured.push_back(std::move(work));
  } else {
    perform(work);
  }
}

}  // namespace stand_in

using namespace stand_in;

long long standInCount(const char* what) {
  const std::scoped_lock guard(lock);
  const std::string_view name = what;
  if (name == "launches") return driver().launches;
  if (name == "graph launches") return driver().graph_launches;
  if (name == "matmuls") return driver().matmuls;
  if (name == "synchronizations") return driver().synchronizations;
  if (name == "live bytes") return driver().live_bytes[0] + driver().live_bytes[1];
  return -1;
}

CUresult cuInit(unsigned flags) {
  const std::scoped_lock guard(lock);
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  driver().initialized = true;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult code, const char** text) {
  return describe(code, &ErrorText::name, text);
}

CUresult cuGetErrorString(CUresult code, const char** text) {
  return describe(code, &ErrorText::description, text);
}

CUresult cuDriverGetVersion(int* version) {
  *version = 13000;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  return enter(__func__, [&] { *count = device_count; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return enter(__func__, [&] {
    require_device(ordinal);
    *device = ordinal;
  });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return enter(__func__, [&] {
    require_device(device);
    require(length > 0, "no room for the name");
    std::snprintf(name, length, "Stand-in GPU %d", device);
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return enter(__func__, [&] {
    require_device(device);
    const bool is_address = attribute == CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID ||
                            attribute == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID ||
                            attribute == CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID;
    *value = is_address ? device : attribute_value(attribute);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return enter(__func__, [&] {
    require_device(device);
    *context = context_of(device);
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return enter(__func__, [&] { *device = current_device(); });
}

// Pushing and popping still work after a fault.
CUresult cuCtxPushCurrent(CUcontext context) {
  if (context_depth == context_stack.size()) return CUDA_ERROR_OUT_OF_MEMORY;
  for (int device = 0; device < device_count; ++device) {
    if (context != context_of(device)) continue;
    context_stack[context_depth++] = device;
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  if (context_depth == 0) return CUDA_ERROR_INVALID_CONTEXT;
  --context_depth;
  if (context) *context = context_of(context_stack[context_depth]);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return enter(__func__, [&] {
    require(context == nullptr, "only the current context is supported", CUDA_ERROR_NOT_SUPPORTED);
    *id = current_device() + 1;
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return enter(__func__, [&] {
    require(flags <= CU_STREAM_NON_BLOCKING, "unknown flags");
    *stream = driver().streams.add({current_device()});
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return enter(__func__, [&] {
    uncaptured_stream(stream);
    ++driver().synchronizations;
  });
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
  return enter(__func__, [&] {
    Stream& stream = stream_of(handle);
    require(handle != nullptr, "the default stream cannot capture",
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    require(stream.capture == Stream::none, "already capturing", CUDA_ERROR_ILLEGAL_STATE);
    stream = {stream.device, Stream::active, mode == CU_STREAM_CAPTURE_MODE_RELAXED,
              pthread_self()};
  });
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  return enter(__func__, [&] {
    Stream& stream = stream_of(handle);
    *graph = nullptr;
    require(stream.capture != Stream::none, "not capturing", CUDA_ERROR_ILLEGAL_STATE);
    require(stream.ends_on_any_thread || pthread_equal(stream.capturing_thread, pthread_self()),
            "another thread began the capture", CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
    const bool spoiled = stream.capture == Stream::invalidated;
    stream.capture = Stream::none;
    require(!spoiled, "an earlier call spoiled the capture", CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    *graph = driver().graphs.add({stream.device, std::move(stream.captured)});
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                     unsigned long long /*flags*/) {
  return enter(__func__, [&] {
    current_device();
    *executable = driver().executable_graphs.add(driver().graphs[graph]);
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return enter(__func__, [&] {
    const Graph& graph = driver().executable_graphs[executable];
    require(graph.device == uncaptured_stream(stream).device, "a graph of another context");
    ++driver().graph_launches;
    for (const Work& node : graph.nodes) perform(node);
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return enter(__func__, [&] { driver().graphs.remove(graph); });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return enter(__func__, [&] { driver().executable_graphs.remove(executable); });
}
