// A decoded kernel. Each thread has a frame of 64-bit words that holds its registers, the kernel's
// constants and its local memory, so every operand is a slot of the frame. A handler reads only as
// many low bits as its type has, and extends what it writes according to its type.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace stand_in {

using Word = std::uint64_t;
using Slot = std::uint32_t;

// Both are NaN in every floating-point format.
constexpr Word poison_word = 0x7FF57FA57FA57FA5;
constexpr unsigned char poison_byte = 0xFF;

/// The slots with which every frame begins.
namespace fixed {
constexpr Slot thread = 0, block_size = 1, block = 2, grid_size = 3, lane = 4, warp = 5;
constexpr Slot carry = 6, discard = 7, count = 8;
}  // namespace fixed

/// The errors of a running kernel, with the driver's numbers.
enum class FaultCode : std::uint16_t {
  illegal_address = 700,
  illegal_instruction = 715,
  misaligned_address = 716,
  launch_failed = 719,
};

/// Thrown by work on the device.
struct Fault {
  FaultCode code;
  std::string cause;
};

enum class Space : std::uint8_t { generic, global, shared, local, parameter };

struct Type {
  enum Kind : std::uint8_t {
    untyped,
    unsigned_integer,
    signed_integer,
    floating,
    brain,
    predicate
  };
  Kind kind = untyped;
  std::uint8_t bits = 0;

  bool is_float() const { return kind == floating || kind == brain; }
  bool operator==(const Type&) const = default;

  /// Extends the low bits of `word` as this type does.
  Word extend(Word word) const {
    const int spare = 64 - bits;
    word <<= spare;
    return kind == signed_integer ? static_cast<std::int64_t>(word) >> spare : word >> spare;
  }
};

constexpr Type word_type{Type::untyped, 64};
constexpr Type float32{Type::floating, 32};
constexpr Type float64{Type::floating, 64};

struct Instruction;
struct Thread;

/// Runs an instruction and returns the next, or null when the thread exits or must wait.
using Handler = const Instruction* (*)(const Instruction*, Word* frame, Thread&);

struct Instruction {
  Handler run = nullptr;
  std::array<Slot, 6> slots{};  // the destination comes first
  std::int32_t offset = 0;      // of an address, or the distance of a jump
  std::uint32_t line = 0;
  Type type{};
  Type source_type{};
  Space space = Space::generic;
  std::uint8_t count = 1;  // lanes of an access
  std::uint8_t mode = 0;   // an enumerator of the handler's own
};

/// A shared, local or parameter variable. Each has a window of addresses to itself, so that an
/// overrun cannot land in a neighbour, and is aligned no better than it was declared.
struct Variable {
  static constexpr int window_bits = 20;
  static constexpr Word generic_base = Word{0x0CE} << 52;

  std::string name;
  Space space;
  Word address;
  Word offset;  // in the block's shared memory, the frame or the parameter buffer
  Word size;
  bool dynamic;  // sized by the launch, and placed after the static shared memory
};

struct Kernel {
  std::string name;
  std::vector<Instruction> code;
  std::vector<Word> initial_frame;
  std::vector<Variable> variables;  // the parameters come first
  std::size_t parameter_count = 0;
  Word parameter_bytes = 0;
  Word static_shared_bytes = 0;
  // Races are tracked in units of the narrowest access that can reach shared memory.
  int shared_unit_bits = 4;
  Word most_threads = 1024;
  Word required_threads = 0;
};

/// A word that converts to whichever type a handler asks for.
struct Value {
  Word word;

  template <class T>
  operator T() const {
    if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(word));
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(word);
    } else if constexpr (std::is_same_v<T, bool>) {
      return (word & 1) != 0;
    } else {
      return static_cast<T>(word);
    }
  }
};

template <class T>
Word to_word(T value) {
  if constexpr (std::is_same_v<T, float>) {
    // A GPU's single-precision arithmetic has only one NaN.
    return __builtin_isnan(value) ? 0x7FFFFFFF : std::bit_cast<std::uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

/// The handler that stores `Function`, a lambda without captures, of an instruction's sources.
template <class Function>
const Instruction* apply(const Instruction* instruction, Word* frame, Thread& /*thread*/) {
  const Slot* slots = instruction->slots.data();
  const Value a{frame[slots[1]]}, b{frame[slots[2]]}, c{frame[slots[3]]}, d{frame[slots[4]]};
  const Function function;
  if constexpr (requires { function(a); }) {
    frame[slots[0]] = to_word(function(a));
  } else if constexpr (requires { function(a, b); }) {
    frame[slots[0]] = to_word(function(a, b));
  } else if constexpr (requires { function(a, b, c); }) {
    frame[slots[0]] = to_word(function(a, b, c));
  } else {
    frame[slots[0]] = to_word(function(a, b, c, d));
  }
  return instruction + 1;
}

template <class Function>
Handler handler_of(Function /*function*/) {
  return apply<Function>;
}

inline float flushed(float value) {
  return __builtin_fabsf(value) < 0x1p-126F ? __builtin_copysignf(0, value) : value;
}

}  // namespace stand_in
