#include "runtime/executable.h"

#include <cstring>
#include <forward_list>

#include "runtime/allocator.h"
#include "runtime/collective.h"
#include "runtime/copy.h"
#include "runtime/gpu_call.h"
#include "runtime/lapack.h"
#include "runtime/profile.h"

namespace jit::runtime {
namespace {

/// The host table, and the state of one call.
struct Call : Host {
  struct Workspace {
    void* block;
    std::int64_t bytes;
  };

  Call(const Host& table, const Executable& called, const Site& site, EffectHandler* effects)
      : Host(table), executable(called), caller(site), handler(effects) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    while (!workspaces.empty()) release_workspace(this);
  }

  const Executable& executable;
  const Site& caller;
  EffectHandler* handler;
  std::exception_ptr problem;  ///< no exception can pass through generated code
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
            call.problem = std::current_exception();
          }
        },
    .start_clock = [](Host*) noexcept { Stopwatch::current().start(); },
    .stop_clock =
        [](Host*, std::int64_t kernel, std::int64_t bytes, std::int64_t flops) noexcept {
          Stopwatch::current().stop(kernel, bytes, flops);
        },
    .call_library =
        [](Host* host, const LibraryCall* call) {
          try {
            require_within_limits(*call);
            return call_lapack(lapack(), *host, *call);
          } catch (...) {
            static_cast<Call*>(host)->problem = std::current_exception();
            return Status::library_failed;
          }
        },
    .exchange =
        [](Host* host, const ExchangeRequest* request) {
          Call& call = *static_cast<Call*>(host);
          try {
            request_exchange(*request, cpu(), call.caller);
            return Status::success;
          } catch (...) {
            call.problem = std::current_exception();
            return Status::library_failed;
          }
        },
};

[[gnu::noinline]] void run_with_clocks(const Executable& clocked, void* const* buffers,
                                       const std::int64_t* sizes, const Site& caller,
                                       EffectHandler* handler) {
  Stopwatch stopwatch(clocked, caller);
  try {
    clocked.run(buffers, sizes, caller, handler);
  } catch (const error&) {
    stopwatch.report();
    throw;
  }
  stopwatch.report();
}

/// Keeps the results that are delivered, and passes other effects on.
class Deliveries final : public EffectHandler {
 public:
  Deliveries(device place, const Site& caller, EffectHandler* others)
      : place_(place), caller_(caller), others_(others) {}

  void perform(const Effect& effect, const void* const* operands) override {
    const auto* delivery = std::get_if<Delivery>(&effect);
    if (delivery == nullptr) {
      others_->perform(effect, operands);
      return;
    }
    const std::span sizes(static_cast<const std::int64_t*>(operands[1]), delivery->rank);
    const Tensor result = allocate_result(delivery->type, sizes, caller_, place_);
    results.emplace_front(delivery->output, result);
    if (result.bytes() == 0) return;
    if (place_.is_gpu()) {
      gpu_of(place_).transfer({result.data(), operands[0], result.bytes()});
    } else {
      std::memcpy(result.data(), operands[0], result.bytes());
    }
  }

  std::forward_list<std::pair<std::int64_t, Tensor>> results;

 private:
  device place_;
  const Site& caller_;
  EffectHandler* others_;
};

}  // namespace

void require_within_limits(const LibraryCall& call) {
  if (!call.is_too_large()) return;
  throw limit_error(
      fmt::format("linalg: a matrix of {} by {} is too large; the limit is {} elements", call.rows,
                  call.columns, most_matrix_elements));
}

Tensor allocate_result(dtype type, const shape& sizes, const Site& caller, device place) try {
  return Tensor::allocate(type, sizes, place);
} catch (const limit_error& cause) {
  caller.fail<limit_error>("{}", cause.what());
}

void Executable::run(void* const* buffers, const std::int64_t* sizes, const Site& caller,
                     EffectHandler* handler) const {
  if (Profile::is_any_running() && with_clocks) [[unlikely]] {
    run_with_clocks(with_clocks(), buffers, sizes, caller, handler);
    return;
  }
  if (place.is_gpu()) {
    run_on_gpu(*this, buffers, sizes, caller, handler);
    return;
  }
  Call call(host_table, *this, caller, handler);
  const Status status = entry(&call, buffers, sizes);
  if (status != Status::success && has_collectives) note_interruption();
  if (call.problem) std::rethrow_exception(call.problem);
  switch (status) {
    case Status::success:
    case Status::library_failed: return;
    case Status::check_failed: checks.at(call.failed_check).made_for(caller).fail(call.details);
    case Status::out_of_memory:
      caller.fail<limit_error>("out of memory for {} bytes of temporary arrays",
                               call.requested_bytes);
  }
}

void Executable::call(std::span<const Tensor* const> arguments, std::span<Tensor> values,
                      const Site& caller, EffectHandler* handler, const Extents* extents) const {
  detail::small_vector<const Tensor*, 16> tensors(arguments.begin(), arguments.end());
  std::forward_list<Tensor> uploaded;
  for (const Tensor& constant : constants)
    tensors.push_back(constant.place() == place ? &constant
                                                : &uploaded.emplace_front(constant.on(place)));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Output& output = outputs[i];
    const shape& sizes = extents != nullptr ? extents->outputs[i] : output.sizes;
    if (output.buffer < tensors.size()) {
      // Whether a result comes down to an argument is the optimizer's affair, so it must not decide
      // how long borrowed memory is needed.
      const Tensor& same = *tensors[output.buffer];
      values[i] = (same.is_adopted() ? copied(same, caller) : same).view_as(output.type, sizes);
    } else {
      values[i] = allocate_result(output.type, sizes, caller, place);
      tensors.push_back(&values[i]);
    }
  }
  detail::small_vector<void*, 16> buffers;
  for (const Tensor* tensor : tensors) buffers.push_back(tensor->data());
  Deliveries deliveries(place, caller, handler);
  run(buffers.data(), extents != nullptr ? extents->sizes.data() : nullptr, caller, &deliveries);
  for (auto& [output, result] : deliveries.results) values[output] = std::move(result);
}

}  // namespace jit::runtime
