#include "frontend/files/npz.h"

#include <algorithm>
#include <array>
#include <deque>
#include <exception>

#include "frontend/files/names.h"
#include "frontend/files/npy.h"
#include "frontend/files/zip_archive.h"

namespace jit::frontend {
namespace {

/// Has libzip write into a `Replacement`. By itself it would rename a file that it has not synced.
class ZipOutput {
 public:
  explicit ZipOutput(Replacement& file) : file_(file) {}

  /// A `zip_source_callback`, whose state is a `ZipOutput`.
  static zip_int64_t callback(void* state, void* data, zip_uint64_t bytes,
                              zip_source_cmd_t command) {
    auto& output = *static_cast<ZipOutput*>(state);
    try {
      return output.obey(command, data, bytes);
    } catch (...) {
      output.failure_ = std::current_exception();
      zip_error_set(output.error_.get(), ZIP_ER_WRITE, 0);
      return -1;
    }
  }

  /// Throws what could not be thrown through libzip's C.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  zip_int64_t obey(zip_source_cmd_t command, void* data, zip_uint64_t bytes) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_ERROR: return zip_error_to_data(error_.get(), data, bytes);
      case ZIP_SOURCE_TELL_WRITE: return position_;
      case ZIP_SOURCE_WRITE:
        file_.write_at(position_, {static_cast<const char*>(data), bytes});
        position_ += bytes;
        return bytes;
      case ZIP_SOURCE_SEEK_WRITE:
        position_ =
            zip_source_seek_compute_offset(position_, file_.size(), data, bytes, error_.get());
        return position_ < 0 ? -1 : 0;
      default: return 0;  // there is nothing to read, and the `Replacement` commits or rolls back
    }
  }

  Replacement& file_;
  zip_int64_t position_ = 0;
  ZipError error_;
  std::exception_ptr failure_;
};

void require_member_name(std::string_view name, const Subject& subject) {
  constexpr std::size_t longest = 0xFFFF - npz_member_suffix.size();
  require_utf8(name, subject);
  if (name.size() > longest)
    subject.fail("a name in a .npz file has at most {} bytes; shorten it", longest);
  // libzip knows no encoding that has these.
  const auto is_control = [](unsigned char c) {
    return c < ' ' && c != '\t' && c != '\n' && c != '\r';
  };
  if (std::ranges::any_of(name, is_control)) {
    subject.fail(
        "a name in a .npz file cannot hold a control character; rename it, or use safetensors");
  }
}

zip_buffer_fragment_t fragment_of(std::string_view bytes) {
  return {reinterpret_cast<zip_uint8_t*>(const_cast<char*>(bytes.data())), bytes.size()};
}

/// Whether libzip took the member. It reads `header` and `values` when the archive is closed.
bool add_member(zip_t* archive, const std::string& name, std::string_view header,
                const Tensor& values, compression method) {
  constexpr zip_uint32_t zlib_default_level = 6;  // libzip's own default is the slowest
  constexpr zip_uint16_t first_dos_date = 0x21;   // so that equal arrays give equal files

  const std::array fragments = {fragment_of(header), fragment_of(stored_form(values))};
  zip_source_t* source = zip_source_buffer_fragment(archive, fragments.data(), fragments.size(), 0);
  if (source == nullptr) return false;
  const zip_int64_t index = zip_file_add(archive, (name + std::string(npz_member_suffix)).c_str(),
                                         source, ZIP_FL_ENC_UTF_8);
  if (index < 0) {
    zip_source_free(source);
    return false;
  }
  const zip_int32_t zip_method = method == compression::deflated ? ZIP_CM_DEFLATE : ZIP_CM_STORE;
  return zip_set_file_compression(archive, index, zip_method, zlib_default_level) == 0 &&
         zip_file_set_dostime(archive, index, 0, first_dos_date, 0) == 0;
}

ZipArchive create_archive(ZipOutput& output, const Subject& subject) {
  ZipError error;
  zip_source_t* source = zip_source_function_create(ZipOutput::callback, &output, error.get());
  ZipArchive archive(source != nullptr
                         ? zip_open_from_source(source, ZIP_CREATE | ZIP_TRUNCATE, error.get())
                         : nullptr);
  if (!archive) {
    zip_source_free(source);
    subject.fail("cannot write it: {}", error.text());
  }
  return archive;
}

void write_members(Replacement& file, const NamedTensors& named, compression method,
                   const Subject& subject) {
  ZipOutput output(file);
  std::deque<std::string> headers;
  ZipArchive archive = create_archive(output, subject);
  for (const auto& [name, values] : named) {
    if (!add_member(archive.get(), name, headers.emplace_back(npy_header(values)), values, method))
      subject.member(name).fail("cannot write it: {}", zip_strerror(archive.get()));
  }
  if (zip_close(archive.get()) != 0) {
    output.rethrow();
    subject.fail("cannot write it: {}", zip_strerror(archive.get()));
  }
  std::ignore = archive.release();  // closing has freed it
  output.rethrow();
}

}  // namespace

void write_npz(const std::filesystem::path& path, const NamedTensors& named, compression method,
               const Subject& subject) {
  for (const auto& [name, values] : named) require_member_name(name, subject.member(name));
  Replacement file(path, subject);
  if (named.empty()) {
    // libzip writes nothing for no members. This is the record that ends an empty directory.
    file.append(empty_zip_magic);
    file.append(std::string(18, '\0'));
  } else {
    write_members(file, named, method, subject);
  }
  file.commit();
}

}  // namespace jit::frontend
