// Where a call runs. Inside a `device_scope` it runs on the scope's device, and outside one where
// its operands are. A number on the CPU has no say, and goes to the others.
#pragma once

#include <span>

#include "frontend/array_access.h"
#include "runtime/cache.h"
#include "runtime/gpu.h"

namespace jit::frontend {

/// Decides the device of one call. While it lives it acts as a scope, so that whatever is computed
/// on that call's behalf is computed there.
class Placement {
 public:
  explicit Placement(const Site& site)
      : site_(site), scope_(settings.device), is_users_call_(settings.outer_call == nullptr) {}
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;
  ~Placement() { settings.device = scope_; }

  /// An operand. Throws `device_error` if the user has given another on another device.
  void add(const Tensor& values) {
    if (is_open()) decide(values, is_users_call_);
  }
  void add(const array& x) {
    if (!Access::is_weak(x)) add(Access::tensor_of(x));
  }
  void add(std::span<const array> operands) {
    for (const array& x : operands) add(x);
  }

  /// Values that can move. If nothing has decided yet and they are on a GPU, that is the device.
  void prefer(const Tensor& values) {
    if (is_open()) decide(values, false);
  }

  [[nodiscard]] bool is_open() const { return runtime::gpus_are_in_use && !scope_; }

 private:
  void decide(const Tensor& values, bool is_binding);

  const Site& site_;
  std::optional<device> scope_;
  bool is_users_call_;
};

/// The device that a scope or a `Placement` has chosen.
inline device chosen_device() { return settings.device.value_or(cpu()); }

/// The elements on a device, for reading only: numbers that go to a GPU share their memory.
Tensor for_reading_on(const Tensor& values, device place);

/// `x` on a device, still followed by any tape. In a trace arrays have no device of their own.
array moved_to(const array& x, device place);

/// `x` on the chosen device, if there is one.
inline array placed(array x) {
  return settings.device && !Access::is_weak(x) ? moved_to(x, *settings.device) : std::move(x);
}

/// A value for each device, computed when that is first the chosen one.
template <class T>
class PerDevice {
 public:
  template <class Compute>
  const T& get(const Compute& compute) const {
    if (!chosen_device().is_gpu()) return for_cpu_.get(compute);
    detail::key key;
    key.add(chosen_device().index());
    return *for_gpus_.get([] { return std::make_unique<runtime::Cache<T>>(); })->get(key, compute);
  }

 private:
  runtime::Once<T> for_cpu_;
  runtime::Once<std::unique_ptr<runtime::Cache<T>>> for_gpus_;
};

}  // namespace jit::frontend
