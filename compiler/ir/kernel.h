// The kernels that a graph becomes once it is fused, over flat buffers. A kernel is a
// grid of independent tasks; a task is a tree of loops with a `Nest` at each leaf; a nest is scalar
// code over a box of indices. Movement ops are gone: they have become the offsets of loads.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "compiler/ir/graph.h"

namespace jit::ir {

/// A position in `Program::buffers`. The buffer of a graph's node has the node's number.
using BufferId = int;

/// A position in `Nest::body`.
using InstructionId = int;
inline constexpr InstructionId no_instruction = -1;

struct Instruction {
  enum class Kind : std::uint8_t {
    literal,
    index,    ///< `index`, as an int64
    load,     ///< `buffer[index]`, or zero where `guard` is false
    compute,  ///< the elementwise primitive `op`
    reduce,   ///< `op` over the reduced axes, of one operand or of the product of two
    store,    ///< `buffer[index] = operands[0]`, unless `guard` is false
  };

  Kind kind;
  dtype type;
  /// Runs at every point of the nest's reduced axes. The others run once after them, and see inner
  /// values only through a `reduce`.
  bool inner = false;
  Op op = Op::add;
  NodeIds operands{};
  Scalar literal{};
  BufferId buffer = -1;
  Dim index{};
  InstructionId guard = no_instruction;
  Location location{};
  bool is_atomic = false;  ///< a store that combines its value with the element, by `op`

  [[nodiscard]] bool is_access() const { return kind == Kind::load || kind == Kind::store; }
};

struct Axis {
  enum class Role : std::uint8_t {
    parallel,
    reduced,
    sequential,  ///< two steps may write to one place, so they run one at a time, in order
  };

  Dim variable;
  Dim extent;  ///< may depend on the variables of enclosing loops
  Role role = Role::parallel;
  int lanes = 1;   ///< above 1 on at most one axis of a nest
  int unroll = 1;  ///< how many elements, or vectors, the register tile spans

  /// What `extent` never exceeds, wherever the enclosing loops are.
  [[nodiscard]] const Dim& bound() const { return variable.as_atom()->left; }
  [[nodiscard]] int step() const { return lanes * unroll; }
  [[nodiscard]] bool is_reduced() const { return role == Role::reduced; }
};

/// The threads of a GPU's block that share one reduction: those whose numbers differ only in
/// `thread / spacing % size`. Both are powers of two. The first of them runs the epilogue.
struct Team {
  int size = 1;
  int spacing = 1;
  BufferId exchange = -1;  ///< if they are in several warps: scratch, with a vector for each thread
};

inline constexpr int warp_size = 32;

struct Nest {
  std::vector<Axis> axes;  ///< outermost first, but reduced axes always run inside the others
  std::vector<Instruction> body;
  /// A matmul's sum needs only a BLAS's accuracy, where others keep that of pairwise summation.
  bool is_matmul = false;
  bool is_convolution = false;  ///< a matmul whose factors are plain loads, one of them in windows
  /// The nest ends in a store of keys, which are to be sorted along its last axis.
  bool is_sort = false;
  bool stores_order = false;  ///< a sort stores where each key came from, and not the key
  /// Its sequential axes are those of a scatter, and not of a running total.
  bool is_scatter = false;

  // On a GPU every thread of a block comes to every nest, and does its own part.
  Dim runs = 1;        ///< 0 in a thread that has no part
  bool waits = false;  ///< for the whole block to get here
  Team team{};
};

/// The one reduction of a matmul.
InstructionId sum_in(const Nest& nest);

struct Statement;

struct Loop {
  Axis axis;
  std::vector<Statement> body;
  /// Unless this is 0, threads share the steps. The kernel's own `shares` must then be 0.
  Dim shares{};
  BufferId condition = -1;  ///< if there is one, the loop runs only if its first bool is true
};

struct Statement : std::variant<Nest, Loop> {
  using variant::variant;
};

struct Kernel {
  std::vector<Axis> grid;  ///< one task for each point
  std::vector<Statement> body;
  /// The work, in units of the least that is worth sharing among threads.
  Dim shares;
  Dim scratch_bytes;
  bool is_inlined = false;  ///< into the loop around it, where its buffers can be registers
  /// On a GPU a task is a block of this many threads, and scratch space is its shared memory.
  int threads = 1;
  /// Its nests before they were scheduled, which give it its name and its counts of work.
  std::vector<Nest> origins{};
};

/// A thread's number in a block of `threads`.
inline Dim thread_variable(int threads) { return Dim::axis(2 * max_rank, threads); }

/// The number of tasks.
Dim task_count(const Kernel& kernel);

/// Calls `visit` on every nest below `body`, in order.
template <class Statements, class Visit>
void for_each_nest(Statements& body, const Visit& visit) {
  for (auto& statement : body) {
    if (auto* loop = std::get_if<Loop>(&statement)) {
      for_each_nest(loop->body, visit);
    } else {
      visit(std::get<Nest>(statement));
    }
  }
}

/// Whether a kernel runs on the calling thread, whatever its sizes turn out to be.
inline bool is_serial(const Kernel& kernel) { return kernel.grid.empty() || kernel.shares == 0; }

/// Whether threads may share the steps of some loop below `body`.
bool has_shared_loop(const std::vector<Statement>& body);

/// The buffers that a kernel touches, in order of first mention.
std::vector<BufferId> buffers_of(const Kernel& kernel);

/// The instructions whose values `instruction` reads: as operands, as its guard or in its index.
NodeIds inputs_of(const Instruction& instruction);

/// A set of a nest's axes, one bit for each.
using AxisSet = std::uint64_t;

constexpr bool has_axis(AxisSet set, std::size_t axis) { return ((set >> axis) & 1) != 0; }

/// For each instruction, the axes along which its value may change.
std::vector<AxisSet> dependences(const Nest& nest);

/// Whether a load with this stride is cheaper as whole vectors and a shuffle than lane by lane.
constexpr bool is_short_stride(std::int64_t stride, int lanes) {
  return stride >= 2 && stride <= 4 && 2 * stride <= lanes;
}

/// How far an instruction's index moves with each step along `axis`; none if that varies.
std::optional<Dim> stride_along(const Nest& nest, const std::vector<AxisSet>& dependences,
                                InstructionId id, std::size_t axis);

}  // namespace jit::ir
