// The assembler's names: where registers, constants and variables live, and how operands read.
#include <cstdlib>

#include "tests/stand_in/assembler.h"

namespace stand_in {
namespace {

constexpr Word most_variable_bytes = 512 << 10;
constexpr Word most_slots = 1 << 24;

}  // namespace

bool Opcode::take(std::string_view modifier) {
  for (auto position = modifiers.begin(); position != modifiers.end(); ++position) {
    if (*position != modifier) continue;
    modifiers.erase(position);
    return true;
  }
  return false;
}

int Opcode::take_any(std::initializer_list<std::string_view> choices) {
  for (const std::string_view& choice : choices) {
    if (take(choice)) return &choice - choices.begin();
  }
  return -1;
}

Type Assembler::take_type(Opcode& opcode) const {
  const auto type = opcode.modifiers.empty() ? std::nullopt : type_named(opcode.modifiers.back());
  if (!type) unknown(opcode);
  opcode.modifiers.pop_back();
  return *type;
}

void Assembler::unknown(const Opcode& opcode) const {
  cursor_.fail("unknown instruction", opcode.text);
}

Slot Assembler::allocate(Word count, Word value) {
  if (count > most_slots) cursor_.fail("too many registers in", entry_.name);
  const Slot first = kernel_.initial_frame.size();
  kernel_.initial_frame.resize(first + count, value);
  return first;
}

Slot Assembler::constant(Word value) {
  const auto [entry, is_new] = constants_.try_emplace(value);
  if (is_new) entry->second = allocate(1, value);
  return entry->second;
}

Slot Assembler::temporary() {
  if (temporaries_used_ == temporaries_.size()) temporaries_.push_back(allocate(1, poison_word));
  return temporaries_[temporaries_used_++];
}

Assembler::Symbol Assembler::add_variable(const Declaration& declaration, Space space) {
  const Word size = declaration.size, alignment = declaration.alignment;
  if (size > most_variable_bytes) cursor_.fail("too large a variable", declaration.name);
  Word offset = 0;
  if (space == Space::local) {
    offset = allocate((size + sizeof(Word) - 1) / sizeof(Word), poison_word) * sizeof(Word);
  } else if (size != 0) {
    Word& used = space == Space::shared ? kernel_.static_shared_bytes : kernel_.parameter_bytes;
    offset = (used + alignment - 1) / alignment * alignment;
    used = offset + size;
  }
  const std::size_t index = kernel_.variables.size();
  const Word address = ((index + 1) << Variable::window_bits) + alignment;
  kernel_.variables.push_back({std::string(declaration.name), space, address, offset, size,
                               space == Space::shared && size == 0});
  return variable_symbol(index);
}

Assembler::Symbol Assembler::variable_symbol(std::size_t index) {
  const Variable& variable = kernel_.variables[index];
  return {constant(variable.address), 0, variable.space, index};
}

Assembler::Symbol Assembler::find(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (std::size_t depth = scopes_.size(); depth-- > 0;) {
    const auto& scope = scopes_[depth];
    if (const auto range = scope.find(stem); range != scope.end() && stem != name) {
      const Word number = std::strtoull(&name[stem.size()], nullptr, 10);
      if (number < range->second.register_count) {
        return {static_cast<Slot>(range->second.slot + number)};
      }
    }
    if (const auto exact = scope.find(name); exact != scope.end()) return exact->second;
  }
  // A kernel pays only for the module's shared variables that it names.
  for (const Declaration& variable : outline_.variables) {
    if (variable.name != name) continue;
    if (variable.space != ".shared") return {constant(variable.address), 0, Space::global};
    return scopes_.front()[name] = add_variable(variable, Space::shared);
  }
  if (name.ends_with(".y") || name.ends_with(".z")) {
    const std::string_view special = name.substr(0, name.size() - 2);
    if (special == "%tid" || special == "%ctaid") return {constant(0)};
    if (special == "%ntid" || special == "%nctaid") return {constant(1)};
  }
  cursor_.fail("unknown name", name);
}

Slot Assembler::destination() {
  const Symbol symbol = find(cursor_.peek());
  if (symbol.space != Space::generic) cursor_.fail("cannot assign to", cursor_.peek());
  cursor_.next();
  cursor_.accept(",");
  return symbol.slot;
}

Slot Assembler::second_destination() {
  return cursor_.accept("|") ? destination() : fixed::discard;
}

Slot Assembler::source(Type type) {
  if (cursor_.accept("!")) return compute(handler_of([](bool a) { return !a; }), source());
  const Slot slot =
      cursor_.at_number() ? constant(cursor_.number(type)) : find(cursor_.next()).slot;
  cursor_.accept(",");
  return slot;
}

std::vector<Slot> Assembler::destinations() {
  if (!cursor_.accept("{")) return {destination()};
  std::vector<Slot> slots{destination()};
  while (!cursor_.accept("}")) slots.push_back(destination());
  cursor_.accept(",");
  return slots;
}

std::vector<Slot> Assembler::sources(Type type) {
  if (!cursor_.accept("{")) return {source(type)};
  std::vector<Slot> slots{source(type)};
  while (!cursor_.accept("}")) slots.push_back(source(type));
  cursor_.accept(",");
  return slots;
}

Assembler::Address Assembler::address() {
  cursor_.expect("[");
  const Symbol base =
      cursor_.at_number() ? Symbol{constant(cursor_.number())} : find(cursor_.next());
  const std::int64_t offset = cursor_.accept("+") ? cursor_.number() : 0;
  if (offset != static_cast<std::int32_t>(offset)) cursor_.fail("too large an offset before", "]");
  cursor_.expect("]");
  cursor_.accept(",");
  return {base.slot, static_cast<std::int32_t>(offset), base.space};
}

}  // namespace stand_in
