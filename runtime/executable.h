#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <jit/detail/tensor.h>

#include "runtime/diagnostics.h"
#include "runtime/effect.h"
#include "runtime/gpu.h"
#include "runtime/host.h"

namespace jit::runtime {

using Tensor = detail::tensor;

/// What one row of a profile is about.
struct ClockedKernel {
  std::string name;
  std::vector<Location> lines;
  bool is_counted;  ///< its bytes and flops are known
};

/// Loaded machine code, and what it takes to call it.
struct Executable {
  /// Where one of the graph's outputs is found after a call. An output that is an argument, a
  /// constant or another output shares its memory, as does one that overwrites an argument.
  struct Output {
    std::size_t buffer;  ///< among the arguments, constants and results
    dtype type;
    shape sizes;  ///< unused where the caller gives the shape
  };

  EntryFunction entry = nullptr;
  std::shared_ptr<void> code;  ///< unloads it when dropped
  /// On `place`, but for borrowed memory, which may change and so is uploaded at each call.
  std::vector<Tensor> constants;
  std::vector<Output> outputs;  ///< results are numbered by their first appearance here
  std::vector<Check> checks;
  std::vector<std::size_t> overwritten;  ///< the arguments that the code writes to
  std::vector<Effect> effects{};

  device place{};  ///< of all its buffers
  std::shared_ptr<GpuModule> module{};
  std::vector<GpuKernel> kernels{};
  bool has_while_loop = false;
  bool has_collectives = false;

  /// The same code with a clock around each kernel, which runs in its place under a profiler.
  std::function<const Executable&()> with_clocks{};
  std::vector<ClockedKernel> clocked{};  ///< in that code, what each clock times

  /// The value of each symbolic size in one call, and the shapes that these give the outputs.
  struct Extents {
    using Sizes = detail::small_vector<std::int64_t, 4>;
    Sizes sizes;
    detail::small_vector<shape, 4> outputs;
  };

  /// Calls the code, and fills `values` with its outputs. Code that prints or has variables needs
  /// a `handler`, and code with symbolic shapes its `extents`.
  void call(std::span<const Tensor* const> arguments, std::span<Tensor> values,
            const Site& caller = {}, EffectHandler* handler = nullptr,
            const Extents* extents = nullptr) const;

  /// Calls the code on `buffers`, laid out as `EntryFunction` says. A failed check that has no
  /// location of its own is reported at `caller`. On a GPU the work is only queued.
  void run(void* const* buffers, const std::int64_t* sizes, const Site& caller = {},
           EffectHandler* handler = nullptr) const;
};

/// Throws `limit_error` for matrices that are too large for the library.
void require_within_limits(const LibraryCall& call);

/// Memory for a result. Throws `limit_error`, naming the call, if there is none.
Tensor allocate_result(dtype type, const shape& sizes, const Site& caller, device place = {});

}  // namespace jit::runtime
