#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "compiler/ir/builder.h"
#include "frontend/settings.h"
#include "frontend/variable_state.h"

namespace jit::frontend {

using Arrays = std::vector<array>;

/// What traced arrays keep alive of their trace.
struct TraceState {
  std::atomic<bool> is_open = true;
};

/// What a graph takes from its surroundings, as its last parameters, and leaves in them, as its
/// last outputs.
struct Context {
  Arrays captures;     ///< values of enclosing traces, and arrays that a tape follows
  bool draws = false;  ///< from the hidden random key, so it is given a key
  Variables reads;
  Variables writes;  ///< in the order of `reads`, which lacks only those that the graph creates

  [[nodiscard]] bool creates(const Variable& written) const;
};

/// A traced function.
struct Closure {
  ir::Graph graph;
  Context context;
  ir::Mask weak_outputs;           ///< of the function's own outputs
  bool creates_variables = false;  ///< even if none outlives it
  /// The inexact arrays that are compiled in. It is of no use to a tape that watches one of them.
  std::vector<Tensor> constants{};
};

/// Records the operations that its thread runs while it is the innermost trace.
class Trace {
 public:
  enum class Kind : std::uint8_t {
    function,  ///< numbers and concrete arrays are compiled in, here and in the traces inside
    plain,     ///< outside a function they are kept apart, so that `call_graph` lifts them
    mapped,    ///< under vmap, so it may write only to its own variables
    body,      ///< of a loop or a branch, so its own variables must end with it
  };

  /// Runs `body` on stand-ins for arguments of these types.
  static Closure run(std::span<const ir::Type> types, const ir::Mask& weak, Kind kind,
                     const Site& site, const std::function<Arrays(const Arrays&)>& body);

  /// This thread's innermost trace, or null.
  static Trace* current() { return innermost; }

  /// The trace, among this thread's, that a value belongs to. Throws `trace_error` if none is.
  static Trace& owner_of(const detail::traced_value& value, const Site& site);

  /// Whether a trace is one of this thread's.
  static bool is_within(const TraceState& state);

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
  [[nodiscard]] const std::shared_ptr<TraceState>& state() const { return state_; }

  ir::Value value_of(const array& x, const Site& site);
  ir::Value value_of(Scalar number);
  array wrap(ir::Value value, bool weak = false);

  /// Whether there is a symbolic size yet, in this trace or one that is nested with it.
  [[nodiscard]] bool has_symbols() const { return root_.is_symbolic_ || root_.measures_ > 0; }

  /// A new size, whose value is `count`.
  ir::Dim measure(ir::Value count);

  /// Where the true elements of each mask are, by its node. Asked twice, a mask has one size.
  std::map<ir::NodeId, ir::Value> positions_in_masks;
  /// Which nodes `try_known` can compute, as far as it has looked.
  ir::Mask known_nodes;

  /// The array that a parameter captures, or null.
  [[nodiscard]] const array* captured_by(ir::NodeId parameter) const;

  /// `value_of`, but from now on a concrete array is that one node wherever it is used.
  ir::Value follow(const array& x, const Site& site);

  /// What stands for a concrete array that this trace, or one around it, follows; or null.
  [[nodiscard]] const array* stand_in_for(const Tensor& values) const;

  /// Notes that a concrete array is compiled into this trace, and so into those around it.
  void note_constant(const Tensor& values);

  /// The key that each call is given, and how often it has been asked for.
  std::pair<array, std::int64_t> count_draw(const Site& site);
  [[nodiscard]] bool draws() const { return draws_ > 0; }

  // A variable's value goes from node to node like any other.
  void create(const Variable& variable, const array& x, const Site& site);
  array read(const Variable& variable, const Site& site);
  void write(const Variable& variable, const array& x, const Site& site);

  /// Gives the variables that `context` writes the last of `outputs`, and returns the others.
  Arrays take_outputs(const Context& context, const ir::Values& outputs, const Site& site);

 private:
  struct Held {
    Variable variable;
    ir::Value parameter;  ///< empty if this trace creates it
    ir::Value now;
    bool is_written;
  };

  struct Capture {
    array captured;
    ir::Value parameter;
  };

  explicit Trace(Kind kind);
  ~Trace();

  ir::Value constant(const Tensor& values);
  ir::Value capture(const array& x, const void* owner, ir::NodeId node, const Site& site);
  Held& held(const Variable& variable, const Site& site);
  Closure finish(ir::Values parameters, const Arrays& results, const Site& site);

  [[nodiscard]] ir::Graph with_sizes_enclosed(const ir::Graph& graph, const Site& site) const;

  [[gnu::tls_model("local-dynamic")]] static inline constinit thread_local Trace* innermost =
      nullptr;

  Trace* outer_;
  Trace& root_;  ///< the outermost, which numbers the measured sizes
  bool is_symbolic_ = false;
  int measures_ = 0;
  int earlier_measures_;
  Kind kind_;
  bool folds_constants_;
  std::shared_ptr<TraceState> state_ = std::make_shared<TraceState>();
  ir::Builder builder_;
  ir::Value key_;
  std::int64_t draws_ = 0;
  std::vector<Capture> captures_;
  std::map<std::pair<const void*, ir::NodeId>, ir::Value> captured_;
  std::map<const void*, std::pair<Tensor, array>> followed_;  ///< by identity
  std::vector<Tensor> constants_;
  std::vector<Held> variables_;
  std::map<std::int64_t, std::size_t> variable_positions_;  ///< by number
};

/// Whether loops and branches are C++'s own, for a debugger.
inline bool runs_on_host() { return is_disabled() && Trace::current() == nullptr; }

/// The elements of an array that an eager operation is about to use.
const Tensor& concrete_elements(const array& x, const Site& site);

/// Throws the `trace_error` for a traced array that is out of its trace's reach.
[[noreturn]] void throw_escaped(const detail::traced_value& value, const Site& site);

/// Where a traced array came from, as a clause for an error message.
std::string origin_of(const detail::traced_value& value);

}  // namespace jit::frontend
