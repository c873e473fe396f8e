// Each planted fault stands beside a twin that differs only in being right.
#include <cstdlib>
#include <filesystem>
#include <set>
#include <thread>

#include "tests/stand_in/counts.h"
#include "tests/stand_in/kernel_run.h"
#include "tests/support/catch.h"

using namespace stand_in::testing;

namespace {

void passes(const std::function<void()>& scenario) {
  const Outcome outcome = in_child(scenario);
  INFO("logged: " << outcome.log);
  CHECK(outcome.error == CUDA_SUCCESS);
  CHECK(outcome.log.empty());
}

/// The scenario takes whether to plant its fault.
void catches(int error, const std::string& message, const std::function<void(bool)>& scenario) {
  INFO("expected: " << message);
  passes([&] { scenario(false); });
  const Outcome outcome = in_child([&] { scenario(true); });
  INFO("logged: " << outcome.log);
  CHECK(outcome.error == error);
  CHECK(outcome.log.find(message) != std::string::npos);
}

/// A kernel's body with a `?` where the twins differ.
struct Twins {
  std::string body, right, wrong;
  Shape shape{};

  std::string text(bool planted) const {
    return std::string(body).replace(body.find('?'), 1, planted ? wrong : right);
  }
};

void catches(int error, const std::string& message, const Twins& twins) {
  INFO(twins.text(true));
  catches(error, message, [&](bool planted) { run(twins.text(planted), twins.shape); });
}

constexpr int illegal_address = CUDA_ERROR_ILLEGAL_ADDRESS;
constexpr int invalid_value = CUDA_ERROR_INVALID_VALUE;
constexpr Shape with_shared{.shared_bytes = 256};
const std::string store_index = "st.global.b32 [%own], %thread;";

/// Each thread writes its word of shared memory and, after the `?`, reads that of a partner.
std::string exchange(int distance) {
  return "mad.wide.u32 %rd0, %thread, 4, 0; mov.b64 %rd1, dynamic; add.s64 %rd2, %rd1, %rd0;"
         "st.shared.b32 [%rd2], %thread; ? xor.b32 %r0, %thread, " +
         std::to_string(distance) +
         "; mad.wide.u32 %rd3, %r0, 4, %rd1; ld.shared.b32 %r1, [%rd3]; st.global.b32 [%own], %r1;";
}

/// Whether 32 launches of one kernel give more than one result.
bool varies(const std::string& body, Shape shape) {
  std::set<std::vector<unsigned>> results;
  for (int i = 0; i < 32; ++i) results.insert(run(body, shape));
  return results.size() > 1;
}

}  // namespace

TEST_CASE("the stand-in catches global accesses out of bounds") {
  catches(illegal_address, "thread 63: out of bounds: 4 bytes at offset 256 of an allocation",
          {"st.global.b32 [%own+?], 1;", "0", "4"});
  catches(illegal_address, "thread 0: out of bounds: 4 bytes at offset -4",
          {"ld.global.nc.b32 %r0, [%own+?];", "0", "-4"});
  catches(illegal_address, "out of bounds", {"ld.b8 %r0, [%data+?];", "255", "256"});
  catches(illegal_address, "out of bounds",
          {"atom.global.add.u32 %r0, [%data+?], 1;", "252", "256"});
  catches(illegal_address, "16 bytes at offset 0 of an allocation, which has 12",
          {"ld.global.? [%data];", "v2.b32 {%r0, %r1},", "v4.b32 {%r0, %r1, %r2, %r3},", {1, 3}});
}

TEST_CASE("the stand-in catches shared accesses out of bounds") {
  catches(illegal_address, "at offset 16 of first, which has 16",
          {".shared .align 4 .b8 first[16]; .shared .align 4 .b8 second[16];"
           "ld.shared.b32 %r0, [first+?];",
           "12", "16"});
  catches(illegal_address, "at offset 256 of dynamic, which has 256",
          {"ld.shared.b32 %r0, [dynamic+?];", "252", "256", with_shared});
  catches(illegal_address, "at offset -4 of dynamic",
          {"cvta.shared.u64 %rd0, dynamic; ld.b32 %r0, [%rd0+?];", "0", "-4", with_shared});
}

