// Files built byte by byte, with nothing of the library's writers in between.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>

#include "tests/support/arrays.h"

namespace tests {

namespace fs = std::filesystem;
using Bytes = std::string;
using Named = std::map<std::string, array>;

/// A fresh folder that lasts as long as this does.
class Folder {
 public:
  Folder() {
    std::string pattern = fs::temp_directory_path() / "arrayjit-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
    path_ = pattern;
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path operator/(const fs::path& name) const { return path_ / name; }
  [[nodiscard]] auto file_count() const { return std::distance(fs::directory_iterator(path_), {}); }

  /// The path of a file that now has these bytes.
  [[nodiscard]] fs::path with(const Bytes& content, const fs::path& name = "fixture") const {
    std::ofstream(path_ / name, std::ios::binary) << content;
    return path_ / name;
  }

 private:
  fs::path path_;
};

inline Bytes content_of(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

/// The numbers as memory holds them.
template <class T>
Bytes raw(const std::vector<T>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)};
}
inline Bytes u16(std::uint16_t number) { return raw<std::uint16_t>({number}); }
inline Bytes u32(std::uint32_t number) { return raw<std::uint32_t>({number}); }
inline Bytes u64(std::uint64_t number) { return raw<std::uint64_t>({number}); }

inline Bytes npy(const std::string& header, const Bytes& data, char version = 1) {
  const Bytes length = version == 1 ? u16(header.size()) : u32(header.size());
  return Bytes("\x93NUMPY") + version + '\0' + length + header + data;
}

inline std::string dict(const std::string& descr, const std::string& sizes, bool fortran = false) {
  return fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", descr,
                     fortran ? "True" : "False", sizes);
}

/// The int16 vector [1, 2, 3].
inline Bytes short_npy() { return npy(dict("<i2", "(3,)"), raw<std::int16_t>({1, 2, 3})); }
inline Verdict is_short_vector(const array& x) { return holds(x, int16, {3}, {1, 2, 3}); }

inline Bytes safetensors(const std::string& header, const Bytes& data = "") {
  return u64(header.size()) + header + data;
}

inline std::string entry(const std::string& name, const std::string& type, const std::string& sizes,
                         const std::string& offsets) {
  return fmt::format(R"("{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{}]}})", name, type, sizes,
                     offsets);
}

inline std::uint32_t crc32_of(const Bytes& bytes) {
  std::uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xEDB88320);
  }
  return ~crc;
}

struct Member {
  std::string name;
  Bytes content;
  bool is_deflated = false;  ///< as one block that is not compressed
  std::optional<std::uint64_t> claimed_size = {};
  std::optional<std::uint64_t> claimed_packed_size = {};
};

/// Where a zip file keeps its sizes in 64 bits. NumPy always does so in the local headers.
enum class Zip64 : std::uint8_t { nowhere, local, everywhere };

inline Bytes zip(const std::vector<Member>& members, Zip64 wide = Zip64::local) {
  Bytes file;
  Bytes directory;
  for (const Member& member : members) {
    const Bytes& content = member.content;
    const Bytes packed =
        member.is_deflated ? '\1' + u16(content.size()) + u16(~content.size()) + content : content;
    const std::uint64_t size = member.claimed_size.value_or(content.size());
    const std::uint64_t packed_size = member.claimed_packed_size.value_or(packed.size());
    const auto header = [&](bool is_wide, const Bytes& more_fields) {
      const Bytes extra = is_wide ? u16(1) + u16(16) + u64(size) + u64(packed_size) : "";
      std::string header = u16(45) + u16(0) + u16(member.is_deflated ? 8 : 0) + u16(0) + u16(0x21) +
                           u32(crc32_of(content)) +
                           (is_wide ? u64(~0ULL) : u32(packed_size) + u32(size)) +
                           u16(member.name.size()) + u16(extra.size());
      return header.append(more_fields).append(member.name).append(extra);
    };
    directory +=
        "PK\1\2" + u16(45) + header(wide == Zip64::everywhere, Bytes(10, '\0') + u32(file.size()));
    file += "PK\3\4" + header(wide != Zip64::nowhere, "") + packed;
  }
  const std::size_t count = members.size();
  if (wide != Zip64::everywhere) {
    return file + directory + "PK\5\6" + u32(0) + u16(count) + u16(count) + u32(directory.size()) +
           u32(file.size()) + u16(0);
  }
  return file + directory + "PK\6\6" + u64(44) + u16(45) + u16(45) + u64(0) + u64(count) +
         u64(count) + u64(directory.size()) + u64(file.size()) + "PK\6\7" + u32(0) +
         u64(file.size() + directory.size()) + u32(1) + "PK\5\6" + u32(0) + Bytes(12, '\xFF') +
         u16(0);
}

}  // namespace tests
