// A tape is a stretch of a graph that is being built anyway: the current trace, or else the
// recording. To differentiate, it cuts out what lies between the sources and the targets.
#pragma once

#include <set>
#include <thread>

#include <jit/detail/tape_sources.h>

#include "frontend/derivatives.h"
#include "frontend/recording.h"

namespace jit::frontend {

class Tape {
 public:
  enum class Variables : bool { ignored, watched };

  explicit Tape(Variables variables);
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape() { stop(); }

  /// Whether any tape is on in this thread.
  static bool is_any_on();

  /// `x`, as an array that tapes tell apart from it, and know to be made from it.
  static array distinct(const array& x, const Site& site);

  /// What was just read from a variable, as an array that the tapes here watch.
  static array note_read(const Variable& variable, array value, const Site& site);

  /// Throws unless this is the thread and the trace that made it, as all that follows needs.
  void require_own_level(const Site& site) const;

  /// Returns whether `x` is new to it.
  bool watch(const array& x, const Site& site);
  void stop();

  /// `distinct(x)`, watched. This tape alone does not know it to be made from `x`.
  array twin_of(const array& x, const Site& site);
  bool are_same(const array& a, const array& b, const Site& site);

  /// Whether a value that was read from a variable may have been made from one that is watched.
  [[nodiscard]] bool may_pass_through(const Variable& variable);

  Differentiable between(const std::vector<detail::tape_source>& sources, const Arrays& targets,
                         const Site& site);

 private:
  class Cut;

  [[nodiscard]] bool is_here() const;
  ir::Builder& builder();
  ir::Value value_of(const array& x, const Site& site);
  std::optional<array> saved(ir::NodeId node);

  Trace* trace_;
  std::shared_ptr<TraceState> trace_state_;
  std::shared_ptr<Recording> recording_;
  std::thread::id thread_ = std::this_thread::get_id();
  Variables variables_;
  ir::NodeId first_;
  Tape* older_;
  std::optional<ir::NodeId> end_;
  std::map<ir::NodeId, ir::NodeId> watched_;  ///< each, and the first node whose use of it counts
  std::set<ir::NodeId> twins_;
  std::multimap<std::int64_t, ir::NodeId> readings_;  ///< by the variable's number
};

}  // namespace jit::frontend
