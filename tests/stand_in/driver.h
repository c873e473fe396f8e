// The objects behind the driver's handles.
#pragma once

#include <pthread.h>
#include <chrono>
#include <map>
#include <optional>

#include "tests/stand_in/state.h"

namespace stand_in {

constexpr int device_count = 2;
constexpr Word most_shared_bytes = 227 << 10;
constexpr Word default_shared_bytes = 48 << 10;

/// Objects by handle. No handle is given out twice, so one that is stale is always refused.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    const auto handle = std::bit_cast<Handle>(next_ += 16);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  bool contains(Handle handle) const { return objects_.contains(handle); }

  Object& operator[](Handle handle) {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), "an unknown or destroyed handle", CUDA_ERROR_INVALID_HANDLE);
    return found->second;
  }

  void remove(Handle handle) {
    (*this)[handle];
    objects_.erase(handle);
  }

 private:
  std::map<Handle, Object> objects_;
  std::uintptr_t next_ = 0x1000;
};

struct Graph {
  int device = 0;
  std::vector<Work> nodes;
};

struct Stream {
  enum Capture : std::uint8_t { none, active, invalidated };

  int device = 0;
  Capture capture = none;
  bool ends_on_any_thread = false;
  pthread_t capturing_thread{};
  std::vector<Work> captured{};
};

struct Event {
  int device;
  std::optional<std::chrono::steady_clock::time_point> time{};
};

struct Pool {
  int device;
  std::map<Word, std::vector<Word>> freed{};  // addresses, by size
};

struct PoolBlock {
  CUmemoryPool pool;
  Word size;
};

struct LoadedKernel {
  Kernel kernel;
  int device;
  Word most_dynamic_shared_bytes;
};

struct Module {
  int device;
  std::vector<CUfunction> functions{};
  std::vector<Word> variables{};
};

struct Driver {
  bool initialized = false;
  CUresult sticky_error = CUDA_SUCCESS;
  Memory memory;
  std::map<Word, PoolBlock> blocks;
  std::array<Word, device_count> live_bytes{};
  std::array<Stream, device_count> default_streams{Stream{0}, Stream{1}};
  Handles<CUstream, Stream> streams;
  Handles<CUevent, Event> events;
  Handles<CUmemoryPool, Pool> pools;
  Handles<CUmodule, Module> modules;
  Handles<CUfunction, LoadedKernel> functions;
  Handles<CUgraph, Graph> graphs;
  Handles<CUgraphExec, Graph> executable_graphs;
  long long launches = 0, graph_launches = 0, matmuls = 0, synchronizations = 0;
};

Driver& driver();

void require_device(int device);

/// A stream of the current context.
Stream& stream_of(CUstream handle);

/// The same for a call that no graph can hold. It refuses, and spoils the capture, if there is one.
Stream& uncaptured_stream(CUstream handle);

}  // namespace stand_in
