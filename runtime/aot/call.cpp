// A call checks its arguments, builds the host's table on its own stack, and runs the entry point.
#include "runtime/aot/call.h"

#include <alloca.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cinttypes>
#include <cstdlib>
#include <cstring>

namespace jit::glue {
namespace {

using runtime::Host;
using runtime::Status;

// Together these keep sums of sizes within 64 bits.
constexpr std::int64_t most_bytes = std::int64_t{1} << 48;
constexpr int most_threads = 1024;

constexpr int claims_per_thread = 8;
constexpr arrayjit_host nothing_lent{};

Call& call_of(Host* host) { return *static_cast<Call*>(host); }

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

char* aligned(void* pointer, std::int64_t alignment) {
  return static_cast<char*>(pointer) + (-address_of(pointer) & (alignment - 1));
}

bool overlap(const void* a, std::int64_t a_bytes, const void* b, std::int64_t b_bytes) {
  return std::max(address_of(a), address_of(b)) <
         std::min(address_of(a) + a_bytes, address_of(b) + b_bytes);
}

/// A kernel's tasks, which threads claim a few at a time.
struct SharedJob {
  const runtime::Job& job;
  std::int64_t claim;
  char* scratch;
  std::int64_t scratch_stride;
  std::atomic<std::int64_t> next = 0;

