// What the compiler shows of its work, and how many kernels and temporaries it needs.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

namespace fs = std::filesystem;
using jit::stage;

array sigmoid(const array& x) { return 1.0 / (1.0 + jit::exp(-x)); }

array dense(const array& x, const array& w, const array& b) {
  return jit::maximum(jit::matmul(x, w) + b, 0);
}

array floats(const jit::shape& sizes) { return jit::zeros(sizes, float32); }

/// Sets `JIT_DUMP` to a folder inside a new one, and undoes both.
class DumpFolder {
 public:
  DumpFolder() {
    fs::create_directory(parent);
    setenv("JIT_DUMP", path.c_str(), 1);
  }
  DumpFolder(const DumpFolder&) = delete;
  DumpFolder& operator=(const DumpFolder&) = delete;
  ~DumpFolder() {
    unsetenv("JIT_DUMP");
    std::error_code ignored;
    fs::remove_all(parent, ignored);
  }

  const fs::path parent = fs::temp_directory_path() / fmt::format("arrayjit-test-{}", getpid());
  const fs::path path = parent / "dump";
};

TEST_CASE("every stage has a text", "[lowering][cpu]") {
  const jit::function f([](const array& x) { return jit::tanh(x * 1); });
  const std::string line = fmt::format("lowering_test.cpp:{}", __LINE__ - 1);
  const array x = floats({1000});
  const std::int64_t compilations = executables_made();
  const jit::lowered lowered = f.lower(x);
  CHECK(
      mentions(lowered.text(stage::graph), {"graph(%0: float32[1000])", "multiply", "tanh", line}));
  CHECK(mentions(lowered.text(stage::optimized), {"tanh %0", line}));
  CHECK_FALSE(mentions(lowered.text(stage::optimized), {"multiply"}));
  CHECK(mentions(lowered.text(stage::fused), {"kernel", "tanh"}));
  CHECK(mentions(lowered.text(stage::mlir), {"scf.for", "vector<", "xf32>"}));
  CHECK(mentions(lowered.text(stage::llvm), {"define", " x float>"}));
  CHECK(mentions(lowered.text(stage::assembly), {"ret"}));
  CHECK(executables_made() == compilations);
}

TEST_CASE("each target gets vectors of its own width", "[lowering]") {
  const std::map<std::string, Texts> expected = {{"x86-64-v2", {"%xmm", "mulps"}},
                                                 {"x86-64-v3", {"%ymm", "vfmadd"}},
                                                 {"x86-64-v4", {"%zmm", "vfmadd"}},
                                                 {"aarch64", {".4s", "fmla"}}};
  for (const auto& [name, instructions] : expected) {
    CAPTURE(name);
    const jit::target target = jit::target::cpu(name);
    const jit::lowered layer =
        jit::function(dense).lower_for(target, floats({64, 100}), floats({100, 70}), floats({70}));
    CHECK(mentions(layer.text(stage::assembly), instructions));
    const jit::function math([](const array& x) { return jit::tanh(jit::log(sigmoid(x))); });
    const std::string assembly = math.lower_for(target, floats({1000})).text(stage::assembly);
    CHECK(mentions(assembly, instructions));
    for (const char* call : {"expf", "logf", "tanhf"}) CHECK_FALSE(mentions(assembly, {call}));
  }
}

TEST_CASE("JIT_DUMP gets every stage of a compilation", "[lowering]") {
  const array x = floats({9});
  const jit::function f(sigmoid);
  const DumpFolder folder;
  f(x);
  f(x);
  std::map<fs::path, std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path)) {
    files[entry.path()] = (std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str();
  }
  REQUIRE(files.size() == 6);
  int which = 0;
  for (const auto& [path, text] : files)
    CHECK(text == f.lower(x).text(static_cast<stage>(which++)));
}

TEST_CASE("JIT_DUMP says when it cannot write", "[lowering]") {
  const array x = floats({1});
  const jit::function f(sigmoid);
  const DumpFolder folder;
  std::ofstream(folder.path) << "a file, where a folder should be";
  CHECK(throws<jit::io_error>([&] { f(x); }, {"JIT_DUMP", folder.path}));
  fs::remove(folder.path);
  CHECK(holds(f(x), float32, {1}, {0.5}));
}

TEST_CASE("elementwise ops and movements fuse into one kernel with no temporaries", "[lowering]") {
  const std::vector<std::function<array(const array&)>> functions = {
      sigmoid,
      [](const array& x) { return sigmoid(x.T()(jit::slice(1, 99, 2)) + x(jit::slice(), 0)); },
      [](const array& x) { return jit::sqrt(jit::sum(x * x, 1)); },
      [](const array& x) { return jit::softmax(x); },
      [](const array& x) { return (x - x.mean(1, jit::keepdims)) / x.std(1, jit::keepdims); },
  };
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const jit::lowered lowered = jit::function(functions[i]).lower(floats({512, 300}));
    CAPTURE(i, lowered.text(stage::fused));
    CHECK(lowered.kernel_count() == 1);
    CHECK(lowered.workspace_bytes() == 0);
  }
}

TEST_CASE("siblings share a kernel and a reshape needs none", "[lowering]") {
  const array x = floats({512, 300});
  CHECK(jit::function([](const array& a) { return std::pair(a + 1, a * a); })
            .lower(x)
            .kernel_count() == 1);
  CHECK(jit::function([](const array& a) { return std::pair(a.sum(1), a.max(1)); })
            .lower(x)
            .kernel_count() == 1);
  CHECK(jit::function([](const array& a) { return a.ravel(); }).lower(x).kernel_count() == 0);
}

TEST_CASE("a bias and an activation are a matmul's epilogue", "[lowering][cpu]") {
  const jit::lowered lowered =
      jit::function(dense).lower(floats({128, 784}), floats({784, 128}), floats({128}));
  CAPTURE(lowered.text(stage::fused));
  CHECK(lowered.kernel_count() == 1);
  CHECK(lowered.workspace_bytes() == 0);
}

TEST_CASE("temporaries reuse memory however many there are", "[lowering][cpu]") {
  // The transposition keeps one product from being chained to the next.
  const jit::function chain([](array x, int steps) {
    for (int i = 0; i < steps; ++i) x = jit::tanh(jit::matmul(x, x.T()));
    return x;
  });
  constexpr std::int64_t matrix_bytes = 200 * 200 * sizeof(float);
  CHECK(chain.lower(floats({200, 200}), 2).workspace_bytes() == matrix_bytes);
  CHECK(chain.lower(floats({200, 200}), 12).workspace_bytes() <= 2 * matrix_bytes);
}

TEST_CASE("both parts of a complex result come from one kernel", "[lowering]") {
  const jit::function f([](const array& z) { return jit::log(jit::exp(z) * z + 1); });
  const jit::lowered lowered = f.lower(jit::ones({4096}, complex128));
  CHECK(lowered.kernel_count() == 1);
  CHECK(lowered.workspace_bytes() == 0);
}

}  // namespace
}  // namespace tests
