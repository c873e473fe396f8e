// Bytes that outlive the process, one file for each key. No process ever waits for another, and
// whatever goes wrong on the disk looks like a miss.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/descriptor.h"

namespace jit::runtime {

/// A hash that is wide enough to stand for what was hashed.
using Digest = std::array<std::uint64_t, 2>;
Digest digest_of(const void* data, std::size_t bytes);

class DiskCache {
 public:
  /// The cache that the environment names. There is none if that turns it off, or if no folder can
  /// be had that only this user may write to. Throws `error` for a bad `JIT_CACHE_SIZE`.
  static std::optional<DiskCache> open();

  [[nodiscard]] std::optional<std::string> read(const Digest& key) const;
  void write(const Digest& key, std::string_view contents) const;

 private:
  DiskCache(Descriptor folder, std::int64_t most_blocks)
      : folder_(std::move(folder)), most_blocks_(most_blocks) {}

  [[nodiscard]] bool make_room(std::int64_t blocks) const;
  [[nodiscard]] std::int64_t evict(std::int64_t wanted_blocks) const;

  Descriptor folder_;
  std::int64_t most_blocks_;
};

}  // namespace jit::runtime
