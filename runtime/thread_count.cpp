#include "runtime/thread_count.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "runtime/diagnostics.h"

namespace jit::runtime {
namespace {

constexpr int most_threads = 1024;

int affinity_count(pid_t process) {
  cpu_set_t cpus;
  if (sched_getaffinity(process, sizeof cpus, &cpus) == 0) return CPU_COUNT(&cpus);
  return static_cast<int>(std::thread::hardware_concurrency());
}

/// The whole CPUs that one cgroup's quota is worth. No quota reads as "max" (v2) or -1 (v1).
int quota_of(const std::filesystem::path& group) {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return most_threads;
  return static_cast<int>(std::min<long>((quota + period - 1) / period, most_threads));
}

/// The tightest quota among the process's cgroups and their ancestors.
int quota_count() {
  int count = most_threads;
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {  // "id:controllers:/path"
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    std::filesystem::path group = "/sys/fs/cgroup/" + line.substr(first, second - first);
    for (const auto& part : std::filesystem::path(line.substr(second + 1))) {
      group /= part.relative_path();
      count = std::min(count, quota_of(group));
    }
  }
  return count;
}

/// The ranks that an MPI launcher starts on one host divide the launcher's own cores among them.
int share_of_host() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"}) {
    int ranks = 0;
    if (const char* text = std::getenv(name))
      std::from_chars(text, text + std::strlen(text), ranks);
    if (ranks < 2) continue;
    return std::max(std::min(affinity_count(getppid()), quota_count()) / ranks, 1);
  }
  return quota_count();
}

int choose_thread_count() {
  const char* setting = std::getenv("JIT_NUM_THREADS");
  if (setting == nullptr || *setting == '\0') {
    return std::clamp(affinity_count(0), 1, share_of_host());
  }
  const std::string_view text = setting;
  int count = 0;
  if (std::from_chars(text.begin(), text.end(), count).ptr != text.end() || count < 1 ||
      count > most_threads) {
    throw error(fmt::format("JIT_NUM_THREADS is \"{}\"; set it to a whole number from 1 to {}",
                            text, most_threads));
  }
  return count;
}

}  // namespace

int thread_count() {
  static const int count = choose_thread_count();
  return count;
}

}  // namespace jit::runtime
