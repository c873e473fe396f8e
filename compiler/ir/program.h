// A planned graph: buffers, and the steps that run on them in order. The body of a loop or a branch
// is a program too, whose arguments and results are in the memory of the one around it.
#pragma once

#include <array>
#include <map>

#include "compiler/ir/kernel.h"

namespace jit::ir {

/// The largest array that a loop keeps in registers.
inline constexpr std::int64_t largest_local_bytes = 256;
/// A region with more results keeps them all in memory, which bounds the stack.
inline constexpr std::size_t most_local_results = 128;

struct Buffer {
  enum class Kind : std::uint8_t {
    unused,
    external,   ///< an argument, a constant or a result: entry number `slot` of the caller's table
    temporary,  ///< at byte `offset` of the workspace
    scratch,    ///< at byte `offset` of the running thread's scratch space
    local,      ///< in registers, or else on the stack
  };

  Kind kind = Kind::unused;
  dtype element = bool_;
  Dim count{};
  int slot = 0;
  Dim offset{};
  std::string reason{};  ///< why a temporary was not fused away

  [[nodiscard]] Dim bytes() const { return count * itemsize(element); }
};

/// Whether so many bytes are few enough for a local buffer.
bool fits_locally(const Dim& bytes);

/// Stops the program if element 0 of `verdict` is 0. The elements after it are the details.
struct Check {
  BufferId verdict;
  Failure failure;
  Location location;
};

/// Has the caller perform an effect.
struct Request {
  runtime::Effect effect;
  std::vector<BufferId> operands;
};

/// Has a GPU's library multiply matrices: `runtime::MatrixProduct`, before its sizes are known.
struct Product {
  struct Matrices {
    BufferId buffer;
    Dim offset;
    Dim batch_stride;
    Dim row_stride;
    Dim column_stride;
  };

  std::array<Matrices, 3> operands;  ///< left, right and result
  Dim batches;
  Dim rows;
  Dim columns;
  Dim depth;
  Location location{};
};

/// Has LAPACK or cuSOLVER work on records: `runtime::LibraryCall`, before its sizes are known.
struct LibraryCall {
  Routine routine;
  dtype type;
  std::vector<BufferId> buffers;  ///< the records, and then what is given with them
  Dim batches;
  Dim rows;
  Dim columns;
  Location location{};
};

/// Has a group of processes run a collective: `runtime::ExchangeRequest`, before its sizes are
/// known.
struct Exchange {
  Collective collective;
  Type operand;
  std::vector<BufferId>
      buffers;             ///< the operand, the result, and those of the steps joined to this
  bool is_joined = false;  ///< to the next step, with which it is sent
};

/// Who takes the steps of a program.
enum class Runner : std::uint8_t {
  thread,  ///< one thread, of the CPU or of a GPU, which keeps small arrays in registers
  block,   ///< the threads of one block of a GPU, in step
  host,    ///< the CPU, which launches each kernel on a GPU
};

/// The threads of a `Runner::block`.
inline constexpr int block_threads = 256;

struct Program;

/// Runs a region. A carried result is left in its operand's buffer.
struct Control {
  Op op;
  RegionPointer region;
  std::vector<BufferId> operands;
  std::vector<BufferId> results;
  std::vector<Program> bodies;
  /// By result: where a body makes a large carry that it cannot make in place.
  std::map<std::size_t, BufferId> spares{};
  /// For the bodies' temporaries. A `recompute` whose needs follow its size allocates instead.
  std::optional<BufferId> workspace{};
  Runner runner = Runner::thread;  ///< of the bodies
  /// A scan without carries, whose every step has a runner and a workspace of its own.
  bool is_parallel = false;

  /// Whether a carry or a result of so many bytes is made in a local buffer.
  [[nodiscard]] bool keeps_locally(const Dim& bytes) const {
    return runner == Runner::thread && fits_locally(bytes) && results.size() <= most_local_results;
  }
};

using Step = std::variant<Kernel, Check, Request, Control, Product, LibraryCall, Exchange>;

/// Whether a library does a step's work.
inline bool is_in_a_library(const Step& step) {
  return std::holds_alternative<Product>(step) || std::holds_alternative<LibraryCall>(step);
}

/// Whether a step counts as a kernel, as a library's work does.
inline bool is_kernel(const Step& step) {
  return std::holds_alternative<Kernel>(step) || is_in_a_library(step);
}

/// What is known of a program's arguments, and what it may do with their memory.
struct Arguments {
  Mask writable{};  ///< for what it computes from them; none if this is empty
  /// Outputs that replace a writable argument, and so had best end up in its memory.
  std::vector<Region::Carry> replaced{};
  bool may_be_rows = false;  ///< of larger arrays, as a body's are, and so not aligned
  /// What to expect of each symbolic size. A GPU's code is shaped for these, but right for others.
  std::vector<std::int64_t> typical_sizes{};
  std::vector<std::int64_t> largest_sizes{};  ///< what each never exceeds, if that is known
};

/// Why a value and one of its readers are in different nests.
struct Refusal {
  Location value;
  Location reader;
  std::string_view root;   ///< why the value is computed in one place, and not where it is read
  std::string_view cause;  ///< why that place is not the reader's nest
};

struct Program {
  std::vector<Buffer> buffers;
  /// What the entry point checks of its sizes, before it does anything else.
  std::vector<std::pair<Requirement, Location>> requirements;
  std::vector<Step> steps;
  std::vector<Tensor> constants;
  std::vector<BufferId> outputs;
  int argument_count = 0;
  std::vector<std::size_t> overwritten;  ///< the arguments that it writes to
  int size_count = 0;                    ///< of symbolic sizes, which are numbered from 0
  Dim workspace_bytes;
  std::vector<Refusal> refusals;

  BufferId add_buffer(Buffer::Kind kind, dtype element, Dim count, std::string reason = {});
  [[nodiscard]] int kernel_count() const;

  /// Whether an output ends up in the memory of an argument.
  [[nodiscard]] bool leaves_in_place(Region::Carry carry) const;
};

using Steps = std::span<const Step>;

/// Calls `visit` on every step, those of bodies too, in the order of the text.
void for_each_step(Steps steps, const std::function<void(const Step&)>& visit);
inline void for_each_step(const Program& program, const std::function<void(const Step&)>& visit) {
  for_each_step(program.steps, visit);
}

/// Those of bodies count too.
std::int64_t count_steps(Steps steps);

inline constexpr std::int64_t most_steps_in_a_function = 512;
/// Whether a CPU takes these steps in several functions, which can share no local buffer.
inline bool is_long(Steps steps) { return count_steps(steps) > most_steps_in_a_function; }

/// What a call can fail with, by the number that it reports: the requirements, then the checks.
std::vector<runtime::Check> checks_of(const Program& program);

/// The buffers that a step touches.
std::vector<BufferId> buffers_of(const Step& step);

/// The most workspace that one of a control's bodies needs.
Dim workspace_of(const Control& control);

}  // namespace jit::ir
