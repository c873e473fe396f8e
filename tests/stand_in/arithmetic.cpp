// Decodes arithmetic and comparisons. The table of operations knows only their plain forms: a
// modifier, a 16-bit float or a packed pair becomes more instructions around the plain one.
#include "tests/stand_in/assembler.h"
#include "tests/stand_in/operations.h"

namespace stand_in {
namespace {

using Sources = std::array<Slot, 4>;

constexpr int carry_in = 1, carry_out = 2, subtracts = 4;

const Instruction* add_with_carry(const Instruction* instruction, Word* frame, Thread& /*thread*/) {
  const int mode = instruction->mode;
  const unsigned __int128 a = instruction->type.extend(frame[instruction->slots[1]]);
  unsigned __int128 b = instruction->type.extend(frame[instruction->slots[2]]);
  if (mode & carry_in) b += frame[fixed::carry] & 1;
  const unsigned __int128 result = mode & subtracts ? a - b : a + b;
  frame[instruction->slots[0]] = result;
  if (mode & carry_out) frame[fixed::carry] = result >> instruction->type.bits;
  return instruction + 1;
}

void decode_carrying(Assembler& assembler, Opcode& opcode, bool sets_carry) {
  const Type type = assembler.take_type(opcode);
  const Slot destination = assembler.destination();
  Slot a = assembler.source(), b = assembler.source();
  if (opcode.name.starts_with("mad")) {
    const int half = opcode.take_any({"lo", "hi"});
    const Handler multiply = find_operation(half == 0 ? "mul.lo" : "mul.hi", type).handler;
    if (half < 0 || !multiply) assembler.unknown(opcode);
    a = assembler.compute(multiply, a, b);
    b = assembler.source();
  }
  Instruction& instruction = assembler.emit(add_with_carry, {destination, a, b});
  instruction.type.bits = type.bits;
  instruction.mode = (opcode.name.ends_with('c') ? carry_in : 0) | (sets_carry ? carry_out : 0) |
                     (opcode.name.starts_with("sub") ? subtracts : 0);
}

/// The outcomes that the opcode's comparison accepts.
unsigned take_comparison(Assembler& assembler, Opcode& opcode) {
  // Each is at the position of its set of outcomes, less one.
  int position = opcode.take_any(
      {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
  if (position < 0) position = opcode.take_any({"lo", "eq", "ls", "hi", "ne", "hs"});
  if (position < 0) assembler.unknown(opcode);
  return position + 1;
}

/// An operation, and what its modifiers add to it.
class Form {
 public:
  Form(Assembler& assembler, Opcode& opcode)
      : assembler_(assembler), compares_(opcode.name == "setp") {
    if (!opcode.modifiers.empty() && opcode.modifiers.back().ends_with("16x2")) {
      opcode.modifiers.back().remove_suffix(2);
      is_pair = true;
    }
    type = assembler.take_type(opcode);
    std::string name(opcode.name);
    if (type.is_float()) {
      // An approximation is as exact as the host can make it.
      rounding_ = opcode.take_any({"rn", "rz", "rm", "rp"});
      opcode.take_any({"approx", "full"});
      flushes_ = opcode.take("ftz") && type == float32;
      saturates_ = type == float32 && opcode.take("sat");
      if (name == "mad") name = "fma";
    } else {
      rectifies_ = opcode.take("relu");
    }
    widens_ = type.is_float() && type.bits == 16 && name != "selp";
    for (const std::string_view modifier : opcode.modifiers) name.append(".").append(modifier);
    opcode.modifiers.clear();
    operation = find_operation(name, widens_ ? float64 : type);
    if (!operation.handler) assembler.unknown(opcode);
  }

  void emit(Slot destination, Sources sources) const {
    const Handler flush = handler_of([](float a) { return flushed(a); });
    for (int i = 0; i < operation.source_count - compares_; ++i) {
      if (flushes_) sources[i] = assembler_.compute(flush, sources[i]);
      if (widens_) {
        const Slot wide = assembler_.temporary();
        emit_conversion(assembler_, wide, float64, sources[i], type);
        sources[i] = wide;
      }
    }
    if (rounding_ > 0) emit_rounding(assembler_, rounding_);
    assembler_.emit(operation.handler,
                    {destination, sources[0], sources[1], sources[2], sources[3]});
    if (rounding_ > 0) emit_rounding(assembler_, 0);
    if (compares_) return;
    if (widens_) emit_conversion(assembler_, destination, type, destination, float64);
    if (flushes_) assembler_.emit(flush, {destination, destination});
    if (saturates_) {
      assembler_.emit(handler_of([](float a) -> float { return a > 1   ? 1
                                                               : a > 0 ? a
                                                                       : 0; }),
                      {destination, destination});
    }
    if (rectifies_) {
      assembler_.emit(find_operation("max", type).handler,
                      {destination, destination, assembler_.constant(0)});
    }
  }

  /// The sources for the upper element of a pair.
  Sources upper(Sources sources) const {
    for (int i = 0; i < operation.source_count - compares_; ++i) {
      sources[i] = assembler_.compute(handler_of([](Word a) { return a >> 16; }), sources[i]);
    }
    return sources;
  }

  Type type;
  Operation operation;
  bool is_pair = false;

 private:
  Assembler& assembler_;
  bool compares_;
  int rounding_ = 0;
  bool flushes_ = false, saturates_ = false, rectifies_ = false, widens_ = false;
};

void decode_comparison(Assembler& assembler, Opcode& opcode) {
  const unsigned accepted = take_comparison(assembler, opcode);
  const int combiner = opcode.take_any({"and", "or", "xor"});
  const Form form(assembler, opcode);
  const Slot first = assembler.destination(), second = assembler.second_destination();
  const Sources sources{assembler.source(form.type), assembler.source(form.type),
                        assembler.constant(accepted)};
  if (combiner < 0 && second == fixed::discard) {
    form.emit(first, sources);
    return;
  }
  const Slot result = assembler.temporary(), other = assembler.temporary();
  form.emit(result, sources);
  if (form.is_pair) {
    form.emit(other, form.upper(sources));
  } else {
    assembler.emit(handler_of([](bool a) { return !a; }), {other, result});
  }
  const char* name = combiner == 0 ? "and" : combiner == 1 ? "or" : "xor";
  const Handler combine = find_operation(name, word_type).handler;
  // A copy, since the operand may be one of the destinations.
  const Slot operand = assembler.compute(handler_of([](bool a) { return a; }),
                                         combiner < 0 ? assembler.constant(0) : assembler.source());
  assembler.emit(combine, {first, result, operand});
  assembler.emit(combine, {second, other, operand});
}

void decode_plain(Assembler& assembler, Opcode& opcode) {
  const Form form(assembler, opcode);
  const Slot destination = assembler.destination();
  Sources sources{};
  for (int i = 0; i < form.operation.source_count; ++i) sources[i] = assembler.source(form.type);
  if (!form.is_pair) {
    form.emit(destination, sources);
    return;
  }
  const Slot low = assembler.temporary(), high = assembler.temporary();
  form.emit(low, sources);
  form.emit(high, form.upper(sources));
  assembler.emit(handler_of([](Word a, Word b) { return (a & 0xFFFF) | b << 16; }),
                 {destination, low, high});
}

}  // namespace

void decode_arithmetic(Assembler& assembler, Opcode& opcode) {
  const std::string_view name = opcode.name;
  if (name == "setp") {
    decode_comparison(assembler, opcode);
  } else if (name == "addc" || name == "subc" || name == "madc") {
    decode_carrying(assembler, opcode, opcode.take("cc"));
  } else if ((name == "add" || name == "sub" || name == "mad") && opcode.take("cc")) {
    decode_carrying(assembler, opcode, true);
  } else {
    decode_plain(assembler, opcode);
  }
}

}  // namespace stand_in
