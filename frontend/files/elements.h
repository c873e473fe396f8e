// What the three formats share: dense elements, after a header that describes them.
#pragma once

#include <bit>
#include <functional>
#include <map>
#include <string>

#include "frontend/array_access.h"
#include "frontend/files/disk.h"

namespace jit::frontend {

static_assert(std::endian::native == std::endian::little, "files are written as memory is");

using NamedTensors = std::map<std::string, Tensor>;

/// A known number of bytes, read once and in order.
class ByteStream {
 public:
  /// Fills `target` with the next `bytes` bytes, or throws.
  using Source = std::function<void(void* target, std::size_t bytes)>;

  ByteStream(Subject subject, std::uint64_t size, Source source)
      : subject_(std::move(subject)), remaining_(size), source_(std::move(source)) {}
  explicit ByteStream(const InputFile& file);

  [[nodiscard]] const Subject& subject() const { return subject_; }
  [[nodiscard]] std::uint64_t remaining() const { return remaining_; }

  /// Throws unless `bytes` are left for this `part` of the file.
  void require(std::uint64_t bytes, std::string_view part) const;
  void read(void* target, std::size_t bytes);
  /// A little-endian length of `width` bytes, and then that much text.
  std::string read_header(int width, std::uint64_t longest);

 private:
  Subject subject_;
  std::uint64_t remaining_;
  Source source_;
};

/// What a header says of its elements.
struct StoredLayout {
  dtype type = float64;
  shape sizes;
  bool is_column_major = false;
  bool is_big_endian = false;
};

/// The bytes that the elements take. Throws if no array can have the shape.
std::uint64_t stored_bytes(const StoredLayout& layout, const Subject& subject);

/// Reads straight into the result, with at most a small buffer beside it. The caller has checked
/// that the stream holds `stored_bytes`.
Tensor read_elements(ByteStream& stream, const StoredLayout& layout);

/// The elements as a file holds them.
std::string_view stored_form(const Tensor& values);

}  // namespace jit::frontend
