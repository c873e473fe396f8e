#include "frontend/files/npy.h"

#include <array>
#include <charconv>
#include <set>

#include "frontend/host_memory.h"

namespace jit::frontend {
namespace {

/// An ordinary header has under 1,000 bytes. This lets a structured one be refused for what it is.
constexpr std::uint64_t longest_header = 1 << 20;

/// NumPy's code for a dtype, without the byte order. It has none for bfloat16, which JAX and
/// ml_dtypes store as two opaque bytes.
std::string code_of(dtype type) {
  const char kind = type == bool_             ? 'b'
                    : type == bfloat16        ? 'V'
                    : is_complex(type)        ? 'c'
                    : is_floating(type)       ? 'f'
                    : is_signed_integer(type) ? 'i'
                                              : 'u';
  return fmt::format("{}{}", kind, itemsize(type));
}

/// Reads the part of Python's syntax that a header is written in.
class HeaderParser {
 public:
  HeaderParser(std::string_view text, const Subject& subject) : rest_(text), subject_(subject) {}

  StoredLayout parse() {
    std::set<std::string_view> missing = {"descr", "fortran_order", "shape"};
    read_list("{", "}", [&] {
      const std::string_view key = read_string();
      if (missing.erase(key) == 0)
        subject_.fail("its header has an unknown or repeated key, {}", excerpt(key));
      expect(":");
      if (key == "descr") read_type();
      if (key == "fortran_order") layout_.is_column_major = read_bool();
      if (key == "shape") read_list("(", ")", [&] { layout_.sizes.push_back(read_size()); });
    });
    if (!missing.empty()) subject_.fail("its header has no {}", excerpt(*missing.begin()));
    skip_spaces();
    if (!rest_.empty()) fail_expecting("the end");
    return layout_;
  }

 private:
  [[noreturn]] void fail_expecting(std::string_view wanted) const {
    subject_.fail("its header is malformed: expected {} at {}", wanted,
                  excerpt(rest_.substr(0, 20)));
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail_expecting(excerpt(token));
  }

  /// Items with commas between them, and perhaps after the last.
  template <class ReadItem>
  void read_list(std::string_view opening, std::string_view closing, const ReadItem& read_item) {
    expect(opening);
    while (!accept(closing)) {
      read_item();
      if (!accept(",")) return expect(closing);
    }
  }

  std::string_view read_string() {
    accept("u");  // Python 2's mark for Unicode
    const bool is_quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t end = is_quoted ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (end == std::string_view::npos) fail_expecting("a string");
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool read_bool() {
    if (accept("True")) return true;
    if (!accept("False")) fail_expecting("True or False");
    return false;
  }

  std::int64_t read_size() {
    std::int64_t size = 0;
    const auto [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
    if (problem != std::errc()) fail_expecting("a size that fits in 64 bits");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // Python 2's mark for a long integer
    return size;
  }

  void read_type() {
    if (accept("[") || accept("("))
      subject_.fail("it holds a structured array; save each field as an array of its own");
    const std::string_view text = read_string();
    const std::string_view code = text.substr(text.find_first_of("<>|=") == 0 ? 1 : 0);
    layout_.is_big_endian = text.starts_with('>');
    for (const dtype type : every_dtype) {
      layout_.type = type;
      if (code == code_of(type) || text == name_of(type)) return;
    }
    if (code.starts_with('O')) {
      subject_.fail(
          "it holds pickled Python objects, which are never loaded; save an array of numbers");
    }
    subject_.fail("its dtype {} is not supported; convert it with astype before saving it",
                  excerpt(text));
  }

  std::string_view rest_;
  const Subject& subject_;
  StoredLayout layout_;
};

}  // namespace

StoredLayout read_npy_header(ByteStream& stream) {
  const Subject& subject = stream.subject();
  std::string magic(std::min<std::uint64_t>(npy_magic.size(), stream.remaining()), '\0');
  stream.read(magic.data(), magic.size());
  if (magic != npy_magic) subject.fail("it is not in the .npy format");

  std::array<std::uint8_t, 2> version{};
  stream.read(version.data(), version.size());
  const auto [major, minor] = version;
  if (major < 1 || major > 3 || minor != 0)
    subject.fail("it is in version {}.{} of the .npy format; 1.0 to 3.0 can be read", major, minor);

  const std::string text = stream.read_header(major == 1 ? 2 : 4, longest_header);
  StoredLayout layout = HeaderParser(text, subject).parse();
  stream.require(stored_bytes(layout, subject),
                 fmt::format("a {} array of shape {}", layout.type, layout.sizes));
  return layout;
}

std::string npy_header(const Tensor& values) {
  constexpr std::size_t prefix_bytes = 10;
  constexpr std::size_t alignment = 64;
  constexpr std::size_t growth_digits = 21;  // room for the first size to be rewritten in place

  const shape& sizes = values.sizes();
  std::string text =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                  itemsize(values.type()) == 1 ? '|' : '<', code_of(values.type()), sizes);
  if (!sizes.empty()) text.append(growth_digits - std::to_string(sizes[0]).size(), ' ');
  text.append(alignment - ((prefix_bytes + text.size() + 1) % alignment), ' ');
  text += '\n';
  // With at most `max_rank` sizes, version 1.0's two bytes always hold the length.
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() & 0xFF),
                                          static_cast<char>(text.size() >> 8)};
  return std::string(npy_magic) + version_and_length + text;
}

}  // namespace jit::frontend
