// The store behind the disk cache. `frontend/cached_code_test.cpp` tests what goes into it.
#include "runtime/disk_cache.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <chrono>
#include <fstream>
#include <sstream>

#include "tests/support/arrays.h"
#include "tests/support/cache_folder.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

namespace fs = std::filesystem;
using jit::runtime::DiskCache;

constexpr std::size_t one_block = 4000;

std::string contents_for(std::uint64_t number, std::size_t bytes = one_block) {
  std::string contents(bytes, static_cast<char>(number));
  return contents;
}

void store(std::uint64_t number, std::size_t bytes = one_block) {
  if (const auto cache = DiskCache::open()) cache->write({number, 0}, contents_for(number, bytes));
}

std::optional<std::string> fetch(std::uint64_t number) {
  const auto cache = DiskCache::open();
  return cache ? cache->read({number, 0}) : std::nullopt;
}

std::string bytes_in(const fs::path& file) {
  return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
}

pid_t start_process(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) _exit(work() ? 0 : 1);
  return child;
}

bool succeeds(pid_t process) {
  int status = -1;
  return waitpid(process, &status, 0) == process && status == 0;
}

TEST_CASE("the disk cache is private whatever the umask", "[disk cache]") {
  const CacheFolder folder;
  const mode_t outer = umask(0);
  store(1);
  umask(outer);
  CHECK(fetch(1) == contents_for(1));
  CHECK_FALSE(fetch(2));
  CHECK(fs::status(folder.path).permissions() == fs::perms::owner_all);
  for (const auto& file : fs::recursive_directory_iterator(folder.path))
    CHECK((file.status().permissions() & ~fs::perms::owner_all) == fs::perms::none);
}

TEST_CASE("the disk cache is in the user's cache folder unless it is told otherwise",
          "[disk cache]") {
  const CacheFolder folder;
  const Setting home("HOME", folder.path.c_str());
  const auto is_made = [&](const char* named, const char* caches, const fs::path& expected) {
    const Setting first("JIT_CACHE_DIR", named);
    const Setting second("XDG_CACHE_HOME", caches);
    fs::remove_all(folder.path);
    return DiskCache::open() && fs::is_directory(expected / folder.own.filename());
  };
  const fs::path other = folder.path / "a b/ü";
  CHECK(is_made(nullptr, nullptr, folder.path / ".cache/arrayjit"));
  CHECK(is_made(nullptr, "relative", folder.path / ".cache/arrayjit"));
  CHECK(is_made(nullptr, other.c_str(), other / "arrayjit"));
  CHECK(is_made((other / "").c_str(), folder.path.c_str(), other));
  CHECK_FALSE(is_made("", nullptr, folder.path / ".cache/arrayjit"));
  CHECK_FALSE(fs::exists(folder.path));
}

TEST_CASE("nothing is read that another user could have written", "[disk cache]") {
  const CacheFolder folder;
  store(1);
  const fs::path entry = folder.entries().at(0);
  for (const fs::path& path : {entry, folder.own}) {
    for (const fs::perms writer : {fs::perms::group_write, fs::perms::others_write}) {
      fs::permissions(path, writer, fs::perm_options::add);
      CHECK_FALSE(fetch(1));
      fs::permissions(path, writer, fs::perm_options::remove);
    }
    if (chown(path.c_str(), geteuid() + 1, -1) == 0) {  // only root can give a file away
      CHECK_FALSE(fetch(1));
      REQUIRE(chown(path.c_str(), geteuid(), -1) == 0);
    }
    fs::rename(path, folder.path / "moved");
    fs::create_symlink(folder.path / "moved", path);
    CHECK_FALSE(fetch(1));
    fs::remove(path);
    fs::rename(folder.path / "moved", path);
  }
  fs::permissions(folder.path, fs::perms::all);  // as /tmp is
  CHECK(fetch(1));
}