  static void work(void* opaque, int thread) {
    auto& [job, claim, scratch, stride, next] = *static_cast<SharedJob*>(opaque);
    for (std::int64_t begin = 0; (begin = next.fetch_add(claim)) < job.tasks;)
      job.function(job.frame, begin, std::min(begin + claim, job.tasks),
                   scratch + (thread * stride));
  }
};

}  // namespace

Call::Call(const Function& called, const arrayjit_host* lent, const Argument* arguments)
    : Host{.allocate_workspace =
               [](Host* table, std::int64_t bytes) { return call_of(table).push_block(bytes); },
           .release_workspace = [](Host* table) { call_of(table).pop_block(); },
           .run_tasks =
               [](Host* table, runtime::TaskFunction task, const void* frame, std::int64_t tasks,
                  std::int64_t scratch_bytes, std::int64_t parallel) {
                 return call_of(table).share_tasks({task, frame, tasks, scratch_bytes},
                                                   parallel != 0);
               },
           .report = [](Host* table, std::int64_t check, const std::int64_t* details,
                        std::int64_t) { call_of(table).fail_check(check, details); },
           .perform =
               [](Host* table, std::int64_t number, const void* const* operands) {
                 Call& call = call_of(table);
                 const Effect& effect = call.function.effects[number];
                 if (!call.has_failed()) effect.perform(call, effect, operands);
               },
           .call_library = called.call_library},
      function(called),
      host(lent != nullptr ? *lent : nothing_lent),
      arguments_(arguments) {}

int Call::run() {
  bytes_ = static_cast<std::int64_t*>(alloca((array_count() + 2) * sizeof(std::int64_t)));
  blocks_ = static_cast<Block*>(alloca(function.most_blocks * sizeof(Block)));
  say("%s", "");
  clear_deliveries(false);
  if (check_host() && check_processor() && measure() && check_pointers() && open_workspace())
    run_entry();
  while (block_count_ > 0) pop_block();
  if (has_failed()) clear_deliveries(true);
  return status_;
}

std::int64_t Call::workspace_bytes() {
  bytes_ = static_cast<std::int64_t*>(alloca((array_count() + 2) * sizeof(std::int64_t)));
  return measure() ? workspace_for(thread_count()) : 0;
}

std::int64_t Call::array_count() const { return function.inputs.count + function.outputs.count; }

const Array& Call::array(std::int64_t i) const {
  return i < function.inputs.count ? function.inputs[i]
                                   : function.outputs[i - function.inputs.count];
}

std::int64_t Call::padded(std::int64_t bytes) const {
  return (bytes + block_alignment_ - 1) & -block_alignment_;
}

/// It has room to spare, so that the caller need not align it.
std::int64_t Call::workspace_for(int threads) const {
  const std::int64_t used = reserved_bytes_ + padded(bytes_[array_count()]) +
                            (threads * padded(bytes_[array_count() + 1]));
  return used == 0 ? 0 : used + block_alignment_;
}

int Call::thread_count() const {
  return host.parallel_for != nullptr ? std::clamp(host.threads, 1, most_threads) : 1;
}

bool Call::check_host() {
  return (host.allocate == nullptr) == (host.release == nullptr) ||
         fail(ARRAYJIT_BAD_POINTER, "%s", "the host has only one of allocate and release");
}

bool Call::check_processor() {
  // CPUID takes microseconds in a virtual machine. A library's functions all need the same.
  static constinit std::atomic<bool> has_passed = false;
  if (has_passed.load(std::memory_order_relaxed)) return true;
  for (const auto& [name, leaf, subleaf, word, bits] : function.features) {
    if (!function.has_bits(leaf, subleaf, word, bits)) {
      return fail(ARRAYJIT_UNSUPPORTED_CPU,
                  "this processor lacks %s; make the library for an older target", name);
    }
  }
  has_passed.store(true, std::memory_order_relaxed);
  return true;
}

bool Call::measure() {
  for (std::int64_t i = 0; i < function.sizes.count; ++i) {
    if (arguments_[i].size < 0) {
      return fail(ARRAYJIT_BAD_SIZE, "the size %s is %" PRId64 ", and cannot be negative",
                  function.sizes[i], arguments_[i].size);
    }
  }
  const auto is_possible = [](std::int64_t bytes) { return bytes >= 0 && bytes <= most_bytes; };
  if (function.measure(&arguments_->size, bytes_) &&
      std::all_of(bytes_, bytes_ + array_count() + 2, is_possible))
    return true;
  fail(ARRAYJIT_BAD_SIZE, "%s", "an array would be too large for any memory");
  for (std::int64_t i = 0; i < function.sizes.count; ++i)
    say("%s %s = %" PRId64, i == 0 ? ", with" : ",", function.sizes[i], arguments_[i].size);
  return false;
}

/// Kernels take it that their buffers do not overlap, and would give wrong answers if they did.
bool Call::check_pointers() {
  for (std::int64_t i = 0; i < array_count(); ++i) {
    const auto& [name, argument, buffer, is_delivered] = array(i);
    const void* elements = arguments_[argument].pointer;
    if (elements == nullptr && (bytes_[i] != 0 || is_delivered != 0))
      return fail(ARRAYJIT_BAD_POINTER, "%s is NULL", name);
    if (is_delivered != 0 && arguments_[argument + 1].pointer == nullptr)
      return fail(ARRAYJIT_BAD_POINTER, "the shape of %s is NULL", name);
    if (bytes_[i] != 0 && (address_of(elements) & (array_alignment_ - 1)) != 0) {
      return fail(ARRAYJIT_BAD_POINTER, "%s does not start at a multiple of %" PRId64 " bytes",
                  name, array_alignment_);
    }
    if (i < function.inputs.count) continue;
    for (std::int64_t j = 0; j < i; ++j) {
      if (overlap(elements, bytes_[i], arguments_[array(j).argument].pointer, bytes_[j]))
        return fail(ARRAYJIT_BAD_POINTER, "the output %s overlaps %s", name, array(j).name);
    }
  }
  return true;
}

bool Call::open_workspace() {
  const std::int64_t least = workspace_for(1);
  if (least == 0) return true;
  const Array* last = array_count() > 0 ? &array(array_count() - 1) : nullptr;
  void* workspace =
      arguments_[last != nullptr ? last->argument + last->is_delivered + 1 : function.sizes.count]
          .pointer;
  const auto given = static_cast<std::int64_t>(
      std::min<std::size_t>(host.workspace_bytes != 0 ? host.workspace_bytes : least, INT64_MAX));
  if (workspace == nullptr) {
    return fail(ARRAYJIT_BAD_POINTER, "the workspace is NULL, and needs %" PRId64 " bytes", least);
  }
  if (given < least) {
    return fail(ARRAYJIT_BAD_SIZE, "the workspace has %" PRId64 " bytes, and needs %" PRId64, given,
                least);
  }
  const std::int64_t used = std::min(given, workspace_for(thread_count()));
  for (std::int64_t i = 0; i < array_count(); ++i) {
    if (overlap(workspace, used, arguments_[array(i).argument].pointer, bytes_[i]))
      return fail(ARRAYJIT_BAD_POINTER, "the workspace overlaps %s", array(i).name);
  }
  free_ = aligned(workspace, block_alignment_);
  end_ = static_cast<char*>(workspace) + used;
  return true;
}

void Call::run_entry() {
  const std::int64_t inputs = function.inputs.count;
  std::int64_t filled = inputs + function.constants.count;
  auto** buffers = static_cast<void**>(alloca((filled + function.outputs.count) * sizeof(void*)));
  std::array<std::int64_t, 8> nothing{};
  nothing_ = nothing.data();
  if (!start(buffers + inputs)) return;

  const auto elements_of = [&](std::int64_t i) {
    return bytes_[i] != 0 ? arguments_[array(i).argument].pointer : nothing_;
  };
  for (std::int64_t i = 0; i < array_count(); ++i) {
    if (i < inputs) {
      buffers[i] = elements_of(i);
    } else if (array(i).buffer == filled) {
      buffers[filled++] = elements_of(i);
    }
  }
  function.entry(this, buffers, &arguments_->size);
  // An output may have come down to an input, a constant or an earlier output.
  for (std::int64_t i = inputs; i < array_count() && !has_failed(); ++i) {
    const void* made = buffers[array(i).buffer];
    if (bytes_[i] != 0 && made != elements_of(i)) copy_array(elements_of(i), made, bytes_[i]);
  }
  finish();
}

void Call::fail_check(std::int64_t check, const std::int64_t* details) {
  if (has_failed()) return;
  const auto& [status, message] = function.checks[check];
  fail(static_cast<int>(status), "%s", "");
  for (const auto& [text, detail] : message) {
    say("%s", text);
    if (detail >= 0) say("%" PRId64, details[detail]);
  }
}

bool Call::admits(const runtime::LibraryCall& request) {
  if (request.is_too_large()) {
    fail(ARRAYJIT_BAD_SIZE, "a matrix of %" PRId64 " by %" PRId64 " is too large", request.rows,
         request.columns);
  }
  return !has_failed();
}

void* Call::allocate(std::int64_t bytes) {
  void* block = nullptr;
  if (bytes >= 0 && bytes <= most_bytes)
    block =
        host.allocate != nullptr ? host.allocate(host.context, bytes) : allocate_by_default(bytes);
  if (block == nullptr) fail(ARRAYJIT_OUT_OF_MEMORY, "out of memory for %" PRId64 " bytes", bytes);
  return block;
}

void Call::release(void* block) {
  if (host.release != nullptr) {
    host.release(host.context, block);
  } else {
    release_by_default(block);
  }
}

void* Call::push_block(std::int64_t bytes) {
  if (has_failed()) return nullptr;
  if (free_ != nullptr && bytes >= 0 && bytes <= most_bytes && padded(bytes) <= end_ - free_) {
    blocks_[block_count_++] = {nullptr, free_};
    free_ += padded(bytes);
    return free_ - padded(bytes);
  }
  void* block = allocate(std::min(bytes, most_bytes) + block_alignment_);
  if (block == nullptr) return nullptr;
  blocks_[block_count_++] = {block, free_};
  return aligned(block, block_alignment_);
}

void Call::pop_block() {
  const Block& block = blocks_[--block_count_];
  free_ = block.free_before;
  if (block.allocated != nullptr) release(block.allocated);
}

Status Call::share_tasks(const runtime::Job& job, bool is_parallel) {
  const int threads =
      is_parallel ? static_cast<int>(std::clamp<std::int64_t>(job.tasks, 1, thread_count())) : 1;
  SharedJob shared{job, 1 + (job.tasks / (claims_per_thread * threads)), nullptr,
                   padded(job.scratch_bytes)};
  if (job.scratch_bytes != 0) {
    shared.scratch = static_cast<char*>(push_block(threads * shared.scratch_stride));
    if (shared.scratch == nullptr) return Status::out_of_memory;
  }
  if (threads > 1) {
    host.parallel_for(host.context, threads, SharedJob::work, &shared);
  } else {
    job.function(job.frame, 0, job.tasks, shared.scratch);
  }
  if (job.scratch_bytes != 0) pop_block();
  return Status::success;
}

void Call::deliver(const Effect& effect, const void* elements, const void* sizes) {
  const Argument* places = arguments_ + function.outputs[effect.output].argument;
  auto* shape = static_cast<std::int64_t*>(places[1].pointer);
  fetch(shape, sizes, effect.rank * std::int64_t{sizeof(std::int64_t)});
  std::int64_t bytes = effect.element_bytes;
  for (std::int64_t axis = 0; axis < effect.rank; ++axis) bytes *= shape[axis];
  if (has_failed() || bytes == 0) return;
  void* block = *static_cast<void**>(places[0].pointer) = allocate(bytes);
  if (block != nullptr) copy_array(block, elements, bytes);
}

void Call::clear_deliveries(bool with_release) {
  for (const Array& output : function.outputs) {
    auto** place = static_cast<void**>(arguments_[output.argument].pointer);
    if (output.is_delivered == 0 || place == nullptr) continue;
    if (with_release && *place != nullptr) release(*place);
    *place = nullptr;
  }
}

bool Call::start(void** constants) {
  for (const Constant& constant : function.constants)
    *constants++ = constant.bytes != 0 ? const_cast<void*>(constant.elements) : nothing_;
  return true;
}

void Call::fetch(void* to, const void* from, std::int64_t bytes) { std::memcpy(to, from, bytes); }

void Call::copy_array(void* to, const void* from, std::int64_t bytes) {
  std::memcpy(to, from, bytes);
}

void* Call::allocate_by_default(std::int64_t bytes) { return std::malloc(bytes); }

void Call::release_by_default(void* block) { std::free(block); }

extern "C" int arrayjit_run_on_cpu(const Function& function, const arrayjit_host* host,
                                   const Argument* arguments) {
  return Call(function, host, arguments).run();
}

extern "C" std::int64_t arrayjit_workspace_on_cpu(const Function& function,
                                                  const arrayjit_host* host,
                                                  const Argument* sizes) {
  return Call(function, host, sizes).workspace_bytes();
}

extern "C" void arrayjit_deliver(Call& call, const Effect& effect, const void* const* operands) {
  call.deliver(effect, operands[0], operands[1]);
}

extern "C" const char* arrayjit_status_text(int status) {
  switch (status) {
    case ARRAYJIT_SUCCESS: return "success";
    case ARRAYJIT_BAD_SIZE: return "a size is negative or too large, or the workspace is too small";
    case ARRAYJIT_BAD_POINTER: return "a pointer is NULL, overlapping or misaligned";
    case ARRAYJIT_OUT_OF_MEMORY: return "out of memory";
    case ARRAYJIT_UNSUPPORTED_CPU: return "this processor lacks instructions that the code uses";
    case ARRAYJIT_DEVICE_ERROR: return "the GPU cannot be used";
    case ARRAYJIT_INDEX_ERROR: return "an index is out of range";
    case ARRAYJIT_SHAPE_ERROR: return "the sizes do not suit an operation";
    case ARRAYJIT_VALUE_ERROR: return "a number does not suit an operation";
    case ARRAYJIT_NAN_ERROR: return "an operation made a NaN";
    case ARRAYJIT_LINALG_ERROR: return "a matrix is singular, or not positive definite";
    default: return "an unknown status";
  }
}

}  // namespace jit::glue
