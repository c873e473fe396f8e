#include "frontend/placement.h"

#include <cstring>
#include <map>
#include <tuple>

#include "frontend/recording.h"
#include "frontend/trace.h"

namespace jit {

using namespace frontend;

void Placement::decide(const Tensor& values, bool is_binding) {
  if (!values || Trace::current() != nullptr) return;
  const device place = values.place();
  if (!place.is_gpu() && (!is_binding || values.sizes().empty())) return;
  if (!settings.device) {
    settings.device = place;
  } else if (is_binding && place != *settings.device) {
    site_.fail<device_error>(
        "one array is on {} and another on {}; move one with .to(device), or open a device_scope",
        *settings.device, place);
  }
}

Tensor frontend::for_reading_on(const Tensor& values, device place) {
  if (!place.is_gpu() || values.place().is_gpu() || !values.sizes().empty())
    return values.on(place);

  // An upload takes longer than a launch, and most programs use a few numbers over and over.
  constexpr std::size_t most_numbers = 1024;
  using Bits = std::array<std::uint64_t, 2>;
  static constinit std::mutex mutex;
  static auto& uploaded = *new std::map<std::tuple<int, dtype, Bits>, Tensor>;
  Bits bits{};
  std::memcpy(bits.data(), values.data(), values.bytes());
  const std::scoped_lock lock(mutex);
  if (uploaded.size() == most_numbers) uploaded.clear();
  Tensor& number = uploaded[{place.index(), values.type(), bits}];
  if (!number) number = values.on(place);
  return number.alias();
}

array frontend::moved_to(const array& x, device place) {
  const Tensor& values = Access::tensor_of(x);
  if (!values || values.place() == place || Trace::current() != nullptr) return x;
  return Access::make(noted_as_part(values.on(place), values, 0), Access::is_weak(x));
}

namespace {

/// A traced function runs on one device as a whole.
void require_device_of_trace(device wanted, const Site& site) {
  if (Trace::current() == nullptr || wanted == settings.device || !runtime::gpus_are_in_use) return;
  site.fail<trace_error>(
      "a traced function runs on one device, so a part of it cannot choose {}; choose outside it",
      wanted);
}

}  // namespace

device array::device(here where) const {
  if (tensor_) return tensor_.place();
  const Site site{"device", where};
  require_value(*this, site);
  if (!settings.device && runtime::gpus_are_in_use) {
    site.fail<trace_error>(
        "the device of {} is decided only when tracing ends; open a device_scope around the call",
        origin_of(*traced_));
  }
  return chosen_device();
}

array array::to(jit::device place, here where) const {
  const Site site{"to", where};
  require_value(*this, site);
  require_device_of_trace(place, site);
  try {
    return moved_to(*this, place);
  } catch (const limit_error& cause) {
    site.fail<limit_error>("{}", cause.what());
  }
}

device_scope::device_scope(device place, detail::here where) : outer_(settings.device) {
  require_device_of_trace(place, {"device_scope", where});
  settings.device = place;
}

device_scope::~device_scope() { settings.device = outer_; }

}  // namespace jit
