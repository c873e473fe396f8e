#include "idx_file.h"

#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <vector>

jit::array read_idx(const std::filesystem::path& path) {
  const auto fail = [&](std::string_view cause) {
    throw jit::io_error(fmt::format("cannot read {}: {}", path.string(), cause));
  };
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) fail(std::strerror(errno));

  std::vector<std::uint8_t> bytes;
  std::array<std::uint8_t, 1 << 16> chunk{};
  for (int count = 0; (count = gzread(file.get(), chunk.data(), chunk.size())) > 0;) {
    bytes.insert(bytes.end(), chunk.begin(), chunk.begin() + count);
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status != Z_OK) fail("it is damaged or cut short");

  // Two zero bytes, the type, the rank, and a big-endian 32-bit size for each axis.
  constexpr std::uint8_t unsigned_bytes = 8;
  if (bytes.size() < 4 || bytes[0] != 0 || bytes[1] != 0 || bytes[2] != unsigned_bytes) {
    fail("it is not an IDX file of unsigned bytes");
  }
  const std::size_t header = 4 + (4 * bytes[3]);
  if (bytes.size() < header) fail("its header is cut short");
  jit::shape sizes;
  double count = 1;
  for (std::size_t at = 4; at < header; at += 4) {
    sizes.push_back((std::int64_t{bytes[at]} << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) |
                    bytes[at + 3]);
    count *= static_cast<double>(sizes.back());
  }
  if (count != static_cast<double>(bytes.size() - header)) {
    fail(
        fmt::format("its header says shape {}, but {} bytes follow", sizes, bytes.size() - header));
  }
  return jit::asarray(std::span(bytes).subspan(header)).reshape(sizes);
}

Dataset read_fashion_mnist(const std::string& part) {
  const char* setting = std::getenv("FASHION_MNIST_DIR");
  const std::filesystem::path folder =
      setting != nullptr ? setting : "/usr/share/datasets/fashion-mnist";
  return {read_idx(folder / (part + "-images-idx3-ubyte.gz")),
          read_idx(folder / (part + "-labels-idx1-ubyte.gz"))};
}
