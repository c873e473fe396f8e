// The code for a GPU, which needs none to be shown.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

std::string ptx_of(const Unary& f, const jit::shape& sizes, const char* name = "sm_90") {
  return jit::function(f)
      .lower_for(jit::target::cuda(name), jit::zeros(sizes, float32))
      .text(jit::stage::assembly);
}

TEST_CASE("every stage of a GPU's code has a text", "[ptx]") {
  const jit::function f([](const array& x) { return jit::sum(x * x, -1); });
  const jit::lowered lowered = f.lower_for(jit::target::cuda("sm_80"), jit::zeros({64, 512}));
  CHECK(mentions(lowered.text(jit::stage::fused), {"kernel"}));
  CHECK(mentions(lowered.text(jit::stage::mlir), {"gpu.thread_id", "gpu.shuffle"}));
  CHECK(mentions(lowered.text(jit::stage::llvm), {"llvm.nvvm.shfl"}));
  CHECK(mentions(lowered.text(jit::stage::assembly), {".target sm_80", ".entry"}));
  CHECK(throws<jit::device_error>([] { ptx_of(std::negate(), {2}, "sm_9"); }, {"sm_9\"", "sm_90"}));
}

TEST_CASE("an elementwise kernel moves 16 bytes at a time", "[ptx]") {
  const std::string ptx = ptx_of([](const array& x) { return x * x + 1; }, {1 << 22});
  CHECK(mentions(ptx, {"ld.global.nc.v4.b32", "st.global.v4.b32"}));
  CHECK_FALSE(mentions(ptx, {"st.global.b32"}));
}

TEST_CASE("a row kernel reads its row once", "[ptx]") {
  const std::string ptx = ptx_of([](const array& x) { return jit::softmax(x, -1); }, {4096, 1024});
  const auto count_of = [&](std::string_view word) {
    int count = 0;
    for (auto at = ptx.find(word); at != std::string::npos; at = ptx.find(word, at + 1)) ++count;
    return count;
  };
  CHECK(count_of("st.global") > 0);
  CHECK(count_of("ld.global") == count_of("st.global"));
}

TEST_CASE("a transpose goes through shared memory", "[ptx]") {
  CHECK(mentions(ptx_of([](const array& x) { return x.T(); }, {512, 512}),
                 {"st.shared", "bar.sync", "ld.shared"}));
}

TEST_CASE("roots and quotients on a GPU are rounded correctly", "[ptx]") {
  const std::string ptx = ptx_of([](const array& x) { return jit::sqrt(x) / (x + 3); }, {64});
  CHECK(mentions(ptx, {"sqrt.rn.f32", "div.rn.f32"}));
  CHECK_FALSE(mentions(ptx, {".ftz"}));
}

}  // namespace
}  // namespace tests
