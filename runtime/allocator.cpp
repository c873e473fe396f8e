// Two levels of free lists over size classes, four to each doubling. Each thread keeps a few small
// blocks without locking; everything else goes through one shared, bounded pool.
#include "runtime/allocator.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace jit::runtime {
namespace {

constexpr std::size_t smallest_block = 256;
constexpr std::size_t largest_block = std::size_t{1} << 48;
constexpr std::size_t largest_thread_block = std::size_t{256} << 10;
constexpr std::size_t thread_pool_bytes = std::size_t{2} << 20;
constexpr std::size_t shared_pool_bytes = std::size_t{512} << 20;
constexpr std::size_t huge_page = std::size_t{2} << 20;

constexpr std::size_t class_of(std::size_t bytes) {
  const std::size_t last = std::max(bytes, smallest_block) - 1;
  const std::size_t shift = std::bit_width(last) - 3;
  return (4 * shift) + (last >> shift) - 27;
}

constexpr std::size_t bytes_of(std::size_t size_class) {
  return (((size_class + 3) % 4) + 5) << (((size_class + 3) / 4) + 5);
}

static_assert(bytes_of(class_of(1)) == 256 && bytes_of(class_of(257)) == 320 &&
              bytes_of(class_of(1024)) == 1024 && bytes_of(class_of(1025)) == 1280);

/// A free block's first word links it to the next.
template <std::size_t LargestBlock>
class FreeLists {
 public:
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  void* pop(std::size_t size_class) {
    void* block = heads_[size_class];
    if (block != nullptr) {
      heads_[size_class] = *static_cast<void**>(block);
      bytes_ -= bytes_of(size_class);
    }
    return block;
  }

  void push(void* block, std::size_t size_class) {
    *static_cast<void**>(block) = std::exchange(heads_[size_class], block);
    bytes_ += bytes_of(size_class);
  }

  /// Gives blocks back to the system, largest first, until at most `limit` bytes are held.
  void trim(std::size_t limit) {
    for (std::size_t size_class = heads_.size(); size_class-- > 0 && bytes_ > limit;) {
      while (bytes_ > limit && heads_[size_class] != nullptr) std::free(pop(size_class));
    }
  }

 private:
  std::array<void*, class_of(LargestBlock) + 1> heads_{};
  std::size_t bytes_ = 0;
};

// None of these has a destructor, so arrays with static storage can be released at any time.
constinit std::mutex shared_mutex;
constinit FreeLists<largest_block> shared_pool;

enum class ThreadState : std::uint8_t { fresh, pooling, exited };
struct ThreadPool : FreeLists<largest_thread_block> {
  ThreadState state = ThreadState::fresh;
};
constinit thread_local ThreadPool thread_pool;

struct ThreadExit {
  ~ThreadExit() {
    thread_pool.trim(0);
    thread_pool.state = ThreadState::exited;
  }
};

[[gnu::noinline]] bool start_pooling() {
  if (thread_pool.state == ThreadState::exited) return false;
  static thread_local const ThreadExit on_exit;
  thread_pool.state = ThreadState::pooling;
  return true;
}

[[maybe_unused]] const int fork_handlers = pthread_atfork(
    [] { shared_mutex.lock(); }, [] { shared_mutex.unlock(); }, [] { shared_mutex.unlock(); });

void* allocate_from_system(std::size_t bytes) {
  const bool huge = bytes >= 2 * huge_page;
  void* block = nullptr;
  if (posix_memalign(&block, huge ? huge_page : block_alignment, bytes) != 0) return nullptr;
  if (huge) madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

[[gnu::noinline]] void* allocate_shared(std::size_t size_class) {
  const std::scoped_lock lock(shared_mutex);
  if (void* block = shared_pool.pop(size_class)) return block;
  if (void* block = allocate_from_system(bytes_of(size_class))) return block;
  shared_pool.trim(0);
  return allocate_from_system(bytes_of(size_class));
}

[[gnu::noinline]] void release_shared(void* block, std::size_t size_class) {
  if (bytes_of(size_class) > shared_pool_bytes) {
    std::free(block);
    return;
  }
  const std::scoped_lock lock(shared_mutex);
  shared_pool.trim(shared_pool_bytes - bytes_of(size_class));
  shared_pool.push(block, size_class);
}

/// Looks the variable up once, where the compiler would do so at each mention.
ThreadPool& own_pool() {
  ThreadPool* pool = &thread_pool;
  asm("" : "+r"(pool));
  return *pool;
}

}  // namespace

void* allocate(std::size_t bytes) noexcept {
  const std::size_t size_class = class_of(bytes);
  if (bytes <= largest_thread_block) {
    if (void* block = own_pool().pop(size_class)) return block;
  }
  return bytes > largest_block ? nullptr : allocate_shared(size_class);
}

void release(void* block, std::size_t bytes) noexcept {
  ThreadPool& pool = own_pool();
  if (bytes <= largest_thread_block && pool.bytes() < thread_pool_bytes &&
      (pool.state == ThreadState::pooling || start_pooling())) {
    pool.push(block, class_of(bytes));
  } else {
    release_shared(block, class_of(bytes));
  }
}

}  // namespace jit::runtime
