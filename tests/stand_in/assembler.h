// Turns a kernel and the functions that it calls into instructions. The assembler knows names and
// control flow; each other family of instructions has a decoder in a file of its own.
#pragma once

#include <map>

#include "tests/stand_in/syntax.h"

namespace stand_in {

/// An instruction's name and modifiers. A decoder takes the modifiers that it understands, and one
/// that is left over makes the instruction unknown.
struct Opcode {
  std::string_view text;
  std::string_view name;
  std::vector<std::string_view> modifiers;

  bool take(std::string_view modifier);
  /// Takes one of `choices` and returns its position, or -1.
  int take_any(std::initializer_list<std::string_view> choices);
};

class Assembler {
 public:
  struct Address {
    Slot base;
    std::int32_t offset;
    Space space;  // of the variable that it names, or generic
  };

  Assembler(const Outline& outline, const Function& entry) : outline_(outline), entry_(entry) {}

  /// Throws a `LoadError`.
  Kernel assemble();

  // These read an operand of the current statement, and the comma after it.
  Slot destination();
  Slot source(Type type = word_type);
  /// The `p` of `d|p`, or a slot that nothing reads.
  Slot second_destination();
  /// A list in braces, or a lone operand.
  std::vector<Slot> destinations();
  std::vector<Slot> sources(Type type);
  Address address();
  bool at_operand() const { return cursor_.peek() != ";"; }

  /// Takes the last modifier, which must name a type.
  Type take_type(Opcode& opcode) const;
  [[noreturn]] void unknown(const Opcode& opcode) const;

  Slot constant(Word value);
  /// A slot that lasts until the end of the statement.
  Slot temporary();
  /// The reference lasts until the next instruction is emitted.
  Instruction& emit(Handler handler, const std::array<Slot, 6>& slots = {});
  /// Emits an instruction whose destination is a temporary.
  Slot compute(Handler handler, Slot a, Slot b = 0, Slot c = 0);
  std::vector<Instruction>& code() { return kernel_.code; }
  Kernel& kernel() { return kernel_; }

 private:
  struct Symbol {
    Slot slot;                     // of a register, or of the constant that is a variable's address
    Word register_count = 0;       // for a declaration such as %r<8>
    Space space = Space::generic;  // generic for a register
    std::size_t variable = 0;
  };
  // No function is recursive, so each has one fixed part of the frame.
  struct Callee {
    const Function* function;
    Slot return_address;
    std::size_t first_variable;  // its results, then its parameters
  };
  struct Jump {
    std::size_t instruction;
    std::string_view label;
  };

  Slot allocate(Word count, Word value);
  Symbol add_variable(const Declaration& declaration, Space space);
  Symbol variable_symbol(std::size_t index);
  Symbol find(std::string_view name);
  Callee callee_named(std::string_view name);
  void jump(Handler handler, std::string_view label, Slot operand = 0);
  void resolve(std::vector<Jump>& jumps);

  void assemble_body(Cursor body);
  void declare_registers();
  void assemble_statement();
  void assemble_instruction(std::string_view text);
  bool decode_control(Opcode& opcode);
  void decode_call();
  std::vector<std::size_t> call_variables();
  void copy_variable(std::size_t to, std::size_t from);

  const Outline& outline_;
  const Function& entry_;
  Kernel kernel_;
  Cursor cursor_;
  std::uint32_t line_ = 0;
  std::vector<std::map<std::string_view, Symbol>> scopes_;
  std::map<Word, Slot> constants_;
  std::vector<Slot> temporaries_;
  std::size_t temporaries_used_ = 0;
  std::vector<Callee> callees_;
  Slot return_address_ = 0;  // zero in the kernel itself
  // Labels last for one function. Calls are resolved against the functions' names at the end.
  std::map<std::string_view, std::size_t> labels_;
  std::map<std::string_view, Cursor> jump_tables_;
  std::vector<Jump> jumps_, calls_;
};

// Each returns false, having read nothing, if the opcode is not of its family.
bool decode_access(Assembler& assembler, Opcode& opcode);
bool decode_conversion(Assembler& assembler, Opcode& opcode);
bool decode_synchronization(Assembler& assembler, Opcode& opcode);

/// Decodes whatever the other families leave.
void decode_arithmetic(Assembler& assembler, Opcode& opcode);

/// Emits a conversion that rounds to nearest.
void emit_conversion(Assembler& assembler, Slot to, Type to_type, Slot from, Type from_type);

/// Emits a change of the host's rounding mode, given in the order "rn", "rz", "rm", "rp".
void emit_rounding(Assembler& assembler, int rounding);

}  // namespace stand_in