TEST_CASE("a damaged entry is a miss and is then replaced", "[disk cache]") {
  const CacheFolder folder;
  store(2, 40);
  const std::string of_another_key = bytes_in(folder.entries().at(0));
  fs::remove(folder.entries().at(0));
  store(1, 40);
  const fs::path entry = folder.entries().at(0);
  const std::string whole = bytes_in(entry);

  Texts damaged = {whole + "x", std::string(whole.size(), '\0'), of_another_key};
  for (std::size_t i = 0; i < whole.size(); ++i) {
    damaged.push_back(whole.substr(0, i));
    damaged.emplace_back(whole)[i] ^= 1;
  }
  for (const std::string& bytes : damaged) {
    std::ofstream(entry) << bytes;
    CHECK_FALSE(fetch(1));
  }
  fs::resize_file(entry, std::uintmax_t{1} << 36);
  CHECK_FALSE(fetch(1));
  fs::remove(entry);
  REQUIRE(mkfifo(entry.c_str(), S_IRWXU) == 0);
  CHECK_FALSE(fetch(1));
  store(1, 40);
  CHECK(fetch(1) == contents_for(1, 40));
}

TEST_CASE("the entries that were used longest ago make room", "[disk cache]") {
  const CacheFolder folder;
  const Setting size("JIT_CACHE_SIZE", "32K");
  const auto let_time_pass = [&] {
    for (const fs::path& entry : folder.entries())
      fs::last_write_time(entry, fs::last_write_time(entry) - std::chrono::seconds(10));
  };
  store(0);
  std::ofstream(folder.own / "notes.txt") << "not the cache's";
  for (std::uint64_t number = 1; number < 40; ++number) {
    let_time_pass();
    CHECK(fetch(0));
    store(number);
    CHECK(folder.entries().size() >= std::min<std::size_t>(number + 1, 6));
    CHECK(folder.entries().size() <= 8);
    if (number % 13 == 0) fs::remove(folder.own / "usage");
  }
  CHECK(fetch(38));
  CHECK_FALSE(fetch(30));
  CHECK(fs::exists(folder.own / "notes.txt"));

  store(50, 33 << 10);
  CHECK_FALSE(fetch(50));
  CHECK(fetch(39));
}

TEST_CASE("a write does not look through the folder while there is room", "[disk cache]") {
  const CacheFolder folder;
  const Setting size("JIT_CACHE_SIZE", "32K");
  store(0);
  const fs::path uncounted = folder.own / "left by a crash.code";
  std::ofstream(uncounted) << contents_for(0, 64 << 10);
  for (std::uint64_t number = 1; number < 8; ++number) store(number);
  CHECK(fs::exists(uncounted));
  store(8);
  CHECK_FALSE(fs::exists(uncounted));
}

TEST_CASE("a bad JIT_CACHE_SIZE is reported", "[disk cache]") {
  const CacheFolder folder;
  for (const char* bad : {"lots", "-1", "1.5G", "M", "5MB", "9999999999999G"}) {
    const Setting size("JIT_CACHE_SIZE", bad);
    CHECK(throws<jit::error>([] { store(1); }, {"JIT_CACHE_SIZE", bad, "500M"}));
  }
}

TEST_CASE("a disk that takes nothing only makes misses", "[disk cache]") {
  const CacheFolder folder;
  store(1);
  CHECK(succeeds(start_process([&] {
    const rlimit small{100, 100};
    setrlimit(RLIMIT_FSIZE, &small);
    store(2);
    return fetch(1) && !fetch(2) && folder.entries().size() == 1;
  })));
  const Setting inside_a_file("JIT_CACHE_DIR", folder.entries().at(0).c_str());
  CHECK_FALSE(DiskCache::open());
}

TEST_CASE("processes that share a disk cache see whole entries or none", "[disk cache]") {
  const CacheFolder folder;
  const Setting size("JIT_CACHE_SIZE", "256K");
  const auto bytes_of = [](std::uint64_t number) { return 100 + (number * 1000); };
  std::vector<pid_t> processes;
  for (std::uint64_t stride = 1; stride < 5; ++stride) {
    processes.push_back(start_process([&] {
      int hits = 0;
      for (std::uint64_t i = 0; i < 300; ++i) {
        const std::uint64_t number = i * stride % 29;
        store(number, bytes_of(number));
        const std::optional<std::string> found = fetch(number);
        if (found && found != contents_for(number, bytes_of(number))) return false;
        hits += found ? 1 : 0;
      }
      return hits > 0;
    }));
  }
  for (const pid_t process : processes) CHECK(succeeds(process));
  std::uintmax_t total = 0;
  for (const fs::path& entry : folder.entries()) total += fs::file_size(entry);
  CHECK(total <= (256 << 10) + (processes.size() * bytes_of(28)));
}

}  // namespace
}  // namespace tests
