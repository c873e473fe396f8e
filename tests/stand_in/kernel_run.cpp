#include "tests/stand_in/kernel_run.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <stdexcept>

namespace stand_in::testing {
namespace {

constexpr std::string_view error_label = "first error: ";

[[noreturn]] void finish(int error) {
  std::fprintf(stderr, "%s%d\n", std::string(error_label).c_str(), error);
  _exit(0);
}

// An exception must not unwind into the child's copy of the test runner.
// NOLINTNEXTLINE(bugprone-exception-escape)
[[noreturn]] void play(const std::function<void()>& scenario) noexcept {
  for (const int number : {SIGABRT, SIGSEGV}) std::signal(number, SIG_DFL);
  CUcontext context = nullptr;
  must(cuInit(0));
  must(cuDevicePrimaryCtxRetain(&context, 0));
  must(cuCtxPushCurrent(context));
  scenario();
  finish(CUDA_SUCCESS);
}

}  // namespace

Outcome in_child(const std::function<void()>& scenario) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::runtime_error("cannot make a pipe");
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    play(scenario);
  }
  close(ends[1]);
  std::string log;
  for (char character = 0; read(ends[0], &character, 1) == 1;) log += character;
  close(ends[0]);
  waitpid(child, nullptr, 0);
  const std::size_t label = log.rfind(error_label);
  if (label == std::string::npos) throw std::runtime_error("the scenario crashed: " + log);
  return {std::stoi(log.substr(label + error_label.size())), log.substr(0, label)};
}

void must(CUresult result) {
  if (result != CUDA_SUCCESS) finish(result);
}

void expect(bool condition) {
  if (!condition) finish(wrong_result);
}

CUdeviceptr allocate(std::size_t bytes) {
  static CUmemoryPool pool = nullptr;
  if (!pool) {
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    must(cuMemPoolCreate(&pool, &properties));
  }
  CUdeviceptr address = 0;
  must(cuMemAllocFromPoolAsync(&address, bytes, pool, nullptr));
  return address;
}

std::vector<unsigned> download(CUdeviceptr address, std::size_t count) {
  std::vector<unsigned> words(count);
  must(cuMemcpyDtoHAsync(words.data(), address, count * sizeof(unsigned), nullptr));
  return words;
}

CUfunction load(const std::string& body, const std::string& directives) {
  const std::string text = R"(
    .version 8.1
    .target sm_90
    .address_size 64
    .extern .shared .align 16 .b8 dynamic[];
    .visible .entry planted(.param .u64 data) )" +
                           directives + R"( {
      .reg .pred %p<4>;
      .reg .b32 %thread, %block, %r<8>;
      .reg .b64 %data, %own, %rd<4>;
      ld.param.b64 %data, [data];
      mov.u32 %thread, %tid.x;
      mov.u32 %block, %ctaid.x;
      mad.wide.u32 %own, %thread, 4, %data;
    )" + body + "\nret; }";
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  must(cuModuleLoadDataEx(&module, text.c_str(), 0, nullptr, nullptr));
  must(cuModuleGetFunction(&kernel, module, "planted"));
  return kernel;
}

void launch(CUfunction kernel, CUdeviceptr data, Shape shape) {
  void* parameter = &data;
  must(cuLaunchKernel(kernel, shape.blocks, 1, 1, shape.threads, 1, 1, shape.shared_bytes, nullptr,
                      &parameter, nullptr));
  must(cuStreamSynchronize(nullptr));
}

std::vector<unsigned> run(const std::string& body, Shape shape) {
  const std::size_t bytes = shape.threads * sizeof(unsigned);
  const CUdeviceptr data = allocate(bytes);
  must(cuMemsetD8Async(data, 0, bytes, nullptr));
  launch(load(body), data, shape);
  return download(data, shape.threads);
}

}  // namespace stand_in::testing
