// The entry point's requests are gathered, and submitted when the call ends or needs a value. A
// module that is given the same run of commands again can then replay it whole.
#include "runtime/gpu_call.h"

#include <bit>
#include <utility>

#include "runtime/collective.h"
#include "runtime/deferred_failures.h"
#include "runtime/profile.h"

namespace jit::runtime {
namespace {

constexpr std::size_t most_gathered = 2048;

class GpuCall : public Host {
 public:
  GpuCall(const Executable& executable, const Site& caller, EffectHandler* handler)
      : Host{.allocate_workspace = guarded<&GpuCall::allocate>,
             .release_workspace = guarded<&GpuCall::release>,
             .run_tasks = nullptr,
             .report = guarded<&GpuCall::refuse_sizes>,
             .perform = guarded<&GpuCall::perform_effect>,
             .launch = guarded<&GpuCall::add_launch>,
             .copy = guarded<&GpuCall::add_copy>,
             .multiply = guarded<&GpuCall::add_product>,
             .read = guarded<&GpuCall::read_number>,
             .start_clock = guarded<&GpuCall::start_timing>,
             .stop_clock = guarded<&GpuCall::stop_timing>,
             .call_library = guarded<&GpuCall::call_solver>,
             .exchange = guarded<&GpuCall::exchange_parts>},
        executable_(executable),
        caller_(caller),
        handler_(handler),
        gpu_(gpu_of(executable.place)) {}

  void run(void* const* buffers, const std::int64_t* sizes) {
    // A loop that ran on what a failed call left might never end.
    if (executable_.has_while_loop) DeferredFailures::of(executable_.place).throw_first();
    if (!executable_.checks.empty()) prepare_checks();
    executable_.entry(this, buffers, sizes);
    if (problem_ && executable_.has_collectives) note_interruption();
    if (problem_) std::rethrow_exception(problem_);
    submit();
  }

 private:
  /// No exception can pass through generated code. After one, every request does nothing and gives
  /// zero, which ends the call's loops.
  template <auto Request, class Result, class... Arguments>
  static Result guarded(Host* host, Arguments... arguments) {
    auto& call = *static_cast<GpuCall*>(host);
    try {
      if (!call.problem_) return (call.*Request)(arguments...);
    } catch (...) {
      call.problem_ = std::current_exception();
    }
    return Result();
  }

  /// A loop that goes on after a failed check might never end, so it looks at `has_failed_`.
  void prepare_checks() {
    failures_ = &DeferredFailures::of(executable_.place);
    first_check_ = failures_->number(executable_.checks, caller_);
    if (!executable_.has_while_loop) return;
    has_failed_ = allocate(sizeof(std::int64_t));
    add(Transfer{has_failed_, nullptr, sizeof(std::int64_t)});
  }

  void* allocate(std::int64_t bytes) {
    if (!workspaces_.emplace_back(gpu_.allocate(bytes))) {
      caller_.fail<limit_error>("out of memory on {} for {} bytes of temporary arrays",
                                executable_.place, bytes);
    }
    return workspaces_.back().get();
  }

  void release() {
    submit();
    workspaces_.pop_back();
  }

  void refuse_sizes(std::int64_t check, const std::int64_t* details, std::int64_t count) {
    executable_.checks.at(check).made_for(caller_).fail({details, details + count});
  }

  void perform_effect(std::int64_t number, const void* const* operands) {
    submit();
    const Effect& effect = executable_.effects[number];
    if (const auto* delivery = std::get_if<Delivery>(&effect)) {
      std::array<std::int64_t, max_rank> sizes{};
      gpu_.download(sizes.data(), operands[1], std::int64_t{delivery->rank} * itemsize(int64));
      handler_->perform(effect, std::array<const void*, 2>{operands[0], sizes.data()}.data());
      return;
    }
    DeferredFailures::of(executable_.place).throw_first();
    const Message message = with_all_sizes(std::get<Message>(effect), [&](std::size_t i) {
      return read_number(operands[i], itemsize(int64));
    });
    std::vector<Tensor> copies;
    std::vector<const void*> elements;
    for (const Message::Gap& gap : message.gaps) {
      const Tensor& values = copies.emplace_back(Tensor::allocate(gap.type, gap.sizes));
      gpu_.download(values.data(), operands[elements.size()], values.bytes());
      elements.push_back(values.data());
    }
    handler_->perform(message, elements.data());
  }

  void add_launch(std::int64_t kernel, std::int64_t blocks, const std::int64_t* parameters,
                  std::int64_t count) {
    if (blocks == 0) return;
    Launch command{kernel, blocks, {parameters, parameters + count}};
    if (executable_.kernels[kernel].reports) {
      command.parameters.push_back(std::bit_cast<std::int64_t>(failures_->record()));
      command.parameters.push_back(first_check_);
      command.parameters.push_back(std::bit_cast<std::int64_t>(has_failed_));
    }
    add(std::move(command));
  }

  void add_copy(void* to, const void* from, std::int64_t bytes) {
    if (bytes != 0) add(Transfer{to, from, bytes});
  }

  void add_product(const MatrixProduct* product) {
    const auto& [left, right, result, batches, rows, columns, depth] = *product;
    const std::int64_t bytes = batches * rows * columns * itemsize(static_cast<dtype>(result.type));
    if (bytes == 0 || depth == 0) {
      add_copy(result.first, nullptr, bytes);
    } else {
      add(Multiplication{*product, matmul_precision()});
    }
  }

  Status call_solver(const LibraryCall* call) {
    require_within_limits(*call);
    submit();
    if (!call->is_empty()) gpu_.call_library(*call);
    return Status::success;
  }

  /// What a failed check left must not reach the other ranks.
  Status exchange_parts(const ExchangeRequest* request) {
    submit();
    DeferredFailures::of(executable_.place).throw_first();
    request_exchange(*request, executable_.place, caller_);
    return Status::success;
  }

  std::int64_t read_number(const void* from, std::int64_t bytes) {
    submit();
    std::int64_t number = 0;
    if (bytes == 1 && has_failed_ != nullptr) gpu_.download(&number, has_failed_, sizeof number);
    if (number != 0) return 0;
    gpu_.download(&number, from, bytes);
    return number;
  }

  void start_timing() {
    submit();
    Stopwatch::current().start();
  }

  void stop_timing(std::int64_t kernel, std::int64_t bytes, std::int64_t flops) {
    submit();
    Stopwatch::current().stop(kernel, bytes, flops);
  }

  void add(Command command) {
    commands_.push_back(std::move(command));
    if (commands_.size() == most_gathered) submit();
  }

  void submit() {
    if (commands_.empty()) return;
    executable_.module->submit(commands_);
    commands_.clear();
    if (failures_ != nullptr) failures_->expect();
  }

  const Executable& executable_;
  const Site& caller_;
  EffectHandler* handler_;
  Gpu& gpu_;
  std::vector<std::shared_ptr<void>> workspaces_;
  std::vector<Command> commands_;
  DeferredFailures* failures_ = nullptr;
  std::int64_t first_check_ = 0;
  void* has_failed_ = nullptr;
  std::exception_ptr problem_;
};

}  // namespace

void run_on_gpu(const Executable& executable, void* const* buffers, const std::int64_t* sizes,
                const Site& caller, EffectHandler* handler) {
  GpuCall(executable, caller, handler).run(buffers, sizes);
}

}  // namespace jit::runtime
