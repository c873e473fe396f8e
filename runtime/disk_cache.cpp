// An entry is a checksum, its key and its contents. It is written under another name and renamed,
// and its time of modification is that of its last use.
//
// The length of the file `usage` is the number of blocks that the entries take. Writers append to
// it, which needs no lock, and only the one that finds it too long looks through the folder.
#include "runtime/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <random>
#include <vector>

#include <fmt/format.h>
#include <jit/error.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace jit::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t block_bytes = 4096;
constexpr std::int64_t default_size = std::int64_t{256} << 20;
constexpr std::string_view entry_suffix = ".code";
/// Opening a pipe without `O_NONBLOCK` would wait for its other end.
constexpr int careful = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

std::int64_t blocks_of(std::int64_t bytes) { return (bytes + block_bytes - 1) / block_bytes; }

std::int64_t size_limit() {
  const char* setting = secure_getenv("JIT_CACHE_SIZE");
  if (setting == nullptr || *setting == '\0') return default_size;
  const std::string_view text = setting;
  std::int64_t number = -1;
  const std::string_view unit(std::from_chars(text.begin(), text.end(), number).ptr, text.end());
  constexpr std::array<std::string_view, 4> units = {"", "K", "M", "G"};
  const auto power = std::ranges::find(units, unit) - units.begin();
  if (power == std::ssize(units) || number < 0 || number > (INT64_MAX >> (10 * power))) {
    throw error(fmt::format(
        "JIT_CACHE_SIZE is \"{}\"; set it to a whole number of bytes, or of K, M or G, as in 500M",
        text));
  }
  return number << (10 * power);
}

/// Empty if there is to be no cache, as in a program that is setuid.
fs::path chosen_folder() {
  if (const char* named = secure_getenv("JIT_CACHE_DIR")) return named;
  // XDG's specification says to ignore a relative path.
  if (const char* caches = secure_getenv("XDG_CACHE_HOME"); caches != nullptr && *caches == '/')
    return fs::path(caches) / "arrayjit";
  const char* home = secure_getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache/arrayjit" : fs::path();
}

Descriptor open_or_make(const fs::path& folder) {
  constexpr int flags = O_RDONLY | O_DIRECTORY | careful;
  if (Descriptor existing(::open(folder.c_str(), flags)); existing) return existing;
  fs::path so_far;
  for (const fs::path& part : folder) mkdir((so_far /= part).c_str(), S_IRWXU);
  return Descriptor(::open(folder.c_str(), flags));
}

/// The status of a file of the given type, if nobody but this user can have written to it.
std::optional<struct stat> private_status(const Descriptor& file, mode_t type) {
  struct stat status{};
  const bool is_private = file && fstat(file.get(), &status) == 0 &&
                          (status.st_mode & S_IFMT) == type && status.st_uid == geteuid() &&
                          (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return is_private ? std::optional(status) : std::nullopt;
}

std::string name_of(const Digest& key) {
  return fmt::format("{:016x}{:016x}{}", key[0], key[1], entry_suffix);
}

std::string_view bytes_of(const Digest& digest) {
  return {reinterpret_cast<const char*>(digest.data()), sizeof digest};
}

/// What comes before the contents in an entry.
std::string header_of(const Digest& key, std::string_view contents) {
  return std::string(bytes_of(digest_of(contents.data(), contents.size()))).append(bytes_of(key));
}

bool write_whole(const Descriptor& file, std::string_view bytes) {
  return TEMP_FAILURE_RETRY(::write(file.get(), bytes.data(), bytes.size())) == std::ssize(bytes);
}

/// A write past this limit would end the process with a signal.
bool is_within_file_limit(std::int64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && std::cmp_less(bytes, limit.rlim_cur);
}

}  // namespace

Digest digest_of(const void* data, std::size_t bytes) {
  const XXH128_hash_t hash = XXH3_128bits(data, bytes);
  return {hash.high64, hash.low64};
}

