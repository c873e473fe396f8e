// What eager code computes while a tape is on, as a graph beside the values. Arrays stay concrete,
// and are known by the identity of their tensors. All the tapes that are on in a thread share one
// recording, so each sees the derivatives that the others take.
#pragma once

#include <unordered_map>

#include "compiler/ir/builder.h"
#include "frontend/array_access.h"

namespace jit::frontend {

class Recording {
 public:
  /// This thread's, while an eager tape is on; otherwise null.
  static Recording* current() { return of_this_thread; }

  /// The current recording, or a new one, which stays current until `leave` is called as often.
  static std::shared_ptr<Recording> join();
  void leave();

  ir::Builder& builder() { return builder_; }

  /// Whether what is computed from these elements is recorded.
  [[nodiscard]] bool follows(const Tensor& values) const {
    return nodes_.contains(values.identity());
  }

  /// The node of an array that is followed, or else a new parameter that holds it.
  ir::Value value_of(const Tensor& values);

  /// The same, but the array is followed from now on, and its value is never given up.
  ir::Value follow(const Tensor& values);

  /// Follows `values` as what `node` gave. Returns them with an identity that no other array has.
  Tensor note(ir::Value node, const Tensor& values);

  /// The value of a node, if it was kept. That of a parameter always is.
  [[nodiscard]] Tensor saved(ir::NodeId node) const;

  /// Runs a write whose result replaces `target`, without holding on to its value, so that it can
  /// happen in place.
  array giving_up(const Tensor& target, const std::function<array()>& write);

 private:
  struct Entry {
    ir::NodeId node;
    bool is_pinned;
  };

  void save(ir::NodeId node, Tensor values);

  [[gnu::tls_model(
      "local-dynamic")]] static inline constinit thread_local Recording* of_this_thread = nullptr;

  std::weak_ptr<Recording> self_;
  int tapes_ = 0;
  ir::Builder builder_;
  std::vector<Tensor> saved_;  ///< by node
  std::unordered_map<const void*, Entry> nodes_;
};

/// Whether the current recording follows these elements.
inline bool is_recorded(const Tensor& values) {
  return Recording::current() != nullptr && values && Recording::current()->follows(values);
}

/// Whether any tape, eager or traced, does. Their value must then not be looked at and passed on.
bool is_followed(const Tensor& values);

/// `part`, which is the elements of `whole` from number `first` on, known to be so to any
/// recording.
Tensor noted_as_part(const Tensor& part, const Tensor& whole, std::int64_t first);

}  // namespace jit::frontend
