// gdb reads a list of object files in the process's memory, as "JIT Interface" in its manual says.
// perf reads lines of addresses and names from /tmp/perf-PID.map.
#include "compiler/codegen/cpu/debuggers.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <span>
#include <vector>

#include <fmt/format.h>
#include <llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h>

#include "runtime/descriptor.h"

// LLVM defines these two. Its own plugin for them never takes an object off the list.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): gdb's names
extern "C" jit_descriptor __jit_debug_descriptor;
extern "C" void __jit_debug_register_code();
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace jit::codegen::cpu {
namespace {

constinit std::mutex mutex;

/// A copy of an object file that says where it was loaded.
class Listing {
 public:
  Listing(std::string_view object, const SectionAddresses& addresses, std::string_view entry_name,
          std::shared_ptr<void> code)
      : bytes_(object), code_(std::move(code)) {
    rename_entry(entry_name);
    for (Elf64_Shdr& section : sections()) {
      const auto found = addresses.find(text(sections()[header().e_shstrndx], section.sh_name));
      if (found != addresses.end()) section.sh_addr = found->second;
    }

    const std::scoped_lock lock(mutex);
    entry_ = {__jit_debug_descriptor.first_entry, nullptr, bytes_.data(), bytes_.size()};
    if (entry_.next_entry != nullptr) entry_.next_entry->prev_entry = &entry_;
    __jit_debug_descriptor.first_entry = &entry_;
    tell_gdb(JIT_REGISTER_FN);
  }

  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;

  ~Listing() {
    const std::scoped_lock lock(mutex);
    if (entry_.next_entry != nullptr) entry_.next_entry->prev_entry = entry_.prev_entry;
    (entry_.prev_entry != nullptr ? entry_.prev_entry->next_entry
                                  : __jit_debug_descriptor.first_entry) = entry_.next_entry;
    tell_gdb(JIT_UNREGISTER_FN);
  }

  std::string lines_for_perf() {
    std::string lines;
    for (const Elf64_Sym& symbol : symbols()) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      lines += fmt::format("{:x} {:x} {}\n", sections()[symbol.st_shndx].sh_addr + symbol.st_value,
                           symbol.st_size, text(names(), symbol.st_name));
    }
    return lines;
  }

 private:
  template <class T>
  T* at(std::uint64_t offset) {
    return reinterpret_cast<T*>(&bytes_[offset]);
  }
  const Elf64_Ehdr& header() { return *at<Elf64_Ehdr>(0); }
  std::span<Elf64_Shdr> sections() { return {at<Elf64_Shdr>(header().e_shoff), header().e_shnum}; }
  const Elf64_Shdr& symbol_table() {
    return *std::ranges::find(sections(), SHT_SYMTAB, &Elf64_Shdr::sh_type);
  }
  std::span<Elf64_Sym> symbols() {
    return {at<Elf64_Sym>(symbol_table().sh_offset), symbol_table().sh_size / sizeof(Elf64_Sym)};
  }
  Elf64_Shdr& names() { return sections()[symbol_table().sh_link]; }
  std::string_view text(const Elf64_Shdr& table, std::uint64_t offset) {
    return at<char>(table.sh_offset + offset);
  }

  /// The table of names moves to the end, where it can grow.
  void rename_entry(std::string_view name) {
    const std::string table = bytes_.substr(names().sh_offset, names().sh_size);
    for (Elf64_Sym& symbol : symbols()) {
      if (symbol.st_info == ELF64_ST_INFO(STB_GLOBAL, STT_FUNC) && symbol.st_shndx != SHN_UNDEF)
        symbol.st_name = table.size();
    }
    names().sh_offset = bytes_.size();
    names().sh_size += name.size() + 1;
    bytes_.append(table).append(name).push_back('\0');
  }

  void tell_gdb(jit_actions_t action) {
    __jit_debug_descriptor.relevant_entry = &entry_;
    __jit_debug_descriptor.action_flag = action;
    __jit_debug_register_code();
  }

  std::string bytes_;
  std::shared_ptr<void> code_;
  jit_code_entry entry_{};
};

/// `perf record` sets the second variable for a program that it starts.
bool is_map_wanted() {
  if (const char* setting = secure_getenv("JIT_PERF_MAP"))
    return *setting != '\0' && std::string_view(setting) != "0";
  return secure_getenv("PERF_BUILDID_DIR") != nullptr;
}

void add_to_map(const std::string& lines, std::shared_ptr<void> code) {
  // A line holds for the whole run, so its addresses must never go to other code.
  static auto& kept = *new std::vector<std::shared_ptr<void>>;
  static constinit pid_t writer = 0;
  const std::scoped_lock lock(mutex);
  kept.push_back(std::move(code));

  // Anybody may have put a file or a link under that name, as may an earlier process of this id.
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const runtime::Descriptor file(
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
           S_IRUSR | S_IWUSR));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || status.st_uid != geteuid() ||
      status.st_nlink != 1)
    return;
  if (std::exchange(writer, getpid()) != getpid() && ftruncate(file.get(), 0) != 0) return;
  std::ignore = write(file.get(), lines.data(), lines.size());
}

}  // namespace

std::shared_ptr<void> show_to_debuggers(std::string_view object, const SectionAddresses& addresses,
                                        std::string_view entry_name, std::shared_ptr<void> code) {
  auto listing = std::make_shared<Listing>(object, addresses, entry_name, std::move(code));
  if (is_map_wanted()) add_to_map(listing->lines_for_perf(), listing);
  return listing;
}

}  // namespace jit::codegen::cpu
