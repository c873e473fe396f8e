// What `aot_library` writes and refuses. tests/aot/ runs its code.
#include <fstream>
#include <sstream>

#include "tests/support/arrays.h"
#include "tests/support/cache_folder.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

namespace fs = std::filesystem;
using jit::aot_library;
using jit::spec;

const spec vector_n(float32, {"n"});

array negate(const array& x) { return -x; }

class Folder {
 public:
  Folder() = default;
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path / name, std::ios::binary).rdbuf();
    return text.str();
  }

  const fs::path path = fs::temp_directory_path() / fmt::format("arrayjit aot {}", getpid());
};

std::string written(const aot_library& library, const std::string& file = "model.h") {
  const Folder folder;
  library.write(folder.path);
  return folder.read(file);
}

struct Dense {
  array w, b;
};
JIT_TREE(Dense, w, b);

TEST_CASE("a header declares and documents each function", "[aot][cpu]") {
  aot_library library("model");
  library.add("predict", negate, spec(float32, {"n", 32}));
  const auto loss = [](const Dense& p, const array& x) { return jit::sum(x * p.w + p.b); };
  const spec three(float64, {3});
  library
      .add("gradient", jit::value_and_grad(loss),
           jit::signature{three, three, spec(float64, {"batch", 3})})
      .inputs({"p", "x"})
      .outputs({"loss", "d"})
      .summary("the loss.");
  library.add("positive", [](const array& x) { return x(x > 0); }, vector_n);
  library.add(
      "kinds", [](const array& a, const array&, const array&, int k) { return jit::tile(a, k); },
      spec(jit::bool_, {"n"}), spec(jit::bfloat16, {}), jit::zeros({2}, jit::complex64), 2);
  CHECK(mentions(
      written(library),
      {"size_t model_predict_workspace(int64_t n);",
       "int model_predict(int64_t n, const float* x, float* y, void* workspace);",
       "int model_predict_with(const arrayjit_host* host, int64_t n, const float* x, float* y,",
       "x  input   float32[n, 32]", "model_gradient: the loss.",
       "(int64_t batch, const double* p_w, const double* p_b, const double* x,",
       "double* loss, double* d_w, double* d_b,", "float** y, int64_t* y_shape,",
       "output  float32[?]", "you free it",
       "(int64_t n, const bool* x0, const uint16_t* x1, const float* x2, bool* y,", "bool[2*n]",
       "complex64[2], as pairs"}));
}

TEST_CASE("a header says that a function allocates only if it does", "[aot][cpu]") {
  const auto allocates = [](const Unary& f) {
    aot_library library("model");
    library.add("f", f, vector_n);
    return written(library).find("It allocates temporaries") != std::string::npos;
  };
  CHECK(allocates([](const array& x) { return jit::sum(jit::cumsum(x(x > 0))); }));
  CHECK_FALSE(allocates([](const array& x) { return jit::sum(jit::cumsum(x)); }));
}

TEST_CASE("any text stays text in a header", "[aot][cpu]") {
  aot_library library("model");
  const auto first = [](const Arrays& x, const array&, const array&) { return x[0]; };
  library.add("f", first, jit::signature{vector_n, vector_n, vector_n}, Arrays(1), array(), array())
      .inputs({"*/ N", "Host", "double"})
      .outputs({"9\n#error"})
      .summary("a */ b /* c\r\nd ?\?/\ne \\\n\x1b");
  CHECK(mentions(written(library), {"const float* n_0, const float* host_2, const float* double_2,",
                                    "float* y9_error,", R"("* / N.0")", R"("9\n#error")",
                                    " * model_f: a * / b / * c\n * d ? ?/\n * e \\.\n * \\x1b\n"}));
}

TEST_CASE("a library has the same bytes each time, and each constant once", "[aot]") {
  const array weights = sample(float32, {1 << 16});
  const auto archive = [&](int functions) {
    aot_library library("model");
    for (int i = 0; i < functions; ++i)
      library.add(
          fmt::format("f{}", i), [&](const array& x) { return x * weights; }, spec(float32, {}));
    return written(library, "libmodel.a");
  };
  const std::string once = archive(1);
  const std::vector values = weights.to_vector<float>();
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), 4 * values.size());
  CHECK(once.find(bytes) != std::string::npos);
  CHECK(archive(2).size() < once.size() + (bytes.size() / 2));
  CHECK((archive(1) == once));
}

