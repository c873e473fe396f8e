#include <jit/device.h>

#include <algorithm>
#include <array>
#include <ostream>
#include <utility>

#include <jit/error.h>

#include "runtime/cache.h"
#include "runtime/deferred_failures.h"
#include "runtime/gpu.h"

namespace jit {
namespace {

constexpr int most_gpus = 64;

constinit std::array<std::atomic<bool>, most_gpus> is_open{};
constinit thread_local precision thread_precision = precision::full;

}  // namespace

constinit std::atomic<bool> runtime::gpus_are_in_use = false;

runtime::Gpu& runtime::gpu_of(device place) {
  static auto& gpus = *new std::array<Once<std::unique_ptr<Gpu>>, most_gpus>;
  return *gpus.at(place.index()).get([&] {
    std::unique_ptr<Gpu> gpu = open_gpu(place.index());
    is_open.at(place.index()) = true;
    return gpu;
  });
}

device cuda(int index) {
  const int count = std::min(runtime::count_gpus(), most_gpus);
  if (index < 0 || index >= count) {
    throw device_error(
        fmt::format("cuda: there is no GPU {}; the driver shows {}, counted from 0", index, count));
  }
  runtime::gpus_are_in_use = true;
  device gpu;
  gpu.number_ = index + 1;
  return gpu;
}

std::vector<device> devices() {
  std::vector<device> all{cpu()};
  try {
    for (;;) all.push_back(cuda(static_cast<int>(all.size()) - 1));
  } catch (const device_error&) {
    return all;
  }
}

void synchronize() {
  for (int index = 0; index < most_gpus; ++index) {
    if (!is_open.at(index)) continue;
    runtime::gpu_of(cuda(index)).wait();
    runtime::DeferredFailures::of(cuda(index)).throw_first();
  }
}

std::string to_string(device place) {
  return place.is_gpu() ? fmt::format("cuda:{}", place.index()) : "cpu";
}

std::ostream& operator<<(std::ostream& out, device place) { return out << to_string(place); }

matmul_precision_scope::matmul_precision_scope(precision wanted)
    : outer_(std::exchange(thread_precision, wanted)) {}

matmul_precision_scope::~matmul_precision_scope() { thread_precision = outer_; }

precision runtime::matmul_precision() { return thread_precision; }

}  // namespace jit
