// The little of NCCL 2's ABI that is needed is stated here, so that building needs none of it.
#include "runtime/nccl.h"

#include "runtime/gpu.h"
#include "runtime/shared_library.h"

namespace jit::runtime {
namespace {

using Handle = void*;
constexpr int bytes_code = 1;
constexpr int sum_code = 0;
constexpr int max_code = 2;

int code_of(dtype type) {
  if (is_floating(type)) return type == float32 ? 7 : 8;
  return type == int32 ? 2 : 4;
}

struct Library {
  SharedLibrary file{"distributed", "libnccl.so.2", "install NCCL, or move the arrays to the CPU"};

  /// Calls a function whose C parameters have exactly these types.
  template <class... Parameters>
  void call(const char* name, Parameters... arguments) const {
    const int result = reinterpret_cast<int (*)(Parameters...)>(file.symbol(name))(arguments...);
    if (result == 0) return;
    const auto text_of = reinterpret_cast<const char* (*)(int)>(file.symbol("ncclGetErrorString"));
    throw device_error(fmt::format("distributed: {} failed: {}; NCCL_DEBUG=WARN says more", name,
                                   text_of(result)));
  }
};

const Library& nccl() {
  static const Library library;
  return library;
}

}  // namespace

Nccl::Id Nccl::new_id() {
  Id id{};
  nccl().call("ncclGetUniqueId", &id);
  return id;
}

Nccl::Nccl(device place, const Id& id, int rank, int ranks) : place_(place), rank_(rank) {
  gpu_of(place).with_stream(
      [&](Handle) { nccl().call("ncclCommInitRank", &communicator_, ranks, id, rank); });
}

void Nccl::exchange(std::span<const Part> parts) const {
  Gpu& gpu = gpu_of(place_);
  for (const Part& part : parts) {
    const bool gets_nothing =
        part.pattern() == Pattern::sum_to_root
            ? rank_ != part.collective.argument
            : part.pattern() > Pattern::sum_to_root && part.partner_of(rank_) < 0;
    if (gets_nothing) gpu.transfer({part.to, nullptr, part.bytes});
  }
  gpu.with_stream([&](Handle stream) {
    nccl().call("ncclGroupStart");
    for (const Part& part : parts) {
      if (part.bytes > 0) queue(part, stream);
    }
    nccl().call("ncclGroupEnd");
  });
}

void Nccl::queue(const Part& part, Handle stream) const {
  const auto call = [&](const char* name, auto... arguments) {
    nccl().call(name, arguments..., communicator_, stream);
  };
  const std::size_t bytes = part.bytes;
  const std::size_t count = bytes / itemsize(part.type);
  const int type = code_of(part.type);
  const auto root = static_cast<int>(part.collective.argument);
  switch (part.pattern()) {
    case Pattern::sum: return call("ncclAllReduce", part.from, part.to, count, type, sum_code);
    case Pattern::max: return call("ncclAllReduce", part.from, part.to, count, type, max_code);
    case Pattern::gather: return call("ncclAllGather", part.from, part.to, bytes, bytes_code);
    case Pattern::sum_scatter:
      return call("ncclReduceScatter", part.from, part.to, count / part.collective.ranks, type,
                  sum_code);
    case Pattern::broadcast:
      return call("ncclBroadcast", part.from, part.to, bytes, bytes_code, root);
    case Pattern::sum_to_root:
      return call("ncclReduce", part.from, part.to, count, type, sum_code, root);
    default:
      if (const int to = part.partner_of(rank_, -1); to >= 0)
        call("ncclSend", part.from, bytes, bytes_code, to);
      if (const int from = part.partner_of(rank_); from >= 0)
        call("ncclRecv", part.to, bytes, bytes_code, from);
  }
}

}  // namespace jit::runtime
