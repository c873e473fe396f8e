// What reading and writing a .npz need of libzip.
#pragma once

#include <zip.h>

#include <memory>
#include <string_view>

namespace jit::frontend {

inline constexpr std::string_view npz_member_suffix = ".npy";

/// The deleter of a handle that the C function `Release` frees.
template <auto Release>
struct ReleasedBy {
  void operator()(auto* handle) const { Release(handle); }
};

using ZipArchive = std::unique_ptr<zip_t, ReleasedBy<zip_discard>>;
using ZipMember = std::unique_ptr<zip_file_t, ReleasedBy<zip_fclose>>;

class ZipError {
 public:
  explicit ZipError(int code = ZIP_ER_OK) { zip_error_init_with_code(&error_, code); }
  ZipError(const ZipError&) = delete;
  ZipError& operator=(const ZipError&) = delete;
  ~ZipError() { zip_error_fini(&error_); }

  zip_error_t* get() { return &error_; }
  const char* text() { return zip_error_strerror(&error_); }

 private:
  zip_error_t error_{};
};

}  // namespace jit::frontend