std::optional<DiskCache> DiskCache::open() {
  const fs::path chosen = chosen_folder();
  if (chosen.empty()) return std::nullopt;
  const std::int64_t most_blocks = size_limit() / block_bytes;
  // The chosen folder may be anybody's, and hold anything.
  const fs::path own = chosen / fmt::format("user-{}", geteuid());
  Descriptor folder = open_or_make(own);
  if (private_status(folder, S_IFDIR)) return DiskCache(std::move(folder), most_blocks);

  static constinit std::atomic<bool> has_warned = false;
  if (folder && !has_warned.exchange(true)) {
    const std::string warning = fmt::format(
        "arrayjit: the disk cache is off, because another user can write to {}; remove that "
        "folder, or set JIT_CACHE_DIR to another\n",
        own.string());
    std::fputs(warning.c_str(), stderr);
  }
  return std::nullopt;
}

std::optional<std::string> DiskCache::read(const Digest& key) const {
  constexpr std::int64_t header_bytes = 2 * sizeof(Digest);
  const Descriptor file(openat(folder_.get(), name_of(key).c_str(), O_RDONLY | careful));
  const std::optional<struct stat> status = private_status(file, S_IFREG);
  if (!status || status->st_size < header_bytes || blocks_of(status->st_size) > most_blocks_)
    return std::nullopt;
  std::string entry(status->st_size, '\0');
  if (TEMP_FAILURE_RETRY(::read(file.get(), entry.data(), entry.size())) != status->st_size ||
      !entry.starts_with(header_of(key, std::string_view(entry).substr(header_bytes))))
    return std::nullopt;
  futimens(file.get(), nullptr);
  return entry.erase(0, header_bytes);
}

void DiskCache::write(const Digest& key, std::string_view contents) const {
  const std::string entry = header_of(key, contents).append(contents);
  if (!is_within_file_limit(std::ssize(entry)) || !make_room(blocks_of(std::ssize(entry)))) return;
  // If the process dies here, what it leaves is evicted like any entry.
  const std::string draft = fmt::format("{:08x}-{}", std::random_device()(), name_of(key));
  const Descriptor file(openat(folder_.get(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | careful,
                               S_IRUSR | S_IWUSR));
  if (!file) return;
  // There is no fsync: the checksum finds what a power cut leaves.
  if (!write_whole(file, entry) ||
      renameat(folder_.get(), draft.c_str(), folder_.get(), name_of(key).c_str()) != 0)
    unlinkat(folder_.get(), draft.c_str(), 0);
}

/// Counts so many more blocks as used, if they can be made to fit.
bool DiskCache::make_room(std::int64_t blocks) const {
  if (blocks > most_blocks_) return false;
  const Descriptor usage(
      openat(folder_.get(), "usage", O_WRONLY | O_CREAT | O_APPEND | careful, S_IRUSR | S_IWUSR));
  const auto used = [&] { return lseek(usage.get(), 0, SEEK_END); };
  const std::int64_t before = used();
  if (before < 0) return false;
  // A count of zero may be one that was lost.
  if (before == 0 || before + blocks > most_blocks_) {
    const std::int64_t kept = evict(most_blocks_ - std::max(blocks, most_blocks_ / 4));
    const std::int64_t now = kept + std::max<std::int64_t>(used() - before, 0);
    if (!is_within_file_limit(now) || ftruncate(usage.get(), now) != 0) return false;
  }
  return is_within_file_limit(used() + blocks) && write_whole(usage, std::string(blocks, '\0'));
}

/// Removes the entries that were used longest ago until few enough blocks are left, and returns how
/// many those are.
std::int64_t DiskCache::evict(std::int64_t wanted_blocks) const {
  struct Entry {
    std::pair<std::int64_t, std::int64_t> last_use;
    std::int64_t blocks;
    std::string name;
  };
  std::vector<Entry> entries;
  std::int64_t total = 0;
  const auto close_listing = [](DIR* done) { closedir(done); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(
      fdopendir(openat(folder_.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)));
  while (const dirent* found = listing ? readdir(listing.get()) : nullptr) {
    struct stat status{};
    if (!std::string_view(found->d_name).ends_with(entry_suffix) ||
        fstatat(folder_.get(), found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
      continue;
    entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       blocks_of(status.st_size),
                       found->d_name});
    total += entries.back().blocks;
  }
  std::ranges::sort(entries, {}, &Entry::last_use);
  for (const Entry& entry : entries) {
    if (total <= wanted_blocks) break;
    unlinkat(folder_.get(), entry.name.c_str(), 0);
    total -= entry.blocks;
  }
  return total;
}

}  // namespace jit::runtime
