// cvt, and mov with its packing and unpacking forms.
#include <cfenv>

#include "tests/stand_in/assembler.h"
#include "tests/stand_in/small_floats.h"

namespace stand_in {
namespace {

// An instruction's mode is a `Rounding` and these flags.
constexpr int rounding_mask = 3, to_integral = 4, flush = 8, saturate = 16;

double round_to_integral(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::zero: return __builtin_trunc(value);
    case Rounding::down: return __builtin_floor(value);
    case Rounding::up: return __builtin_ceil(value);
    default: return __builtin_nearbyint(value);
  }
}

Word largest(Type type) {
  return ~Word{0} >> (64 - type.bits + (type.kind == Type::signed_integer));
}
Word smallest(Type type) { return type.kind == Type::signed_integer ? ~largest(type) : 0; }

Word float_to_integer(double value, Type from, Type to) {
  // The PTX manual gives NaN the top bit alone where either type has 64 bits.
  if (__builtin_isnan(value)) {
    return from.bits == 64 || to.bits == 64 ? to.extend(Word{1} << (to.bits - 1)) : 0;
  }
  if (value >= static_cast<double>(largest(to))) return largest(to);
  if (value <= static_cast<double>(static_cast<std::int64_t>(smallest(to)))) return smallest(to);
  return value < 0 ? static_cast<std::int64_t>(value) : static_cast<Word>(value);
}

const Instruction* from_float(const Instruction* instruction, Word* frame, Thread& /*thread*/) {
  const Type from = instruction->source_type, to = instruction->type;
  const int mode = instruction->mode;
  const auto rounding = static_cast<Rounding>(mode & rounding_mask);
  double value = float_value(frame[instruction->slots[1]], from);
  if (mode & flush && from == float32) value = flushed(static_cast<float>(value));
  if (mode & to_integral) value = round_to_integral(value, rounding);
  if (mode & saturate && to.is_float()) value = value > 1 ? 1 : value > 0 ? value : 0;
  Word result = to.is_float() ? float_word(value, to, rounding) : float_to_integer(value, from, to);
  if (mode & flush && to == float32) result = to_word(flushed(Value{result}));
  frame[instruction->slots[0]] = result;
  return instruction + 1;
}

template <class Integer>
const Instruction* integer_to_float(const Instruction* instruction, Word* frame,
                                    Thread& /*thread*/) {
  const Type to = instruction->type;
  const Integer value = instruction->source_type.extend(frame[instruction->slots[1]]);
  const auto rounding = static_cast<Rounding>(instruction->mode & rounding_mask);
  frame[instruction->slots[0]] = to == float32
                                     ? to_word(static_cast<float>(value))
                                     : float_word(static_cast<double>(value), to, rounding);
  return instruction + 1;
}

const Instruction* resize_integer(const Instruction* instruction, Word* frame, Thread& /*thread*/) {
  const Type from = instruction->source_type, to = instruction->type;
  Word value = from.extend(frame[instruction->slots[1]]);
  if (instruction->mode & saturate) {
    if (from.kind == Type::signed_integer && value >> 63) {
      if (value < smallest(to) || smallest(to) == 0) value = smallest(to);
    } else if (value > largest(to)) {
      value = largest(to);
    }
  }
  frame[instruction->slots[0]] = to.extend(value);
  return instruction + 1;
}

const Instruction* set_rounding(const Instruction* instruction, Word* /*frame*/,
                                Thread& /*thread*/) {
  std::fesetround(instruction->offset);
  return instruction + 1;
}

const Instruction* pack(const Instruction* instruction, Word* frame, Thread& /*thread*/) {
  Word word = 0;
  for (int i = 0; i < instruction->count; ++i) {
    word |= instruction->type.extend(frame[instruction->slots[1 + i]])
            << i * instruction->type.bits;
  }
  frame[instruction->slots[0]] = word;
  return instruction + 1;
}

const Instruction* unpack(const Instruction* instruction, Word* frame, Thread& /*thread*/) {
  const Word word = frame[instruction->slots[0]];
  for (int i = 0; i < instruction->count; ++i) {
    frame[instruction->slots[1 + i]] = instruction->type.extend(word >> i * instruction->type.bits);
  }
  return instruction + 1;
}

void emit_packing(Assembler& assembler, Handler handler, Slot whole, const std::vector<Slot>& parts,
                  int bits) {
  Instruction& instruction = assembler.emit(handler, {whole});
  instruction.count = parts.size();
  instruction.type.bits = bits / parts.size();
  for (std::size_t i = 0; i < parts.size(); ++i) instruction.slots[1 + i] = parts[i];
}

void emit_with_mode(Assembler& assembler, Slot to, Type to_type, Slot from, Type from_type,
                    int mode) {
  Handler handler = resize_integer;
  if (from_type.is_float()) {
    handler = from_float;
  } else if (to_type.is_float()) {
    handler = from_type.kind == Type::signed_integer ? integer_to_float<std::int64_t>
                                                     : integer_to_float<Word>;
  }
  const bool host_rounds = mode & rounding_mask && !(mode & to_integral);
  if (host_rounds) emit_rounding(assembler, mode & rounding_mask);
  Instruction& instruction = assembler.emit(handler, {to, from});
  instruction.type = to_type;
  instruction.source_type = from_type;
  instruction.mode = mode;
  if (host_rounds) emit_rounding(assembler, 0);
}

void decode_convert(Assembler& assembler, Opcode& opcode) {
  const int rounding = opcode.take_any({"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"});
  int mode = rounding < 0 ? 0 : rounding;
  if (opcode.take("ftz")) mode |= flush;
  if (opcode.take("sat")) mode |= saturate;
  const Type from = assembler.take_type(opcode);
  const Slot destination = assembler.destination();
  if (const int pair = opcode.take_any({"f16x2", "bf16x2"}); pair >= 0) {
    const Type to{pair == 0 ? Type::floating : Type::brain, 16};
    const Slot high = assembler.temporary(), low = assembler.temporary();
    emit_with_mode(assembler, high, to, assembler.source(from), from, mode);
    emit_with_mode(assembler, low, to, assembler.source(from), from, mode);
    emit_packing(assembler, pack, destination, {low, high}, 32);
    return;
  }
  const Type to = assembler.take_type(opcode);
  if (mode & saturate && to.is_float() && !from.is_float()) assembler.unknown(opcode);
  emit_with_mode(assembler, destination, to, assembler.source(from), from, mode);
}

void decode_move(Assembler& assembler, Opcode& opcode) {
  const Type type = assembler.take_type(opcode);
  const std::vector<Slot> to = assembler.destinations(), from = assembler.sources(type);
  if (to.size() * from.size() > 4 || (to.size() > 1 && from.size() > 1)) assembler.unknown(opcode);
  if (to.size() > 1) {
    emit_packing(assembler, unpack, from[0], to, type.bits);
  } else if (from.size() > 1) {
    emit_packing(assembler, pack, to[0], from, type.bits);
  } else {
    assembler.emit(handler_of([](Word word) { return word; }), {to[0], from[0]});
  }
}

}  // namespace

void emit_conversion(Assembler& assembler, Slot to, Type to_type, Slot from, Type from_type) {
  emit_with_mode(assembler, to, to_type, from, from_type, 0);
}

void emit_rounding(Assembler& assembler, int rounding) {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  assembler.emit(set_rounding).offset = modes[rounding];
}

bool decode_conversion(Assembler& assembler, Opcode& opcode) {
  if (opcode.name == "cvt") {
    decode_convert(assembler, opcode);
  } else if (opcode.name == "mov") {
    decode_move(assembler, opcode);
  } else {
    return false;
  }
  return true;
}

}  // namespace stand_in
