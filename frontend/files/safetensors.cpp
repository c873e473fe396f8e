#include "frontend/files/safetensors.h"

#include <algorithm>
#include <array>
#include <vector>

#include "frontend/files/names.h"
#include "frontend/files/safetensors_header.h"
#include "frontend/host_memory.h"

namespace jit::frontend {
namespace {

constexpr std::uint64_t longest_header = 100'000'000;
constexpr int length_bytes = 8;

struct TypeName {
  dtype type;
  std::string_view name;
};

/// In the order that the reference writer stores arrays: widest first, which aligns them all.
constexpr std::array<TypeName, 14> type_names = {{
    {uint64, "U64"},
    {int64, "I64"},
    {float64, "F64"},
    {complex64, "C64"},
    {float32, "F32"},
    {uint32, "U32"},
    {int32, "I32"},
    {bfloat16, "BF16"},
    {float16, "F16"},
    {uint16, "U16"},
    {int16, "I16"},
    {int8, "I8"},
    {uint8, "U8"},
    {bool_, "BOOL"},
}};

/// The layout of an entry whose offsets span just what its dtype and shape need.
StoredLayout checked_layout(const SafetensorsEntry& entry, const Subject& subject) {
  const auto* known = std::ranges::find(type_names, entry.type, &TypeName::name);
  if (known == type_names.end()) {
    subject.fail("its dtype {} is not supported; convert it before saving it", excerpt(entry.type));
  }
  StoredLayout layout{known->type, entry.sizes};
  if (const std::int64_t bytes = stored_bytes(layout, subject); bytes != entry.end - entry.begin) {
    subject.fail("it is corrupt: a {} array of shape {} needs {} bytes, but its offsets span {}",
                 layout.type, layout.sizes, bytes, entry.end - entry.begin);
  }
  return layout;
}

/// Throws unless the entries, which are in the order of their offsets, tile the rest of the stream.
void require_exact_cover(const std::vector<SafetensorsEntry>& entries, const ByteStream& stream) {
  std::int64_t covered = 0;
  for (const SafetensorsEntry& entry : entries) {
    if (entry.begin != covered) {
      stream.subject()
          .member(entry.name)
          .fail("it is corrupt: its data {}, starting at byte {} instead of {}",
                entry.begin < covered ? "overlaps another array's" : "follows a gap", entry.begin,
                covered);
    }
    covered = entry.end;
  }
  stream.require(covered, "its data");
  if (const std::uint64_t extra = stream.remaining() - covered; extra > 0)
    stream.subject().fail("it is corrupt: its last {} bytes belong to no array", extra);
}

void require_storable(const std::string& name, const Tensor& values, const Subject& subject) {
  require_utf8(name, subject);
  if (name == safetensors_metadata_key)
    subject.fail("safetensors reserves this name; rename the array, or use .npz");
  if (std::ranges::count(type_names, values.type(), &TypeName::type) == 0) {
    subject.fail<dtype_error>("safetensors has no {}; convert it with astype, or use .npz",
                              values.type());
  }
}

}  // namespace

NamedTensors read_safetensors(const InputFile& file) {
  const Subject& subject = file.subject();
  ByteStream stream(file);
  auto entries =
      parse_safetensors_header(stream.read_header(length_bytes, longest_header), subject);
  std::ranges::sort(entries, {},
                    [](const auto& entry) { return std::pair(entry.begin, entry.end); });

  std::vector<StoredLayout> layouts;
  for (const auto& entry : entries)
    layouts.push_back(checked_layout(entry, subject.member(entry.name)));
  require_exact_cover(entries, stream);

  NamedTensors named;
  for (std::size_t i = 0; i < entries.size(); ++i)
    named.emplace(entries[i].name, read_elements(stream, layouts[i]));
  return named;
}

void write_safetensors(const std::filesystem::path& path, const NamedTensors& named,
                       const Subject& subject) {
  for (const auto& [name, values] : named) require_storable(name, values, subject.member(name));

  std::vector<std::string> entries;
  std::vector<std::string_view> data;
  std::int64_t offset = 0;
  for (const auto& [type, type_name] : type_names) {
    for (const auto& [name, values] : named) {
      if (values.type() != type) continue;
      const std::int64_t begin = std::exchange(offset, offset + values.bytes());
      entries.push_back(fmt::format(R"({}:{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})",
                                    json_string(name), type_name, fmt::join(values.sizes(), ","),
                                    begin, offset));
      data.push_back(stored_form(values));
    }
  }
  std::string header = fmt::format("{{{}}}", fmt::join(entries, ","));
  header.append(-header.size() % length_bytes, ' ');
  if (header.size() > longest_header) {
    subject.fail<limit_error>("its header would be over the limit of {} bytes; use several files",
                              longest_header);
  }

  Replacement file(path, subject);
  const auto length = std::bit_cast<std::array<char, length_bytes>>(std::uint64_t{header.size()});
  file.append({length.data(), length.size()});
  file.append(header);
  for (const std::string_view bytes : data) file.append(bytes);
  file.commit();
}

}  // namespace jit::frontend