TEST_CASE("the default target is portable, unless the environment names one", "[aot][cpu]") {
  const auto header_for = [](const char* name) {
    const Setting target("JIT_AOT_TARGET", name);
    aot_library library("model");
    library.add("f", negate, vector_n);
    return written(library);
  };
  CHECK(header_for(nullptr) == header_for("portable"));
  CHECK(mentions(header_for("x86-64-v4"), {"for x86-64-v4."}));
  CHECK(mentions(header_for("aarch64"), {"for AArch64."}));
  CHECK(throws<jit::device_error>([&] { header_for("z80"); }, {"z80", "portable", "x86-64-v3"}));
  CHECK(throws<jit::device_error>([&] { header_for("sm_1"); }, {"sm_1", "sm_90"}));
}

TEST_CASE("a library refuses names that C cannot have", "[aot][cpu]") {
  for (const std::string name : {"", "9", "a b", "../a", "a\n", "é", "_a"}) {
    CHECK(throws<jit::error>([&] { return aot_library(name); }, {"cannot name a library"}));
    CHECK(throws<jit::error>([&] { aot_library("model").add(name, negate, vector_n); },
                             {"cannot name a function"}));
  }
  CHECK(throws<jit::error>([] { return aot_library("arrayjit"); }, {"arrayjit's own use"}));
  for (const std::string name : {"m", "c", "math", "stdint"})
    CHECK(throws<jit::error>([&] { return aot_library(name); }, {"would hide the C library's"}));
  CHECK(throws<jit::error>([] { aot_library("static").add("cast", negate, vector_n); },
                           {"static_cast", "taken"}));

  aot_library library("model");
  jit::aot_function added = library.add("f", negate, vector_n);
  for (const std::string name : {"f", "f_with", "f_workspace", "status_text"})
    CHECK(throws<jit::error>([&] { library.add(name, negate, vector_n); }, {name, "taken"}));
  CHECK(throws_here<jit::error>([&] { added.inputs({"a", "b"}); }, {"its 1 arguments", "given 2"}));
  CHECK(throws_here<jit::error>([&] { added.outputs({}); }, {"its 1 results", "given 0"}));
  CHECK(mentions(written(library), {"int model_f(int64_t n, const float* x, float* y,"}));
}

TEST_CASE("a library refuses functions that need more than their arguments", "[aot][cpu]") {
  aot_library library("model");
  const auto refuses = [&](const Unary& f, const std::string& cause) {
    return throws_here<jit::trace_error>([&] { library.add("f", f, vector_n); }, {cause});
  };
  jit::variable state(jit::zeros({}, float32));
  CHECK(refuses([&](const array& x) { return x + state.value(); }, "jit::variable"));
  const auto writing = [&](const array& x) {
    state.assign(jit::sum(x));
    return x;
  };
  CHECK(refuses(writing, "jit::variable"));
  CHECK(refuses([](const array& x) { return x + jit::random::randn(); }, "hidden random key"));
  jit::function([&](const array& outer) {
    CHECK(refuses([&](const array& x) { return x + outer; }, "being traced"));
    return outer;
  })(jit::asarray(1.0F));
  CHECK(throws<jit::error>([&] { written(library); }, {"model has no functions"}));
}

TEST_CASE("writing a library says what stops it", "[aot][cpu]") {
  const Folder folder;
  aot_library library("model");
  library.add("f", negate, vector_n);
  fs::create_directories(folder.path / "model.h");
  CHECK(throws<jit::io_error>([&] { library.write(folder.path); }, {"cannot write", "model.h"}));
  std::ofstream(folder.path / "file") << "text";
  CHECK(throws<jit::io_error>([&] { library.write(folder.path / "file" / "out"); },
                              {"cannot make the folder", "Not a directory"}));

  const auto printing = [](const array& x) {
    jit::debug::print("{:*^9}", jit::sum(x));
    return x;
  };
  library.add("g", printing, vector_n);
  CHECK(throws<jit::error>([&] { written(library); }, {"model_g", "\"*^9\"", "printf"}));
}

}  // namespace
}  // namespace tests
