// The files in this folder are the glue between a C caller and an entry point. They are not linked
// into arrayjit: Clang compiles them to bitcode, and each ahead-of-time library gets the parts that
// it uses, compiled for its processor. So they call only the C library, throw nothing, and avoid
// what differs between 64-bit processors, such as va_list and structs passed by value.
//
// This header is what the glue is told about a function. compiler/aot/description.cpp writes these
// structs word by word, so every field has 8 bytes. Start reading the glue at call.cpp.
#pragma once

#include <cstdint>

#include "runtime/host.h"

namespace jit::glue {

class Call;

template <class T>
struct List {
  const T* first;
  std::int64_t count;

  [[nodiscard]] const T* begin() const { return first; }
  [[nodiscard]] const T* end() const { return first + count; }
  const T& operator[](std::int64_t i) const { return first[i]; }
};

/// An input or an output.
struct Array {
  const char* name;
  std::int64_t argument;  ///< among those of the C function, not counting the host
  std::int64_t buffer;    ///< in the entry point's table
  /// Its size depends on data. Its argument then takes a pointer, and the next one takes its shape.
  std::int64_t is_delivered;
};

struct Constant {
  const void* elements;
  std::int64_t bytes;
};

/// A text, and then a number. The last piece of a message has only the text.
struct Piece {
  const char* text;
  std::int64_t detail;
};

struct Check {
  std::int64_t status;
  List<Piece> message;
};

/// A text, and then an array. The last gap of a line has only the text.
struct Gap {
  const char* text;
  const char* conversion;  ///< printf's, for a double or a 64-bit integer
  std::int64_t type;
  List<std::int64_t> shape;  ///< -1 for a size that follows the arrays, as one more operand
};

struct Effect {
  void (*perform)(Call& call, const Effect& effect, const void* const* operands);
  List<Gap> line;  ///< to print
  // These describe an output to deliver.
  std::int64_t output;
  std::int64_t element_bytes;
  std::int64_t rank;
};

/// Bits that must be set in one of x86's words that describe the processor.
struct Feature {
  const char* name;
  std::int64_t leaf;  ///< of CPUID, or -1 for the registers that the system saves
  std::int64_t subleaf;
  std::int64_t word;  ///< EAX, EBX, ECX or EDX
  std::int64_t bits;
};

struct Kernel {
  const char* name;
  std::int64_t threads;
  std::int64_t shared_bytes;
  std::int64_t reports;
};

struct Function {
  const char* name;
  runtime::EntryFunction entry;
  /// Gives the bytes of each input, each output, the temporaries and one thread's scratch space.
  /// False if one of them overflows.
  bool (*measure)(const std::int64_t* sizes, std::int64_t* bytes);
  List<const char*> sizes;
  List<Array> inputs;
  List<Array> outputs;
  List<Constant> constants;
  List<Check> checks;
  List<Effect> effects;
  std::int64_t most_blocks;  ///< of workspace, at one time

  List<Feature> features;
  bool (*has_bits)(std::int64_t leaf, std::int64_t subleaf, std::int64_t word, std::int64_t bits);

  const char* ptx;  ///< null for a CPU
  List<Kernel> kernels;
  void (*multiply)(runtime::Host* host, const runtime::MatrixProduct* product);  ///< if it does
  std::int64_t allows_tf32;

  runtime::Status (*call_library)(runtime::Host* host,
                                  const runtime::LibraryCall* call);  ///< if it does
};

}  // namespace jit::glue
