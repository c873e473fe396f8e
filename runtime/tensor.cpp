#include <jit/detail/tensor.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "runtime/allocator.h"
#include "runtime/deferred_failures.h"

namespace jit::detail {
namespace {

constexpr std::size_t header_bytes = 2 * runtime::block_alignment;

[[noreturn, gnu::noinline]] void fail_for_memory(std::string_view where, dtype type,
                                                 const shape& sizes) {
  throw limit_error(fmt::format("out of memory{} for a {} array of shape {}", where, type, sizes));
}

}  // namespace

// NOLINTNEXTLINE(modernize-pass-by-value): moving a shape copies its sizes again
inline tensor::header::header(dtype element, const shape& extents, std::int64_t elements,
                              std::size_t bytes)
    : type(element),
      data(reinterpret_cast<std::byte*>(this) + header_bytes),
      count(elements),
      sizes(extents),
      block_bytes(bytes) {}

tensor::header* tensor::new_header(dtype type, const shape& sizes, bool with_elements) {
  static_assert(sizeof(header) <= header_bytes);
  std::int64_t count = 1;
  std::int64_t bytes = 0;
  bool overflow = false;
  for (const std::int64_t size : sizes) overflow |= __builtin_mul_overflow(count, size, &count);
  overflow |= __builtin_mul_overflow(count, itemsize(type), &bytes);

  // An empty tensor has room for one element too: a load that is switched off reads element 0.
  const std::size_t block_bytes = header_bytes + itemsize(complex128) + (with_elements ? bytes : 0);
  void* block = overflow ? nullptr : runtime::allocate(block_bytes);
  if (block == nullptr) fail_for_memory("", type, sizes);
  return new (block) header(type, sizes, count, block_bytes);
}

void tensor::drop(header* dying) noexcept {
  // The sole owner needs no read-modify-write: nobody else can be copying its reference.
  while (dying != nullptr && (dying->references.load(std::memory_order_acquire) == 1 ||
                              dying->references.fetch_sub(1, std::memory_order_acq_rel) == 1)) {
    header* owner = dying->owner;
    const std::size_t block_bytes = dying->block_bytes;
    dying->~header();
    runtime::release(dying, block_bytes);
    dying = owner;
  }
}

tensor tensor::allocate(dtype type, const shape& sizes, device place) {
  tensor result(new_header(type, sizes, !place.is_gpu()));
  if (!place.is_gpu()) return result;
  std::shared_ptr<void> memory = runtime::gpu_of(place).allocate(result.bytes());
  if (!memory) fail_for_memory(fmt::format(" on {}", place), type, sizes);
  result.header_->place = place;
  result.header_->data = memory.get();
  result.header_->keeper = std::move(memory);
  return result;
}

tensor tensor::on(device target) const {
  if (place() == target) return *this;
  if (place().is_gpu() && target.is_gpu()) return on(cpu()).on(target);
  tensor result = allocate(type(), sizes(), target);
  if (target.is_gpu()) {
    runtime::gpu_of(target).upload(result.data(), data(), bytes());
    // Borrowed memory may be pinned, and then the driver reads it only when the copy's turn comes.
    if (is_adopted()) runtime::gpu_of(target).wait();
  } else {
    runtime::gpu_of(place()).download(result.data(), data(), bytes());
    runtime::DeferredFailures::of(place()).throw_first();
  }
  return result;
}

tensor tensor::copy_of(dtype type, const shape& sizes, const void* source) {
  tensor result = allocate(type, sizes);
  if (result.count() > 0) std::memcpy(result.data(), source, result.bytes());
  return result;
}

tensor tensor::adopt(dtype type, const shape& sizes, const void* data,
                     std::shared_ptr<const void> keeper) {
  header* result = new_header(type, sizes, false);
  result->is_adopted = true;
  result->keeper = std::move(keeper);
  if (result->count > 0) result->data = const_cast<void*>(data);
  return tensor(result);
}

tensor tensor::share(dtype type, const shape& sizes, void* data) const {
  if (place().is_gpu() && std::ranges::count(sizes, 0) > 0) return allocate(type, sizes, place());
  header* result = new_header(type, sizes, false);
  if (result->count > 0) {
    result->place = place();
    result->data = data;
    result->owner = owner();
    result->owner->references.fetch_add(1, std::memory_order_relaxed);
  }
  return tensor(result);
}

tensor tensor::view_as(dtype type, const shape& sizes) const {
  return type == header_->type && sizes == header_->sizes ? *this : share(type, sizes, data());
}

tensor tensor::view(const shape& sizes, std::int64_t first) const {
  const std::int64_t skipped = first * itemsize(type());
  void* start = static_cast<std::byte*>(data()) + skipped;
  // One element that shared its array's memory would make the next write copy it all.
  const bool is_element = sizes.empty() && count() > 1;
  if (!place().is_gpu() || (skipped % runtime::gpu_alignment == 0 && !is_element))
    return first == 0 ? view_as(type(), sizes) : share(type(), sizes, start);
  tensor part = allocate(type(), sizes, place());
  runtime::gpu_of(place()).transfer({part.data(), start, part.bytes()});
  return part;
}

bool tensor::is_unique() const {
  const auto is_alone = [](const header* counted) {
    return counted->references.load(std::memory_order_acquire) == 1;
  };
  return is_alone(header_) && is_alone(owner()) && !is_adopted();
}

}  // namespace jit::detail
