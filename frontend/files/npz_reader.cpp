#include "frontend/files/npz.h"

#include <algorithm>
#include <vector>

#include "frontend/files/names.h"
#include "frontend/files/npy.h"
#include "frontend/files/zip_archive.h"

namespace jit::frontend {
namespace {

/// The bytes of one member, decompressed.
class MemberReader {
 public:
  MemberReader(zip_t* archive, const zip_stat_t& entry, Subject subject)
      : member_(zip_fopen_index(archive, entry.index, 0)),
        size_(entry.size),
        stream_(std::move(subject), size_, [this](void* target, std::size_t bytes) {
          if (read_up_to(target, bytes) < bytes) fail_on_size("fewer");
        }) {
    if (!member_) stream_.subject().fail("it cannot be opened: {}", zip_strerror(archive));
  }
  MemberReader(const MemberReader&) = delete;
  MemberReader& operator=(const MemberReader&) = delete;

  ByteStream& stream() { return stream_; }

  /// Skips to the end. libzip checks the CRC only when it is asked to read past that.
  void finish() {
    std::vector<char> unused(std::clamp<std::uint64_t>(stream_.remaining(), 1, 1 << 16));
    while (stream_.remaining() > 0)
      stream_.read(unused.data(), std::min<std::uint64_t>(unused.size(), stream_.remaining()));
    if (read_up_to(unused.data(), 1) > 0) fail_on_size("more");
  }

 private:
  [[noreturn]] void fail_on_size(std::string_view comparison) const {
    stream_.subject().fail("it is corrupt: it holds {} than the {} bytes that it claims",
                           comparison, size_);
  }

  std::size_t read_up_to(void* target, std::size_t bytes) {
    constexpr std::size_t piece = 256 << 10;  // still in cache when its CRC is computed
    std::size_t done = 0;
    while (done < bytes) {
      const zip_int64_t count = zip_fread(member_.get(), static_cast<char*>(target) + done,
                                          std::min(piece, bytes - done));
      if (count == 0) break;
      if (count < 0) {
        // This is how libzip reports a member that ends early with the right CRC.
        if (zip_error_code_zip(zip_file_get_error(member_.get())) == ZIP_ER_INCONS) break;
        stream_.subject().fail("it is corrupt: {}", zip_file_strerror(member_.get()));
      }
      done += count;
    }
    return done;
  }

  ZipMember member_;
  std::uint64_t size_;
  ByteStream stream_;
};

ZipArchive open_archive(const InputFile& file) {
  Descriptor descriptor = file.duplicate();
  int code = ZIP_ER_OK;
  ZipArchive archive(zip_fdopen(descriptor.get(), 0, &code));
  if (!archive) {
    file.subject().fail("it is truncated or corrupt: its zip directory cannot be read ({})",
                        ZipError(code).text());
  }
  descriptor.release();  // libzip has closed it
  return archive;
}

/// libzip would take a name with a control character for CP437, and turn that into a picture.
std::string_view member_name(zip_t* archive, const zip_stat_t& raw_entry) {
  if (is_utf8(raw_entry.name)) return raw_entry.name;
  const char* converted = zip_get_name(archive, raw_entry.index, ZIP_FL_ENC_GUESS);
  return converted != nullptr ? converted : raw_entry.name;
}

/// The members by their arrays' names. Together they lie within the file.
std::map<std::string, zip_stat_t> list_members(zip_t* archive, const InputFile& file) {
  std::map<std::string, zip_stat_t> members;
  std::uint64_t unclaimed = file.size();
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(archive, index, ZIP_FL_ENC_RAW, &entry) != 0)
      file.subject().fail("its zip directory is corrupt: {}", zip_strerror(archive));
    std::string_view name = member_name(archive, entry);
    if (name.ends_with('/') && entry.size == 0) continue;  // a folder
    if (name.ends_with(npz_member_suffix)) name.remove_suffix(npz_member_suffix.size());

    const Subject subject = file.subject().member(name);
    const bool is_stored = entry.comp_method == ZIP_CM_STORE;
    const std::uint64_t claimed = std::max(entry.comp_size, is_stored ? entry.size : 0);
    if (claimed > unclaimed) {
      subject.fail("it is corrupt: it claims {} bytes, but the file has room for only {}", claimed,
                   unclaimed);
    }
    unclaimed -= claimed;
    if (!members.emplace(name, entry).second) subject.fail("the name appears twice");
  }
  return members;
}

/// Whether a member may be believed that it expands to its size. If not, it is decompressed once
/// just to see, so that a small file cannot get a large allocation by lying.
bool is_size_plausible(const zip_stat_t& entry) {
  constexpr std::uint64_t small = 16 << 20;
  constexpr std::uint64_t ordinary_ratio = 4;
  return entry.size <= small || entry.size / ordinary_ratio <= entry.comp_size;
}

}  // namespace

NamedTensors read_npz(const InputFile& file) {
  const ZipArchive archive = open_archive(file);
  const auto members = list_members(archive.get(), file);
  for (const auto& [name, entry] : members) {
    MemberReader reader(archive.get(), entry, file.subject().member(name));
    read_npy_header(reader.stream());
    if (!is_size_plausible(entry)) reader.finish();
  }

  NamedTensors named;
  for (const auto& [name, entry] : members) {
    MemberReader reader(archive.get(), entry, file.subject().member(name));
    const StoredLayout layout = read_npy_header(reader.stream());
    named.emplace(name, read_elements(reader.stream(), layout));
    reader.finish();
  }
  return named;
}

}  // namespace jit::frontend