TEST_CASE("the stand-in catches local accesses out of bounds") {
  catches(illegal_address, "at offset 16 of depot, which has 16",
          {".local .align 8 .b8 depot[16]; st.local.b32 [depot+?], 1;", "12", "16"});
}

TEST_CASE("the stand-in catches an address of the wrong space") {
  catches(illegal_address, "is not in device memory",
          {"? %rd0, dynamic; ld.b32 %r0, [%rd0];", "cvta.shared.u64", "mov.b64", with_shared});
  catches(illegal_address, "outside the instruction's state space",
          {"mov.b64 %rd0, dynamic; ld.?.b32 %r0, [%rd0];", "shared", "local", with_shared});
  catches(illegal_address, "is not in device memory", [](bool planted) {
    std::vector<unsigned> host(64);
    launch(load(store_index), planted ? reinterpret_cast<CUdeviceptr>(host.data()) : allocate(256));
  });
}

TEST_CASE("the stand-in catches use after free, and a second free") {
  catches(illegal_address, "use of freed memory", [](bool planted) {
    const CUdeviceptr data = allocate(256);
    if (planted) must(cuMemFreeAsync(data, nullptr));
    launch(load(store_index), data);
  });
  catches(invalid_value, "not a live allocation", [](bool planted) {
    const CUdeviceptr data = allocate(256);
    must(cuMemFreeAsync(data, nullptr));
    if (planted) must(cuMemFreeAsync(data, nullptr));
  });
}

TEST_CASE("the stand-in catches a copy out of bounds") {
  catches(invalid_value, "out of bounds",
          [](bool planted) { download(allocate(256), 64 + planted); });
}

