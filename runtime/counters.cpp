#include "runtime/counters.h"

#include <atomic>

#include <jit/counters.h>

namespace jit {
namespace {

constinit std::atomic<std::int64_t> traces = 0;
constinit std::atomic<std::int64_t> compilations = 0;
constinit std::atomic<std::int64_t> disk_hits = 0;

}  // namespace

void runtime::count_trace() { ++traces; }
void runtime::count_compilation() { ++compilations; }
void runtime::count_disk_hit() { ++disk_hits; }

counter_values counters() {
  return {.traces = traces, .compilations = compilations, .disk_hits = disk_hits};
}

}  // namespace jit
