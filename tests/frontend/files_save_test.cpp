// Saving: the bytes that are written, names, and what a failure leaves behind.
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "frontend/host_memory.h"
#include "tests/frontend/file_fixtures.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::io_error;
using jit::frontend::Access;
using namespace std::string_literals;
using Save = std::function<void(const fs::path&, const array&)>;

const Texts named_files = {"a.npz", "a.safetensors"};

/// Each way to save one array, with a file name that suits it.
const std::vector<std::pair<std::string, Save>> savers = {
    {"a.npy", [](auto& path, auto& x) { jit::save(path, x); }},
    {"a.npz", [](auto& path, auto& x) { jit::savez(path, {{"x", x}}); }},
    {"a.npz", [](auto& path, auto& x) { jit::savez_compressed(path, {{"x", x}}); }},
    {"a.safetensors", [](auto& path, auto& x) { jit::save_named(path, {{"x", x}}); }},
};

array load_one(const fs::path& path) {
  return path.extension() == ".npy" ? jit::load(path) : jit::load_named(path).at("x");
}

array short_vector() { return make(int16, {1, 2, 3}); }

/// An array of arbitrary bits, NaNs with payloads among them.
array noise(dtype type, const jit::shape& sizes) {
  const auto values = jit::detail::tensor::allocate(type, sizes);
  Random random(7);
  for (char& byte :
       std::span(static_cast<char*>(values.data()), values.count() * jit::itemsize(type)))
    byte = static_cast<char>(random.below(type == bool_ ? 2 : 256));
  return Access::make(values);
}

Bytes raw_elements(const array& x) {
  return {static_cast<const char*>(address_of(x.to(jit::cpu()))),
          static_cast<std::size_t>(x.size() * jit::itemsize(x.dtype()))};
}

/// While it lives, a write past this many bytes fails, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lowered = {bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit before_{};
  void (*handler_)(int);
};

TEST_CASE("every dtype and shape comes back from every format, bit for bit", "[files]") {
  const Folder folder;
  for (const auto& [name, save] : savers) {
    for (const dtype type : jit::frontend::every_dtype) {
      if (type == complex128 && name == "a.safetensors") continue;
      for (const jit::shape& sizes : std::vector<jit::shape>{{}, {2, 0}, {7, 50, 31}}) {
        CAPTURE(name, type, sizes);
        const array x = noise(type, sizes);
        save(folder / name, x);
        const array back = load_one(folder / name);
        CHECK(back.dtype() == type);
        CHECK(back.shape() == sizes);
        CHECK((raw_elements(back) == raw_elements(x)));
      }
    }
  }
}

TEST_CASE("a .npy file has the bytes that NumPy writes", "[files]") {
  const Folder folder;
  const auto has_header = [&](const array& x, const std::string& text, std::size_t data_offset) {
    jit::save(folder / "a", x);
    const std::string header = fmt::format("{:<{}}\n", text, data_offset - 11);
    return content_of(folder / "a") == npy(header, raw_elements(x));
  };
  const auto text = [](const std::string& descr, const std::string& sizes) {
    return "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + sizes + ", }";
  };
  CHECK(has_header(short_vector(), text("<i2", "(3,)"), 128));
  CHECK(has_header(2.5, text("<f8", "()"), 128));
  CHECK(has_header(noise(bool_, {2, 3}), text("|b1", "(2, 3)"), 128));
  CHECK(has_header(noise(uint8, {0}), text("|u1", "(0,)"), 128));
  CHECK(has_header(noise(complex128, {1}), text("<c16", "(1,)"), 128));
  CHECK(has_header(noise(bfloat16, {1}), text("<V2", "(1,)"), 128));

  // With one more digit the header would end just at 128, and NumPy then pads a whole 64.
  jit::shape sizes = Sizes(14, 1);
  for (const auto& [last, data_offset] : {std::pair(10, 128), std::pair(100, 192)}) {
    sizes.back() = last;
    CHECK(has_header(noise(float32, sizes), text("<f4", jit::to_string(sizes)), data_offset));
  }
}

TEST_CASE("a safetensors file has the bytes that its reference writer gives", "[files]") {
  const Folder folder;
  jit::save_named(folder / "a.safetensors", {{"a", make(bool_, {1})},
                                             {"b\"", short_vector()},
                                             {"c", make(float64, {}, {2.5})},
                                             {"d", make(float64, {0, 2}, {})}});
  const std::string header =
      "{" + entry("c", "F64", "", "0,8") + "," + entry("d", "F64", "0,2", "8,8") + "," +
      entry("b\\\"", "I16", "3", "8,14") + "," + entry("a", "BOOL", "1", "14,15") + "}";
  CHECK(content_of(folder / "a.safetensors") ==
        safetensors(fmt::format("{:<224}", header),
                    raw<double>({2.5}) + raw<std::int16_t>({1, 2, 3}) + '\1'));
}

