#include "frontend/files/elements.h"

#include <algorithm>
#include <span>

#include "frontend/host_memory.h"
#include "frontend/shapes.h"
#include "frontend/strided_copy.h"

namespace jit::frontend {
namespace {

/// Reads column-major elements into their row-major places, a block at a time.
class Transposer {
 public:
  Transposer(ByteStream& stream, const Tensor& result)
      : stream_(stream),
        type_(result.type()),
        strides_(row_major_strides(result.sizes())),
        buffer_(Tensor::allocate(type_, std::min(result.count(), buffer_bytes / itemsize(type_)))) {
  }

  /// Cutting the axis that varies slowest in the file keeps each half in one piece there.
  void read(shape sizes, std::byte* target) {
    const std::int64_t count = ir::element_count(ir::to_dims(sizes)).constant();
    if (count <= buffer_.count()) {
      stream_.read(buffer_.data(), count * itemsize(type_));
      copy_strided(type_, sizes, buffer_.data(), column_major_strides(sizes), target, strides_);
      return;
    }
    std::size_t axis = sizes.size() - 1;
    while (sizes[axis] == 1) --axis;
    const std::int64_t whole = sizes[axis];
    const std::int64_t half = whole / 2;
    sizes[axis] = half;
    read(sizes, target);
    sizes[axis] = whole - half;
    read(sizes, target + (half * strides_[axis] * itemsize(type_)));
  }

 private:
  static constexpr std::int64_t buffer_bytes = 8 << 20;

  ByteStream& stream_;
  dtype type_;
  shape strides_;
  Tensor buffer_;
};

template <class Word, class Swap>
void swap_each(const Tensor& fresh, const Swap& swap) {
  for (Word& word : std::span(static_cast<Word*>(fresh.data()), fresh.bytes() / sizeof(Word)))
    word = swap(word);
}

/// The two parts of a complex number are swapped separately.
void swap_bytes(const Tensor& fresh) {
  switch (itemsize(fresh.type()) / (is_complex(fresh.type()) ? 2 : 1)) {
    case 2: return swap_each<std::uint16_t>(fresh, [](auto x) { return __builtin_bswap16(x); });
    case 4: return swap_each<std::uint32_t>(fresh, [](auto x) { return __builtin_bswap32(x); });
    case 8: return swap_each<std::uint64_t>(fresh, [](auto x) { return __builtin_bswap64(x); });
    default: return;
  }
}

}  // namespace

ByteStream::ByteStream(const InputFile& file)
    : ByteStream(file.subject(), file.size(),
                 [&file, offset = std::uint64_t{0}](void* target, std::size_t bytes) mutable {
                   file.read_at(std::exchange(offset, offset + bytes), target, bytes);
                 }) {}

void ByteStream::require(std::uint64_t bytes, std::string_view part) const {
  if (bytes <= remaining_) return;
  subject_.fail("it is truncated or corrupt: {} needs {} bytes, but only {} are left", part, bytes,
                remaining_);
}

void ByteStream::read(void* target, std::size_t bytes) {
  require(bytes, "its next field");
  source_(target, bytes);
  remaining_ -= bytes;
}

std::string ByteStream::read_header(int width, std::uint64_t longest) {
  std::uint64_t length = 0;
  read(&length, width);
  require(length, "its header");
  if (length > longest)
    subject_.fail<limit_error>("its header of {} bytes is over the limit of {}", length, longest);
  std::string text(length, '\0');
  read(text.data(), length);
  return text;
}

std::uint64_t stored_bytes(const StoredLayout& layout, const Subject& subject) {
  try {
    const ir::Shape sizes = checked_shape(layout.sizes, {"no array can have its shape", {}});
    return ir::element_count(sizes).constant() * itemsize(layout.type);
  } catch (const error& refusal) {
    subject.fail("{}", refusal.what());
  }
}

Tensor read_elements(ByteStream& stream, const StoredLayout& layout) {
  Tensor result = Tensor::allocate(layout.type, layout.sizes);
  if (layout.is_column_major && result.count() > 0) {
    Transposer(stream, result).read(layout.sizes, static_cast<std::byte*>(result.data()));
  } else {
    stream.read(result.data(), result.bytes());
  }
  if (layout.is_big_endian) swap_bytes(result);
  normalize_bools(result);
  return result;
}

std::string_view stored_form(const Tensor& values) {
  return {static_cast<const char*>(values.data()), static_cast<std::size_t>(values.bytes())};
}

}  // namespace jit::frontend