TEST_CASE("the stand-in catches misaligned accesses") {
  for (const Twins& twins : std::vector<Twins>{
           {"ld.global.b32 %r0, [%data+?];", "4", "2"},
           {"st.global.v4.b32 [%data+?], {%r0, %r1, %r2, %r3};", "16", "8"},
           {"atom.global.add.u64 %rd0, [%data+?], 1;", "8", "4"},
           {"ld.shared.b64 %rd0, [dynamic+?];", "8", "4", with_shared},
           {".local .align ? .b8 depot[16]; ld.local.v2.b64 {%rd0, %rd1}, [depot];", "16", "8"}}) {
    catches(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned", twins);
  }
}

TEST_CASE("the stand-in refuses too many threads") {
  catches(invalid_value, "too large a block", [](bool planted) { run("", {1, 1024U + planted}); });
  catches(invalid_value, "more threads than .maxntid",
          [](bool planted) { launch(load("", ".maxntid 128"), 0, {1, 128U + planted}); });
}

TEST_CASE("the stand-in refuses too many blocks, or none") {
  // The largest grid would take minutes to run, so the launch is only recorded.
  catches(invalid_value, "too large a grid", [](bool planted) {
    CUstream stream = nullptr;
    CUdeviceptr data = 0;
    void* parameter = &data;
    must(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    must(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    must(cuLaunchKernel(load(""), 0x7FFFFFFFU + planted, 1, 1, 1, 1, 1, 0, stream, &parameter,
                        nullptr));
  });
  catches(invalid_value, "an empty grid", [](bool planted) { run("", {planted ? 0U : 1U}); });
}

TEST_CASE("the stand-in refuses too much shared memory") {
  catches(invalid_value, "cuLaunchKernel: too much shared memory",
          [](bool planted) { run("", {.shared_bytes = (48U << 10) + planted}); });
  catches(invalid_value, "cuFuncSetAttribute: too much shared memory", [](bool planted) {
    CUfunction kernel = load("");
    const unsigned bytes = (227U << 10) + planted;
    must(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes));
    launch(kernel, 0, {.shared_bytes = bytes});
  });
  catches(CUDA_ERROR_INVALID_PTX, "too much static shared memory",
          {".shared .b8 tile[?];", "49152", "49153"});
}

TEST_CASE("the stand-in refuses calls with no current context") {
  using Call = std::function<void(CUfunction, CUdeviceptr)>;
  for (const Call& call : std::vector<Call>{
           [](CUfunction kernel, CUdeviceptr data) { launch(kernel, data); },
           [](CUfunction, CUdeviceptr) { load(""); }, [](CUfunction, CUdeviceptr) { allocate(4); },
           [](CUfunction, CUdeviceptr data) { download(data, 1); },
           [](CUfunction, CUdeviceptr data) { must(cuMemFreeAsync(data, nullptr)); }}) {
    catches(CUDA_ERROR_INVALID_CONTEXT, "no current context", [&](bool planted) {
      CUfunction kernel = load(store_index);
      const CUdeviceptr data = allocate(256);
      if (planted) must(cuCtxPopCurrent(nullptr));
      call(kernel, data);
    });
  }
}

TEST_CASE("the stand-in gives each thread its own current context") {
  catches(CUDA_ERROR_INVALID_CONTEXT, "no current context", [](bool planted) {
    std::thread([&] {
      CUcontext context = nullptr;
      must(cuDevicePrimaryCtxRetain(&context, 0));
      if (!planted) must(cuCtxPushCurrent(context));
      run(store_index);
    }).join();
  });
}

TEST_CASE("the stand-in catches use of another device's memory") {
  catches(illegal_address, "another device's memory", [](bool planted) {
    const CUdeviceptr data = allocate(256);
    CUcontext context = nullptr;
    must(cuDevicePrimaryCtxRetain(&context, planted ? 1 : 0));
    must(cuCtxPushCurrent(context));
    launch(load(store_index), data);
  });
}

TEST_CASE("the stand-in catches races in shared memory") {
  const std::string warp_barrier = "bar.warp.sync -1;";
  for (const Twins& twins : std::vector<Twins>{
           {exchange(32), "bar.sync 0;", ""},
           {exchange(32), "barrier.sync 0;", warp_barrier},
           {exchange(1), warp_barrier, "shfl.sync.bfly.b32 %r2, %thread, 1, 31, -1;"},
           {"ld.shared.b32 %r0, [dynamic]; setp.eq.b32 %p0, %thread, 0; ?"
            "@%p0 st.shared.b32 [dynamic], 1;",
            "bar.sync 0;", ""},
           {"?.b32 [dynamic], 1;", "red.shared.or", "st.shared"},
           // Accesses of different widths race only where they overlap.
           {"setp.eq.b32 %p0, %thread, 0; @%p0 st.shared.b16 [dynamic], 1;"
            "@!%p0 ld.shared.b8 %r0, [dynamic+?];",
            "2", "1"},
           {"setp.eq.b32 %p0, %thread, 0; @%p0 st.shared.v2.b64 [dynamic], {1, 2};"
            "@!%p0 ld.shared.b32 %r0, [dynamic+?];",
            "16", "12"}}) {
    catches(CUDA_ERROR_LAUNCH_FAILED, "a race in shared memory",
            {twins.body, twins.right, twins.wrong, with_shared});
  }
}

TEST_CASE("the stand-in exposes a missing barrier in global memory by the order of warps") {
  const Twins twins{
      "setp.eq.b32 %p0, %thread, 0; @%p0 st.global.b32 [%data], 1; ?"
      "setp.eq.b32 %p1, %thread, 32; @%p1 ld.global.b32 %r0, [%data];"
      "@%p1 st.global.b32 [%own], %r0;",
      "bar.sync 0;", ""};
  passes([&] { expect(!varies(twins.text(false), {}) && run(twins.text(false))[32] == 1); });
  passes([&] { expect(varies(twins.text(true), {})); });
}

TEST_CASE("the stand-in varies the order of blocks and of lanes") {
  passes([] { expect(!varies("red.global.max.u32 [%data], %block;", {8, 1})); });
  passes([] { expect(varies("st.global.b32 [%data], %block;", {8, 1})); });
  passes([] { expect(!varies("red.global.max.u32 [%data], %thread;", {1, 32})); });
  passes([] { expect(varies("st.global.b32 [%data], %thread;", {1, 32})); });
}

TEST_CASE("the stand-in catches a divergent barrier or shuffle") {
  catches(CUDA_ERROR_ILLEGAL_INSTRUCTION, "not all threads reach this barrier",
          {"setp.lt.u32 %p0, %thread, ?; @%p0 bar.sync 0; bar.sync 0;", "64", "40"});
  catches(CUDA_ERROR_ILLEGAL_INSTRUCTION, "not all lanes of the mask reach",
          {"setp.lt.u32 %p0, %thread, ?; @%p0 shfl.sync.bfly.b32 %r0, %thread, 1, 31, -1;"
           "bar.sync 0;",
           "32", "16"});
}

TEST_CASE("the stand-in names an instruction that it does not know") {
  catches(CUDA_ERROR_INVALID_PTX, "unknown instruction 'sad.u32'",
          {"?.u32 %r0, 1, 2, 3;", "mad.lo", "sad"});
  catches(CUDA_ERROR_INVALID_PTX, "unknown instruction 'add.sat.s32'",
          {"?.s32 %r0, 1, 2;", "add", "add.sat"});
  catches(CUDA_ERROR_INVALID_PTX, "unknown instruction 'ld.global.L2::64B.b32'",
          {"ld.?.b32 %r0, [%own];", "global", "global.L2::64B"});
}

TEST_CASE("the stand-in poisons memory that nothing wrote") {
  passes([] {
    expect(download(allocate(4), 1)[0] == 0xFFFFFFFF);
    expect(run("ld.shared.b32 %r0, [dynamic]; st.global.b32 [%own], %r0;", with_shared)[0] ==
           0xFFFFFFFF);
  });
}

TEST_CASE("the stand-in reports a fault at later calls, and at all of them") {
  const Outcome outcome = in_child([] {
    CUdeviceptr data = 0;
    void* parameter = &data;
    must(cuLaunchKernel(load(store_index), 1, 1, 1, 1, 1, 1, 0, nullptr, &parameter, nullptr));
    for (int i = 0; i < 2; ++i) expect(cuStreamSynchronize(nullptr) == CUDA_ERROR_ILLEGAL_ADDRESS);
  });
  CHECK(outcome.error == CUDA_SUCCESS);
}

TEST_CASE("the stand-in sums a grid with shuffles, a barrier and atomics") {
  passes([] {
    const std::vector<unsigned> words = run(R"(
        mad.lo.u32 %r0, %block, 64, %thread;
        mov.b32 %r1, 16;
      fold:
        shfl.sync.bfly.b32 %r2, %r0, %r1, 31, -1;
        add.u32 %r0, %r0, %r2;
        shr.u32 %r1, %r1, 1;
        setp.ne.b32 %p0, %r1, 0;
        @%p0 bra fold;
        setp.eq.b32 %p1, %thread, 37;
        @%p1 st.shared.b32 [dynamic], %r0;
        bar.sync 0;
        setp.ne.b32 %p2, %thread, 0;
        @%p2 ret;
        ld.shared.b32 %r3, [dynamic];
        add.u32 %r0, %r0, %r3;
        atom.relaxed.gpu.global.add.u32 %r4, [%data], %r0;)",
                                            {5, 64, 4});
    expect(words[0] == 320 * 319 / 2);
  });
}

TEST_CASE("the stand-in counts what it does") {
  passes([] {
    run(store_index);
    expect(standInCount("launches") == 1 && standInCount("synchronizations") == 2);
    expect(standInCount("graph launches") == 0 && standInCount("matmuls") == 0);
    expect(standInCount("live bytes") == 256 && standInCount("anything else") == -1);
  });
}

TEST_CASE("the stand-in saves each module under STAND_IN_PTX_DIR") {
  std::string folder = std::filesystem::temp_directory_path() / "stand_in_XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  passes([&] {
    setenv("STAND_IN_PTX_DIR", folder.c_str(), 1);
    for (const char* body : {"", "ret;", ""}) load(body);
  });
  CHECK(std::distance(std::filesystem::directory_iterator(folder), {}) == 2);
  std::filesystem::remove_all(folder);
}
