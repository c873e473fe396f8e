// The entry points of NCCL that arrayjit calls. Its ranks, whether threads or processes, leave
// their messages as files in a folder, which the unique id names.
#include <cuda.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<char>;

constexpr int success = 0;
constexpr int invalid_usage = 5;
constexpr int max_code = 2;

struct Id {
  std::array<char, 128> folder;
};

struct Communicator {
  [[nodiscard]] fs::path message(int from, int to, int number) const {
    return folder / fmt::format("{}-{}-{}", from, to, number);
  }

  void send(int to, const Bytes& bytes) {
    const fs::path draft = message(rank, to, -1);
    std::ofstream(draft, std::ios::binary).write(bytes.data(), std::ssize(bytes));
    fs::rename(draft, message(rank, to, sent[to]++));
  }

  Bytes receive(int from) {
    const fs::path file = message(from, rank, received[from]++);
    while (!fs::exists(file)) std::this_thread::yield();
    Bytes bytes(fs::file_size(file));
    std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    fs::remove(file);
    return bytes;
  }

  fs::path folder;
  int rank;
  int ranks;
  std::vector<int> sent = std::vector<int>(ranks);
  std::vector<int> received = std::vector<int>(ranks);
};

/// A group sends at once, and receives when it ends.
thread_local std::vector<std::function<void()>> receipts;
thread_local bool is_in_a_group = false;

void require(bool holds) {
  if (!holds) std::abort();
}

std::size_t size_of(int type) { return type == 1 ? 1 : (type == 2 || type == 7 ? 4 : 8); }

Bytes read(const void* from, std::size_t bytes, CUstream stream) {
  Bytes copy(bytes);
  require(cuMemcpyDtoHAsync(copy.data(), reinterpret_cast<CUdeviceptr>(from), bytes, stream) ==
              CUDA_SUCCESS &&
          cuStreamSynchronize(stream) == CUDA_SUCCESS);
  return copy;
}

void write(void* to, const Bytes& bytes, CUstream stream) {
  require(cuMemcpyHtoDAsync(reinterpret_cast<CUdeviceptr>(to), bytes.data(), bytes.size(),
                            stream) == CUDA_SUCCESS &&
          cuStreamSynchronize(stream) == CUDA_SUCCESS);
}

template <class T, class Wrapping = T>
void combine(Bytes& total, const Bytes& term, int op) {
  for (std::size_t at = 0; at < total.size(); at += sizeof(T)) {
    T a;
    T b;
    std::memcpy(&a, &total[at], sizeof a);
    std::memcpy(&b, &term[at], sizeof b);
    a = op == max_code ? std::max(a, b)
                       : static_cast<T>(static_cast<Wrapping>(a) + static_cast<Wrapping>(b));
    std::memcpy(&total[at], &a, sizeof a);
  }
}

Bytes reduced(const std::vector<Bytes>& all, int type, int op) {
  Bytes total = all[0];
  for (std::size_t rank = 1; rank < all.size(); ++rank) {
    require(all[rank].size() == total.size());
    switch (type) {
      case 2: combine<std::int32_t, std::uint32_t>(total, all[rank], op); break;
      case 4: combine<std::int64_t, std::uint64_t>(total, all[rank], op); break;
      case 7: combine<float>(total, all[rank], op); break;
      case 8: combine<double>(total, all[rank], op); break;
      default: require(false);
    }
  }
  return total;
}

/// Every rank gets all the operands, and makes its own result of them.
int collective(const void* from, void* to, std::size_t bytes, Communicator* self, CUstream stream,
               const std::function<Bytes(const std::vector<Bytes>&)>& result) {
  if (!is_in_a_group) return invalid_usage;
  const Bytes own = read(from, bytes, stream);
  for (int rank = 0; rank < self->ranks; ++rank) self->send(rank, own);
  receipts.emplace_back([=] {
    std::vector<Bytes> all;
    for (int rank = 0; rank < self->ranks; ++rank) all.push_back(self->receive(rank));
    if (const Bytes made = result(all); !made.empty()) write(to, made, stream);
  });
  return success;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

const char* ncclGetErrorString(int /*result*/) { return "invalid usage"; }

int ncclGetUniqueId(Id* id) {
  static std::atomic<int> count = 0;
  fmt::format_to_n(id->folder.data(), id->folder.size() - 1, "stand-in-nccl/{}-{}", getpid(),
                   count++);
  return success;
}

/// As the real one does, it refuses two ranks on one device.
int ncclCommInitRank(Communicator** made, int ranks, Id id, int rank) {
  Communicator& self = *(*made = new Communicator{id.folder.data(), rank, ranks});
  fs::create_directories(self.folder);
  CUdevice device = 0;
  require(cuCtxGetDevice(&device) == CUDA_SUCCESS);
  const Bytes own{static_cast<char>(device)};
  int alike = 0;
  for (int other = 0; other < ranks; ++other) self.send(other, own);
  for (int other = 0; other < ranks; ++other) alike += self.receive(other) == own ? 1 : 0;
  std::puts("stand-in NCCL: connected");
  return alike == 1 ? success : invalid_usage;
}

int ncclGroupStart() { return std::exchange(is_in_a_group, true) ? invalid_usage : success; }

int ncclGroupEnd() {
  for (const auto& receipt : std::exchange(receipts, {})) receipt();
  return std::exchange(is_in_a_group, false) ? success : invalid_usage;
}

int ncclAllReduce(const void* from, void* to, std::size_t count, int type, int op,
                  Communicator* self, CUstream stream) {
  return collective(from, to, count * size_of(type), self, stream,
                    [=](const auto& all) { return reduced(all, type, op); });
}

int ncclReduce(const void* from, void* to, std::size_t count, int type, int op, int root,
               Communicator* self, CUstream stream) {
  return collective(from, to, count * size_of(type), self, stream, [=](const auto& all) {
    return self->rank == root ? reduced(all, type, op) : Bytes();
  });
}

int ncclReduceScatter(const void* from, void* to, std::size_t count, int type, int op,
                      Communicator* self, CUstream stream) {
  const auto row = static_cast<std::ptrdiff_t>(count * size_of(type));
  return collective(from, to, row * self->ranks, self, stream, [=](const auto& all) {
    const Bytes total = reduced(all, type, op);
    return Bytes(total.begin() + (row * self->rank), total.begin() + (row * (self->rank + 1)));
  });
}

int ncclAllGather(const void* from, void* to, std::size_t count, int type, Communicator* self,
                  CUstream stream) {
  return collective(from, to, count * size_of(type), self, stream, [](const auto& all) {
    Bytes joined;
    for (const Bytes& each : all) joined.insert(joined.end(), each.begin(), each.end());
    return joined;
  });
}

int ncclBroadcast(const void* from, void* to, std::size_t count, int type, int root,
                  Communicator* self, CUstream stream) {
  return collective(from, to, count * size_of(type), self, stream,
                    [=](const auto& all) { return all.at(root); });
}

int ncclSend(const void* from, std::size_t count, int type, int peer, Communicator* self,
             CUstream stream) {
  self->send(peer, read(from, count * size_of(type), stream));
  return is_in_a_group ? success : invalid_usage;
}

int ncclRecv(void* to, std::size_t count, int type, int peer, Communicator* self, CUstream stream) {
  receipts.emplace_back([=] {
    const Bytes bytes = self->receive(peer);
    require(bytes.size() == count * size_of(type));
    write(to, bytes, stream);
  });
  return is_in_a_group ? success : invalid_usage;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
