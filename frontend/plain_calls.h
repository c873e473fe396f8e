// What lets a call skip its general path.
#pragma once

#include <jit/detail/function_core.h>

#include "frontend/recording.h"
#include "frontend/trace.h"
#include "runtime/gpu.h"

namespace jit::frontend {

/// Whether a call can only run now, on the CPU, with no trace or tape to be told of it.
inline bool is_plainly_eager() {
  return Trace::current() == nullptr && Recording::current() == nullptr &&
         !runtime::gpus_are_in_use.load(std::memory_order_relaxed);
}

/// All that a function's signature is made of, in a form that a call is quickly held against.
class CallPattern {
 public:
  /// The call's key must not have its leaves' types yet.
  explicit CallPattern(const detail::flat_call& call)
      : statics_(call.signature), settings_(settings.word()) {
    for (const array* leaf : call.leaves) {
      const Tensor& values = Access::tensor_of(*leaf);
      leaves_.push_back({values.type(), Access::is_weak(*leaf), values.sizes()});
    }
  }

  [[nodiscard]] bool matches(const detail::flat_call& call) const {
    const auto is_alike = [](const Leaf& known, const array* leaf) {
      const Tensor& values = Access::tensor_of(*leaf);
      return values && values.type() == known.type && Access::is_weak(*leaf) == known.is_weak &&
             values.sizes() == known.sizes;
    };
    return std::ranges::equal(leaves_, call.leaves, is_alike) && settings_ == settings.word() &&
           statics_ == call.signature;
  }

 private:
  struct Leaf {
    dtype type;
    bool is_weak;
    shape sizes;
  };

  detail::key statics_;
  std::uint64_t settings_;
  std::vector<Leaf> leaves_;
};

}  // namespace jit::frontend
