// Regular files, read at any offset and replaced atomically.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>

#include "frontend/files/subject.h"
#include "runtime/descriptor.h"

namespace jit::frontend {

using runtime::Descriptor;

class InputFile {
 public:
  InputFile(const std::filesystem::path& path, const runtime::Site& site);

  [[nodiscard]] const Subject& subject() const { return subject_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// A second descriptor for the same open file.
  [[nodiscard]] Descriptor duplicate() const;

  void read_at(std::uint64_t offset, void* target, std::size_t bytes) const;

 private:
  Subject subject_;
  Descriptor descriptor_;
  std::uint64_t size_ = 0;
};

/// A temporary file beside `path`. `commit` puts it in `path`'s place, and without that it
/// vanishes.
class Replacement {
 public:
  Replacement(const std::filesystem::path& path, Subject subject);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  /// The bytes up to the last that was written.
  [[nodiscard]] std::uint64_t size() const { return size_; }

  void write_at(std::uint64_t offset, std::string_view bytes);
  void append(std::string_view bytes) { write_at(size_, bytes); }
  void commit();

 private:
  Subject subject_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::optional<struct stat> old_;
  Descriptor descriptor_;
  std::uint64_t size_ = 0;
};

}  // namespace jit::frontend
