#include "runtime/counters.h"

#include <atomic>

#include <jit/counters.h>

namespace jit {
namespace {

constinit std::atomic<std::int64_t> traces = 0;
constinit std::atomic<std::int64_t> compilations = 0;

}  // namespace

void runtime::count_trace() { ++traces; }
void runtime::count_compilation() { ++compilations; }

counter_values counters() { return {.traces = traces, .compilations = compilations}; }

}  // namespace jit
