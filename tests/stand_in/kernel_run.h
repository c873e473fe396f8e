// Runs hand-written PTX on the stand-in. A fault sticks to its process, as on a GPU, so each
// scenario runs in a child.
#pragma once

#include <cuda.h>

#include <functional>
#include <string>
#include <vector>

namespace stand_in::testing {

struct Outcome {
  int error;        ///< the first that the driver returned
  std::string log;  ///< what was written to the standard error
};

/// Runs `scenario` in a child process, with the context of device 0 current.
Outcome in_child(const std::function<void()>& scenario);

// The rest is for use inside a scenario. Each ends it at the driver's first error.

void must(CUresult result);

/// Ends the scenario with `wrong_result` unless the condition holds.
void expect(bool condition);
constexpr int wrong_result = -1;

CUdeviceptr allocate(std::size_t bytes);
std::vector<unsigned> download(CUdeviceptr address, std::size_t count);

/// A kernel of one parameter. The body finds that in `%data`, its indices in `%thread` and
/// `%block`,
/// `%own` at the thread's word of the data, dynamic shared memory at `dynamic`, and spare registers
/// `%p<4>`, `%r<8>` and `%rd<4>`.
CUfunction load(const std::string& body, const std::string& directives = "");

struct Shape {
  unsigned blocks = 1;
  unsigned threads = 64;
  unsigned shared_bytes = 0;
};

/// Launches, and waits for the end.
void launch(CUfunction kernel, CUdeviceptr data, Shape shape = {});

/// Runs a kernel on zeroed words, one for each thread of a block, and returns them.
std::vector<unsigned> run(const std::string& body, Shape shape = {});

}  // namespace stand_in::testing
