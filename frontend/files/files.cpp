#include <jit/files.h>

#include <optional>

#include "frontend/files/npy.h"
#include "frontend/files/npz.h"
#include "frontend/files/safetensors.h"
#include "frontend/host_memory.h"
#include "frontend/placement.h"

namespace jit {
namespace {

using namespace frontend;
using Named = std::map<std::string, array>;
using Path = std::filesystem::path;

enum class Format : std::uint8_t { npy, npz, safetensors };

Format format_by_content(const InputFile& file) {
  constexpr std::size_t telling_bytes = 9;
  if (file.size() < telling_bytes)
    file.subject().fail("it is empty or truncated: it has only {} bytes", file.size());
  std::string start(telling_bytes, '\0');
  file.read_at(0, start.data(), start.size());

  if (start.starts_with(npy_magic)) return Format::npy;
  // safetensors has no magic. Its header's length may look like that of a zip file or a pickle, so
  // the brace after it decides.
  if (start.back() == '{') return Format::safetensors;
  if (start.starts_with(zip_magic) || start.starts_with(empty_zip_magic)) return Format::npz;
  const bool has_short_length = start.compare(4, 4, std::string(4, '\0')) == 0;
  if (has_short_length && start.find_last_of(" \t\r\n") == telling_bytes - 1)
    return Format::safetensors;
  if (start.front() == '\x80' && start[1] >= 2 && start[1] <= 5)
    file.subject().fail("it is a Python pickle, which is never loaded; save it with numpy.save");
  file.subject().fail("it is not a .npy, .npz or safetensors file: it starts with {}",
                      excerpt(start));
}

std::optional<Format> format_by_extension(const Path& path) {
  if (path.native().ends_with(".npz")) return Format::npz;
  if (path.native().ends_with(".safetensors")) return Format::safetensors;
  return std::nullopt;
}

NamedTensors tensors_of(const Named& named, const Site& site) {
  NamedTensors tensors;
  for (const auto& [name, x] : named) tensors.emplace(name, memory_of(x, site).on(cpu()));
  return tensors;
}

void save_as_npz(const Path& path, const Named& named, compression method, const Site& site) {
  write_npz(path, tensors_of(named, site), method, Subject(site, path));
}

}  // namespace

array load(const Path& path, detail::here where) {
  const InputFile file(path, {"load", where});
  if (format_by_content(file) != Format::npy)
    file.subject().fail("it holds named arrays; read it with load_named");
  ByteStream stream(file);
  const StoredLayout layout = read_npy_header(stream);
  return placed(Access::make(read_elements(stream, layout)));
}

Named load_named(const Path& path, detail::here where) {
  const InputFile file(path, {"load_named", where});
  const Format format = format_by_content(file);
  if (format == Format::npy)
    file.subject().fail("it holds one array with no name; read it with load");
  Named named;
  for (auto& [name, values] : format == Format::npz ? read_npz(file) : read_safetensors(file))
    named.emplace(name, placed(Access::make(std::move(values))));
  return named;
}

void save(const Path& path, const array& x, detail::here where) {
  const Site site{"save", where};
  const Subject subject(site, path);
  if (format_by_extension(path))
    subject.fail("its extension is for named arrays; use save_named, or end the name in .npy");
  const Tensor values = memory_of(x, site).on(cpu());
  Replacement file(path, subject);
  file.append(npy_header(values));
  file.append(stored_form(values));
  file.commit();
}

void save_named(const Path& path, const Named& named, compression method, detail::here where) {
  const Site site{"save_named", where};
  const Subject subject(site, path);
  const std::optional<Format> format = format_by_extension(path);
  if (!format) subject.fail("its extension names no format; end it in .npz or .safetensors");
  if (format == Format::npz) return save_as_npz(path, named, method, site);
  if (method != compression::stored)
    subject.fail("safetensors files are never compressed; use .npz");
  write_safetensors(path, tensors_of(named, site), subject);
}

void savez(const Path& path, const Named& named, detail::here where) {
  save_as_npz(path, named, compression::stored, {"savez", where});
}

void savez_compressed(const Path& path, const Named& named, detail::here where) {
  save_as_npz(path, named, compression::deflated, {"savez_compressed", where});
}

}  // namespace jit
