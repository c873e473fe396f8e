#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "compiler/ir/builder.h"
#include "frontend/array_access.h"

namespace jit::frontend {

using Arrays = std::vector<array>;

/// What traced arrays keep alive of their trace.
struct TraceState {
  std::atomic<bool> is_open = true;
};

/// A traced function. The graph's parameters are its arguments, its captures, and last a
/// random key if it `draws` from the hidden one.
struct Closure {
  ir::Graph graph;
  Arrays captures;  ///< values of enclosing traces
  ir::Mask weak_outputs;
  bool draws = false;

  /// What one call passes after its own arguments.
  [[nodiscard]] Arrays hidden_arguments(const Site& site) const;
};

/// Records the operations that its thread runs while it is the innermost trace.
class Trace {
 public:
  /// What becomes of the numbers and concrete arrays that a trace meets.
  enum class Constants : std::uint8_t {
    folded,    ///< compiled in, as a `jit::function` promises
    as_outer,  ///< as in the enclosing trace; with none, kept apart so that `call_graph` lifts them
  };

  /// Runs `body` on stand-ins for arguments of these types.
  static Closure run(std::span<const ir::Type> types, const ir::Mask& weak, Constants constants,
                     const Site& site, const std::function<Arrays(const Arrays&)>& body);

  /// This thread's innermost trace, or null.
  static Trace* current();

  /// The trace, among this thread's, that a value belongs to. Throws `trace_error` if none is.
  static Trace& owner_of(const detail::traced_value& value, const Site& site);

  /// Makes operations run eagerly until the end of its scope.
  class Pause {
   public:
    Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    Trace* paused_;
  };

  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  ir::Builder& builder() { return builder_; }
  ir::Value value_of(const array& x, const Site& site);
  ir::Value value_of(Scalar number);
  array wrap(ir::Value value, bool weak = false);

  /// The key that each call is given, and how often it has been asked for.
  std::pair<array, std::int64_t> count_draw(const Site& site);

 private:
  explicit Trace(Constants constants);
  ~Trace();

  ir::Value constant(const Tensor& values);

  Trace* outer_;
  bool folds_constants_;
  std::shared_ptr<TraceState> state_ = std::make_shared<TraceState>();
  ir::Builder builder_;
  ir::Value key_;
  std::int64_t draws_ = 0;
  Arrays captures_;
  std::map<const detail::traced_value*, ir::Value> captured_;
};

/// The elements of an array that an eager operation is about to use.
const Tensor& concrete_elements(const array& x, const Site& site);

/// Throws the `trace_error` for a traced array that is out of its trace's reach.
[[noreturn]] void throw_escaped(const detail::traced_value& value, const Site& site);

/// Where a traced array came from, as a clause for an error message.
std::string origin_of(const detail::traced_value& value);

}  // namespace jit::frontend
