#include "runtime/distributed/mpi_group.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <set>

#include <fmt/ranges.h>
#include <jit/detail/tensor.h>

#include "runtime/distributed/large_parts.h"
#include "runtime/distributed/small_parts.h"
#include "runtime/gpu.h"

namespace jit::runtime {
namespace {

using Header = RollCall::Header;

/// MPI is asked to take calls from one thread at a time.
constinit std::mutex mpi_mutex;
constinit bool has_left = false;

/// MPI deletes the attributes of `MPI_COMM_SELF` first of all when it ends, whoever ends it.
void leave_when_mpi_ends(RollCall& roll) {
  static auto& rolls = *new std::vector<RollCall*>;
  rolls.push_back(&roll);
  if (rolls.size() > 1) return;
  const auto leave = [](MPI_Comm, int, void*, void*) {
    const std::scoped_lock lock(mpi_mutex);
    has_left = true;
    std::vector<MPI_Request> requests;
    for (RollCall* each : rolls) each->leave(requests);
    return MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  };
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

MPI_Comm duplicate(MPI_Comm communicator) {
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm_dup(communicator, &own);
  MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
  return own;
}

/// For one `word`, no two hashes give the same.
std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

std::uint64_t hash_of(const Part& part, device place) {
  const Collective& how = part.collective;
  std::uint64_t hash =
      mixed(mixed(1, interruptions()),
            (how.argument << 32) | (how.pattern_number << 24) | (how.stated_number << 16) |
                (static_cast<int>(part.type) << 8) | (place.is_gpu() ? 1 : 0));
  hash = mixed(hash, (how.lineage << 32) | std::ssize(part.sizes));
  for (const std::int64_t size : part.sizes) hash = mixed(hash, size);
  return hash;
}

std::string description_of(const Part& part, device place) {
  const Collective& how = part.collective;
  const std::span sizes(part.sizes.data(), part.sizes.size() - (is_complex(how.stated()) ? 1 : 0));
  std::string text =
      fmt::format("a {} of {}[{}]", name_of(part.pattern()), how.stated(), fmt::join(sizes, ", "));
  if (reduces(part.pattern()) && part.type != real_dtype(how.stated()))
    text += fmt::format(" in {}", part.type);
  if (part.pattern() >= Pattern::broadcast)
    text += fmt::format(" {} {}", part.pattern() <= Pattern::sum_to_root ? "with root" : "by",
                        how.argument);
  constexpr std::array derivations{"", "repeat", "tangent", "transpose"};
  for (std::int64_t steps = how.lineage; steps != 0; steps /= 4)
    text +=
        fmt::format("{} the {}", steps == how.lineage ? ", for" : " of", derivations[steps % 4]);
  if (how.lineage != 0) text += " of a call";
  if (place.is_gpu()) text += " on a GPU";
  if (interruptions() > 0)
    text += fmt::format(", after {} of its calls threw part of the way through", interruptions());
  return text;
}

std::int64_t result_bytes(const Part& part) {
  if (part.pattern() == Pattern::sum_scatter) return part.bytes / part.collective.ranks;
  return part.bytes * (part.pattern() == Pattern::gather ? part.collective.ranks : 1);
}

/// Calls `small(part, offset)` on those that fit in a payload, and gives the payload's size.
template <class Small, class Large>
std::int64_t sort_by_size(std::span<const Part> parts, std::int64_t capacity, const Small& small,
                          const Large& large) {
  std::int64_t used = 0;
  for (const Part& part : parts) {
    if (part.bytes == 0) continue;
    if (used + part.bytes > capacity) {
      large(part);
      continue;
    }
    small(part, used);
    used += (part.bytes + 7) / 8 * 8;
  }
  return used;
}

}  // namespace

MpiGroup::MpiGroup(MPI_Comm communicator) : roll_(duplicate(communicator)) {
  const std::scoped_lock lock(mpi_mutex);
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(roll_.communicator, MPI_COMM_TYPE_SHARED, rank(), MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &local_rank_);
  host_ = rank();
  MPI_Bcast(&host_, 1, MPI_UINT64_T, 0, host);
  MPI_Comm_free(&host);
  leave_when_mpi_ends(roll_);
}

void MpiGroup::exchange(std::span<const Part> parts, device place, const Site& caller) {
  const std::scoped_lock lock(mpi_mutex);
  if (has_left) caller.fail<device_error>("MPI has ended, and its groups with it");
  agree_and_run(parts, place, caller);
}

void MpiGroup::agree_and_run(std::span<const Part> parts, device place, const Site& caller) {
  const auto ignored = [](const auto&...) {};
  while (!parts.empty()) {
    const std::int64_t capacity = place.is_gpu() ? 0 : roll_.capacity();
    Header own{0, 0, hash_of(parts[0], place),
               place.is_gpu() ? mixed(host_ << 48, gpu_of(place).bus_address) : 0};
    own.all_parts = own.first_part;
    for (const Part& part : parts.subspan(1))
      own.all_parts = mixed(own.all_parts * 3, hash_of(part, place));
    own.payload_bytes = sort_by_size(
        parts, capacity,
        [&](const Part& part, std::int64_t offset) {
          std::memcpy(roll_.own_payload() + offset, part.from, part.bytes);
        },
        ignored);
    roll_.call(own, caller.op);

    bool agree_on_all = true;
    for (int other = 0; other < size(); ++other) {
      if (roll_.header(other).first_part != own.first_part)
        report_disagreement(parts[0], place, caller);
      agree_on_all &= roll_.header(other).all_parts == own.all_parts;
    }
    // Ranks whose programs differ may have joined their collectives differently. The first part is
    // where it would be alone.
    const std::span<const Part> agreed = agree_on_all ? parts : parts.first(1);
    parts = parts.subspan(agreed.size());
    if (place.is_gpu()) {
      run_on_gpus(agreed, place, caller);
      continue;
    }
    detail::small_vector<const Part*, 16> large;
    sort_by_size(
        agreed, capacity,
        [&](const Part& part, std::int64_t offset) { finish_small_part(part, roll_, offset); },
        [&](const Part& part) { large.push_back(&part); });
    if (!large.empty()) exchange_large_parts(large, roll_);
  }
}

/// Every rank has seen the same headers, and so comes here.
void MpiGroup::report_disagreement(const Part& part, device place, const Site& caller) {
  int odd = 1;
  while (roll_.header(odd).first_part == roll_.header(0).first_part) ++odd;
  const std::string own = description_of(part, place).substr(0, roll_.capacity());
  std::memcpy(roll_.own_payload(), own.data(), own.size());
  roll_.call({std::ssize(own), 0, 0, 0}, caller.op);
  const auto said_by = [&](int other) {
    return std::string_view(reinterpret_cast<const char*>(roll_.payload(other)),
                            roll_.header(other).payload_bytes);
  };
  caller.fail<shape_error>(
      "the ranks disagree: rank {} is at {}, but rank 0 is at {}; every rank must call the same "
      "collectives, on the same shapes and dtypes, and differentiate them alike",
      odd, said_by(odd), said_by(0));
}

/// NCCL refuses ranks that share a GPU, so those go through the CPU's memory.
void MpiGroup::run_on_gpus(std::span<const Part> parts, device place, const Site& caller) {
  std::vector<std::uint64_t> gpus;
  for (int other = 0; other < size(); ++other) gpus.push_back(roll_.header(other).gpu);
  auto known = by_gpus_.find(gpus);
  if (known == by_gpus_.end() && std::set(gpus.begin(), gpus.end()).size() == gpus.size())
    known = by_gpus_.emplace(gpus, connect(place)).first;
  if (known != by_gpus_.end()) {
    known->second.exchange(parts);
    return;
  }

  std::vector<detail::tensor> memory;
  const auto allocate = [&](std::int64_t bytes) {
    return static_cast<std::byte*>(
        memory.emplace_back(detail::tensor::allocate(uint8, bytes)).data());
  };
  std::vector<Part> staged(parts.begin(), parts.end());
  for (Part& part : staged) {
    std::byte* operand = allocate(part.bytes);
    gpu_of(place).download(operand, std::exchange(part.from, operand), part.bytes);
    part.to = allocate(result_bytes(part));
  }
  agree_and_run(staged, cpu(), caller);
  for (std::size_t i = 0; i < parts.size(); ++i)
    gpu_of(place).upload(parts[i].to, staged[i].to, result_bytes(parts[i]));
  gpu_of(place).wait();
}

/// A rank that has no NCCL must not leave the others waiting inside it.
Nccl MpiGroup::connect(device place) const {
  Nccl::Id id{};
  std::exception_ptr problem;
  try {
    id = Nccl::new_id();
  } catch (const device_error&) {
    problem = std::current_exception();
  }
  int failed = problem ? rank() : -1;
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, roll_.communicator);
  if (problem) std::rethrow_exception(problem);
  if (failed >= 0) throw device_error(fmt::format("distributed: rank {} cannot use NCCL", failed));
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, roll_.communicator);
  return {place, id, rank(), size()};
}

}  // namespace jit::runtime
