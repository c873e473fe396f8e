#include "runtime/executable.h"

#include <forward_list>
#include "runtime/allocator.h"
#include "runtime/copy.h"
#include "runtime/gpu_call.h"

namespace jit::runtime {
namespace {

/// The host table, and the state of one call.
struct Call : Host {
  struct Workspace {
    void* block;
    std::int64_t bytes;
  };

  Call(const Host& table, const Executable& called, EffectHandler* effects)
      : Host(table), executable(called), handler(effects) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    while (!workspaces.empty()) release_workspace(this);
  }

  const Executable& executable;
  EffectHandler* handler;
  std::exception_ptr handler_failure;  ///< no exception can pass through generated code
  detail::small_vector<Workspace, 4> workspaces;
  std::int64_t requested_bytes = 0;
  std::int64_t failed_check = 0;
  detail::small_vector<std::int64_t, 4> details;
};

constexpr Host host_table = {
    .allocate_workspace =
        [](Host* host, std::int64_t bytes) {
          static_cast<Call*>(host)->requested_bytes = bytes;
          void* block = allocate(bytes);
          if (block != nullptr) static_cast<Call*>(host)->workspaces.push_back({block, bytes});
          return block;
        },
    .release_workspace =
        [](Host* host) {
          auto& workspaces = static_cast<Call*>(host)->workspaces;
          release(workspaces.back().block, workspaces.back().bytes);
          workspaces.pop_back();
        },
    .run_tasks =
        [](Host* host, TaskFunction function, const void* frame, std::int64_t tasks,
           std::int64_t scratch_bytes, std::int64_t parallel) {
          static_cast<Call*>(host)->requested_bytes = scratch_bytes;
          return run_job({function, frame, tasks, scratch_bytes}, parallel != 0)
                     ? Status::success
                     : Status::out_of_memory;
        },
    .report =
        [](Host* host, std::int64_t check, const std::int64_t* details, std::int64_t count) {
          static_cast<Call*>(host)->failed_check = check;
          static_cast<Call*>(host)->details = {details, details + count};
        },
    .perform =
        [](Host* host, std::int64_t effect, const void* const* operands) {
          Call& call = *static_cast<Call*>(host);
          try {
            call.handler->perform(call.executable.effects[effect], operands);
          } catch (...) {
            call.handler_failure = std::current_exception();
          }
        },
};

}  // namespace

Tensor allocate_result(dtype type, const shape& sizes, const Site& caller, device place) try {
  return Tensor::allocate(type, sizes, place);
} catch (const limit_error& cause) {
  caller.fail<limit_error>("{}", cause.what());
}

void Executable::run(void* const* buffers, const std::int64_t* sizes, const Site& caller,
                     EffectHandler* handler) const {
  if (place.is_gpu()) {
    run_on_gpu(*this, buffers, sizes, caller, handler);
    return;
  }
  Call call(host_table, *this, handler);
  const Status status = entry(&call, buffers, sizes);
  if (call.handler_failure) std::rethrow_exception(call.handler_failure);
  switch (status) {
    case Status::success: return;
    case Status::check_failed: checks.at(call.failed_check).made_for(caller).fail(call.details);
    case Status::out_of_memory:
      caller.fail<limit_error>("out of memory for {} bytes of temporary arrays",
                               call.requested_bytes);
  }
}

void Executable::call(std::span<const Tensor* const> arguments, std::span<Tensor> values,
                      const Site& caller, EffectHandler* handler) const {
  detail::small_vector<const Tensor*, 16> tensors(arguments.begin(), arguments.end());
  std::forward_list<Tensor> uploaded;
  for (const Tensor& constant : constants)
    tensors.push_back(constant.place() == place ? &constant
                                                : &uploaded.emplace_front(constant.on(place)));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Output& output = outputs[i];
    if (output.buffer < tensors.size()) {
      // Whether a result comes down to an argument is the optimizer's affair, so it must not decide
      // how long borrowed memory is needed.
      const Tensor& same = *tensors[output.buffer];
      values[i] =
          (same.is_adopted() ? copied(same, caller) : same).view_as(output.type, output.sizes);
    } else {
      values[i] = allocate_result(output.type, output.sizes, caller, place);
      tensors.push_back(&values[i]);
    }
  }
  detail::small_vector<void*, 16> buffers;
  for (const Tensor* tensor : tensors) buffers.push_back(tensor->data());
  run(buffers.data(), nullptr, caller, handler);
}

}  // namespace jit::runtime
