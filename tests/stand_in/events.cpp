// The driver's entry points for events. Work runs as it is submitted, so an event is done at once.
#include "tests/stand_in/driver.h"

using namespace stand_in;

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return enter(__func__, [&] {
    require(flags == CU_EVENT_DEFAULT, "unknown flags");
    *event = driver().events.add({current_device()});
  });
}

CUresult cuEventRecord(CUevent handle, CUstream stream) {
  return enter(__func__, [&] {
    Event& event = driver().events[handle];
    require(event.device == uncaptured_stream(stream).device, "an event of another context",
            CUDA_ERROR_INVALID_HANDLE);
    event.time = std::chrono::steady_clock::now();
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return enter(__func__, [&] {
    driver().events[event];
    ++driver().synchronizations;
  });
}

CUresult cuEventDestroy(CUevent event) {
  return enter(__func__, [&] { driver().events.remove(event); });
}

// Only the first version, as in the oldest driver that arrayjit works with.
#undef cuEventElapsedTime
// NOLINTNEXTLINE(readability-identifier-naming): the driver's name
extern "C" [[gnu::visibility("default")]] CUresult cuEventElapsedTime(float* milliseconds,
                                                                      CUevent start, CUevent end) {
  return enter(__func__, [&] {
    const auto time_of = [](CUevent event) {
      const auto& time = driver().events[event].time;
      if (!time) throw Refusal{CUDA_ERROR_INVALID_HANDLE, "an event that was never recorded"};
      return *time;
    };
    *milliseconds = std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count();
  });
}
