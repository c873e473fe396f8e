// Structs are taken apart by structured bindings, so that a new field cannot be left out of the key
// unnoticed.
#include "compiler/cache_key.h"

#include <link.h>

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <limits>
#include <unordered_map>

#include "compiler/ir/structure.h"
#include "compiler/passes/intervals.h"

namespace jit::compiler {
namespace {

std::string_view build_id_among(std::string_view notes, std::size_t alignment) {
  const auto padded = [&](std::size_t bytes) { return (bytes + alignment - 1) & -alignment; };
  for (ElfW(Nhdr) note{}; notes.size() >= sizeof note;) {
    std::memcpy(&note, notes.data(), sizeof note);
    const std::size_t contents = padded(sizeof note + note.n_namesz);
    if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note).starts_with(ELF_NOTE_GNU))
      return notes.substr(contents, note.n_descsz);
    notes.remove_prefix(std::min(padded(contents + note.n_descsz), notes.size()));
  }
  return {};
}

/// The linker's hash of this library, which has LLVM and libdevice inside it.
std::string_view find_build_id() {
  const auto search = [](dl_phdr_info* object, std::size_t, void* result) {
    const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
    const auto has_this_code = [&](const ElfW(Phdr) & segment) {
      const std::uintptr_t offset =
          reinterpret_cast<std::uintptr_t>(&find_build_id) - (object->dlpi_addr + segment.p_vaddr);
      return segment.p_type == PT_LOAD && offset < segment.p_memsz;
    };
    if (std::ranges::none_of(segments, has_this_code)) return 0;
    std::string_view& id = *static_cast<std::string_view*>(result);
    for (const ElfW(Phdr) & segment : segments) {
      if (segment.p_type != PT_NOTE || !id.empty()) continue;
      id = build_id_among(
          {std::bit_cast<const char*>(object->dlpi_addr + segment.p_vaddr), segment.p_memsz},
          std::max<std::size_t>(segment.p_align, 4));
    }
    return 1;
  };
  std::string_view id;
  dl_iterate_phdr(search, &id);
  return id;
}

template <class... Numbers>
void add_all(detail::key& key, Numbers... numbers) {
  (key.add(numbers), ...);
}

/// Passes compute with this thread's arithmetic, which a library built with -ffast-math changes.
void add_float_modes(detail::key& key) {
  const volatile float smallest = std::numeric_limits<float>::denorm_min();
  add_all(key, std::fegetround(), std::bit_cast<std::uint32_t>(smallest + smallest));
}

/// Which of several GPUs it is makes no difference to the code.
void add_target(detail::key& key, const Target& target) {
  const auto& [triple, cpu, features, vector_bytes, vector_registers, has_fma, converts_float16,
               has_scalef, library_vector_bytes, threads, multiprocessors, shared_bytes, place] =
      target;
  for (const std::string_view text : {triple, cpu, features}) key.add_text(text);
  add_all(key, vector_bytes, vector_registers, has_fma, converts_float16, has_scalef,
          library_vector_bytes, threads, multiprocessors, shared_bytes);
}

void add_arguments(detail::key& key, const ir::Arguments& arguments) {
  const auto& [writable, replaced, may_be_rows, typical_sizes, largest_sizes] = arguments;
  add_all(key, writable.size(), replaced.size(), may_be_rows, typical_sizes.size(),
          largest_sizes.size());
  for (const bool is_writable : writable) key.add(is_writable ? 1 : 0);
  for (const auto [operand, result] : replaced) add_all(key, operand, result);
  for (const std::int64_t size : ir::join(typical_sizes, largest_sizes)) key.add(size);
}

/// Code gets its constants by address, so new weights need no new code. It does depend on which of
/// them are one array, or one place in memory, and on the few whose elements a pass reads.
void add_graph(detail::key& key, const ir::Graph& graph) {
  std::unordered_map<const void*, std::size_t> arrays;
  std::unordered_map<const void*, std::size_t> places;
  ir::add_portable_structure(key, graph, [&](const ir::Tensor& constant) {
    const auto [array, is_new] = arrays.try_emplace(constant.identity(), arrays.size());
    const bool is_read = is_new && passes::Intervals::reads(constant);
    add_all(key, array->second, places.try_emplace(constant.data(), places.size()).first->second,
            is_read);
    if (!is_read) return;
    for (const std::uint64_t word : runtime::digest_of(constant.data(), constant.bytes()))
      key.add(word);
  });
}

}  // namespace

std::optional<runtime::Digest> cache_key(const ir::Graph& graph, const Target& target,
                                         const ir::Arguments& arguments, bool has_clocks) {
  static const std::string_view build_id = find_build_id();
  if (build_id.empty()) return std::nullopt;
  detail::key key;
  key.add_text(build_id);
  add_float_modes(key);
  add_target(key, target);
  if (target.is_gpu()) add_target(key, host_target());  // for the entry point
  add_arguments(key, arguments);
  key.add(has_clocks ? 1 : 0);
  add_graph(key, graph);
  return runtime::digest_of(key.words().data(), key.words().size() * sizeof(std::uint64_t));
}

}  // namespace jit::compiler