TEST_CASE("a .npz file holds .npy files, compressed only on request", "[files]") {
  const Folder folder;
  const array x = jit::zeros({10'000}, float64);
  jit::save(folder / "x.npy", x);
  jit::save_named(folder / "plain.npz", {{"x", x}});
  jit::save_named(folder / "small.npz", {{"x", x}}, jit::compression::deflated);
  CHECK(content_of(folder / "plain.npz").find(content_of(folder / "x.npy")) != Bytes::npos);
  CHECK(fs::file_size(folder / "small.npz") < 1000);
  CHECK(same(load_one(folder / "small.npz"), x));

  jit::savez(folder / "none", {});
  CHECK(content_of(folder / "none") == zip({}));
}

TEST_CASE("names and paths are text in any script", "[files]") {
  const Folder folder;
  Named named;
  for (const char* name : {"", " ", "重み", "الوزن", "🙂", "a/b", "a/", "../up", "/root", "a\\b",
                           "\"'", "line\nbreak", "{}", "x", "x.npy", "X"})
    named.emplace(name, make(int64, {static_cast<Number>(named.size())}));
  for (const std::string& file : named_files) {
    const fs::path path = folder / ("模型 {} " + file);
    jit::save_named(path, named);
    const Named back = jit::load_named(path);
    CHECK(back.size() == named.size());
    for (const auto& [name, x] : named) CHECK(same(back.at(name), x));

    jit::save_named(path, {});
    CHECK(jit::load_named(path).empty());
  }
  CHECK(folder.file_count() == 2);

  const fs::path longest = folder / (std::string(251, 'n') + ".npy");
  jit::save(longest, short_vector());
  CHECK(is_short_vector(jit::load(longest)));
}

TEST_CASE("a name comes back exactly or is refused", "[files]") {
  const Folder folder;
  const auto comes_back = [&](const std::string& file, const std::string& name) {
    jit::save_named(folder / file, {{name, short_vector()}});
    return is_short_vector(jit::load_named(folder / file).at(name));
  };
  const auto is_refused = [&](const std::string& file, const std::string& name, Texts parts) {
    parts.push_back(file);
    return throws<io_error>([&] { comes_back(file, name); }, parts);
  };
  for (const std::string& file : named_files) {
    for (const char* name : {"\xFF", "\xC0\x80", "\xED\xA0\x80", "cut \xE9\x87"})
      CHECK(is_refused(file, name, {"not valid UTF-8"}));
  }
  CHECK(is_refused("a.npz", "a\0b"s, {R"("a\x00b")", "control character"}));
  CHECK(is_refused("a.npz", std::string(65'532, 'n'), {"at most 65531 bytes"}));
  CHECK(is_refused("a.safetensors", "__metadata__", {"reserves"}));
  CHECK(folder.file_count() == 0);

  CHECK(comes_back("a.safetensors", "a\0b"s));
  CHECK(comes_back("a.npz", std::string(65'531, 'n')));
  CHECK(comes_back("a.npz", "__metadata__"));
}

TEST_CASE("what cannot be saved is refused before anything is written", "[files]") {
  const Folder folder;
  const array x = short_vector();
  const fs::path tensors = folder / "a.safetensors";
  const Named wide = {{"z", noise(complex128, {1})}};
  const auto deflated = jit::compression::deflated;
  CHECK(throws_here<jit::dtype_error>([&] { jit::save_named(tensors, wide); }, {"\"z\"", ".npz"}));
  CHECK(throws_here<io_error>([&] { jit::save_named(tensors, {}, deflated); }, {"never compr"}));
  CHECK(throws_here<io_error>([&] { jit::save_named(folder / "a", {}); }, {"names no format"}));
  CHECK(throws_here<io_error>([&] { jit::save(tensors, x); }, {"use save_named"}));
  CHECK(throws_here<io_error>([&] { jit::save(folder / "no/a", x); }, {"no/a", "No such file"}));
  CHECK(throws_here<io_error>([&] { jit::save(folder / "", x); }, {"a directory"}));
  CHECK(throws_here<jit::error>([&] { jit::save(folder / "a", array()); }, {"has no value"}));
  jit::function saves([&](const array& traced) {
    jit::save(folder / "a", traced);
    return traced;
  });
  CHECK(throws<jit::trace_error>([&] { saves(x); }, {"save: ", "make this call outside"}));
  CHECK(folder.file_count() == 0);

  const fs::path pipe = folder / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  CHECK(throws_here<io_error>([&] { jit::save(pipe, x); }, {"pipe", "regular file"}));
  CHECK(throws_here<io_error>([&] { jit::load(pipe); }, {"pipe", "regular file"}));
  CHECK(fs::is_fifo(pipe));
}

TEST_CASE("a save that runs out of room leaves the old file whole", "[files]") {
  const array large = noise(float32, {100'000});
  for (const auto& saver : savers) {
    const Folder folder;
    const fs::path path = folder / saver.first;
    const Save& save = saver.second;
    save(path, large);
    const std::uintmax_t needed = fs::file_size(path);
    save(path, short_vector());
    const Bytes before = content_of(path);

    for (const std::uintmax_t room : {std::uintmax_t{0}, needed / 2, needed - 1}) {
      CAPTURE(path, room);
      const auto save_without_room = [&] {
        const FileSizeLimit limit(room);
        save(path, large);
      };
      CHECK(throws<io_error>(save_without_room, {path, "cannot write it: File too large"}));
      CHECK(content_of(path) == before);
      CHECK(folder.file_count() == 1);
    }
  }
}

TEST_CASE("a save keeps a file's permissions and writes through links", "[files]") {
  for (const auto& [name, save] : savers) {
    const Folder folder;
    const fs::path link = folder / name;
    const fs::path file = folder / "inner/file";
    fs::create_directory(folder / "inner");
    fs::create_symlink("inner/link", link);
    fs::create_symlink("file", folder / "inner/link");

    save(link, 1.0);
    CHECK(fs::status(file).permissions() == fs::status(folder.with("")).permissions());
    const auto unusual = fs::perms::owner_all | fs::perms::others_write;
    fs::permissions(file, unusual);
    save(link, short_vector());
    CHECK(fs::is_symlink(link));
    CHECK(fs::status(file).permissions() == unusual);
    CHECK(is_short_vector(load_one(link)));
  }
  const Folder folder;
  fs::create_symlink("loop", folder / "loop");
  CHECK(throws_here<io_error>([&] { jit::save(folder / "loop", 1.0); }, {"symbolic links"}));
}

}  // namespace
}  // namespace tests
