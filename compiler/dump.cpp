#include "compiler/dump.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace jit::compiler {

bool is_dump_asked() {
  const char* folder = std::getenv("JIT_DUMP");
  return folder != nullptr && *folder != '\0';
}

void dump_if_asked(const Lowered& lowered, std::string_view name) {
  if (!is_dump_asked()) return;
  const char* folder = std::getenv("JIT_DUMP");

  static constinit std::atomic<int> dumps = 0;
  std::string stem = fmt::format("{}-{:04}-{}", getpid(), dumps++, name);
  std::ranges::replace_if(
      stem, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  const auto fail = [&](const std::error_code& cause) {
    throw io_error(
        fmt::format("JIT_DUMP: cannot write to {}: {}; name a writable folder or unset it", folder,
                    cause.message()));
  };

  std::error_code cause;
  std::filesystem::create_directories(folder, cause);
  if (cause) fail(cause);
  constexpr std::array suffixes = {
      "1-graph.txt", "2-optimized.txt", "3-fused.txt", "4.mlir", "5.ll", "6.s"};
  for (std::size_t stage = 0; stage < suffixes.size(); ++stage) {
    std::ofstream file(std::filesystem::path(folder) / fmt::format("{}.{}", stem, suffixes[stage]));
    if (!file || !(file << lowered.text(static_cast<Stage>(stage))).flush())
      fail({errno, std::generic_category()});
  }
}

}  // namespace jit::compiler
