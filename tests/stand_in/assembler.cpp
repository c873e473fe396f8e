#include "tests/stand_in/assembler.h"

#include "tests/stand_in/machine.h"

namespace stand_in {
namespace {

constexpr Word most_static_shared_bytes = 48 << 10;

const Instruction* branch(const Instruction* instruction, Word* /*frame*/, Thread& /*thread*/) {
  return instruction + instruction->offset;
}

template <bool Wanted>
const Instruction* branch_if(const Instruction* instruction, Word* frame, Thread& /*thread*/) {
  if ((frame[instruction->slots[0]] & 1) == Wanted) return instruction + instruction->offset;
  return instruction + 1;
}

// A branch to each target follows this instruction.
const Instruction* branch_by_index(const Instruction* instruction, Word* frame,
                                   Thread& /*thread*/) {
  const std::uint32_t index = frame[instruction->slots[0]];
  if (index >= static_cast<std::uint32_t>(instruction->offset)) {
    throw Fault{FaultCode::illegal_instruction, "an index past the end of a jump table"};
  }
  return instruction + 1 + index;
}

const Instruction* call(const Instruction* instruction, Word* frame, Thread& thread) {
  Word& return_address = frame[instruction->slots[0]];
  if (return_address != 0) throw Fault{FaultCode::launch_failed, "recursion is not supported"};
  return_address = instruction + 1 - thread.block->launch->kernel->code.data();
  return instruction + instruction->offset;
}

const Instruction* leave_function(const Instruction* instruction, Word* frame, Thread& thread) {
  const Word return_address = frame[instruction->slots[0]];
  frame[instruction->slots[0]] = 0;
  return &thread.block->launch->kernel->code[return_address];
}

const Instruction* leave_kernel(const Instruction* /*instruction*/, Word* /*frame*/,
                                Thread& thread) {
  thread.state = Thread::exited;
  return nullptr;
}

const Instruction* trap(const Instruction* /*instruction*/, Word* /*frame*/, Thread& /*thread*/) {
  throw Fault{FaultCode::launch_failed, "trap"};
}

Opcode split_opcode(std::string_view text) {
  Opcode opcode{text, text.substr(0, text.find('.')), {}};
  for (text.remove_prefix(opcode.name.size()); !text.empty();) {
    opcode.modifiers.push_back(text.substr(1, text.find('.', 1) - 1));
    text.remove_prefix(opcode.modifiers.back().size() + 1);
  }
  return opcode;
}

}  // namespace

Kernel Assembler::assemble() {
  kernel_.name = entry_.name;
  kernel_.most_threads = entry_.most_threads;
  kernel_.required_threads = entry_.required_threads;
  kernel_.parameter_count = entry_.parameters.size();
  allocate(fixed::count, poison_word);
  cursor_ = entry_.body;
  scopes_.push_back({{"%tid.x", {fixed::thread}},
                     {"%ntid.x", {fixed::block_size}},
                     {"%ctaid.x", {fixed::block}},
                     {"%nctaid.x", {fixed::grid_size}},
                     {"%laneid", {fixed::lane}},
                     {"%warpid", {fixed::warp}},
                     {"WARP_SZ", {constant(warp_size)}},
                     {"_", {fixed::discard}}});
  scopes_.emplace_back();
  for (const Declaration& parameter : entry_.parameters) {
    scopes_.back()[parameter.name] = add_variable(parameter, Space::parameter);
  }
  assemble_body(entry_.body);

  std::map<std::string_view, std::size_t> starts;
  // Assembling a callee can add others.
  while (starts.size() < callees_.size()) {
    const Callee callee = callees_[starts.size()];
    starts[callee.function->name] = code().size();
    return_address_ = callee.return_address;
    scopes_.emplace_back();
    std::size_t variable = callee.first_variable;
    for (const auto* list : {&callee.function->results, &callee.function->parameters}) {
      for (const Declaration& item : *list) scopes_.back()[item.name] = variable_symbol(variable++);
    }
    assemble_body(callee.function->body);
  }
  labels_ = std::move(starts);
  resolve(calls_);

  if (kernel_.parameter_bytes > outline_.most_parameter_bytes) {
    entry_.body.fail("too many bytes of parameters in", entry_.name);
  }
  if (kernel_.static_shared_bytes > most_static_shared_bytes) {
    entry_.body.fail("too much static shared memory in", entry_.name);
  }
  return std::move(kernel_);
}

void Assembler::assemble_body(Cursor body) {
  cursor_ = body;
  while (scopes_.size() > 1) assemble_statement();
  emit(return_address_ ? leave_function : leave_kernel, {return_address_});
  resolve(jumps_);
  jump_tables_.clear();
}

void Assembler::assemble_statement() {
  line_ = cursor_.line();
  temporaries_used_ = 0;
  const std::string_view first = cursor_.peek();
  if (first == ".shared" || first == ".local" || first == ".param") {
    const Declaration declaration = read_declaration(cursor_);
    scopes_.back()[declaration.name] =
        add_variable(declaration, first == ".shared" ? Space::shared : Space::local);
    cursor_.expect(";");
    return;
  }
  cursor_.next();
  if (first == "{") {
    scopes_.emplace_back();
  } else if (first == "}") {
    scopes_.pop_back();
  } else if (first == ".reg") {
    declare_registers();
  } else if (first == ".pragma") {
    while (!cursor_.accept(";")) cursor_.next();
  } else if (first == "@") {
    const bool negated = cursor_.accept("!");
    const Slot guard = source();
    const std::string_view text = cursor_.next();
    if (text == "bra" || text == "bra.uni") {
      jump(negated ? branch_if<false> : branch_if<true>, cursor_.next(), guard);
      cursor_.expect(";");
      return;
    }
    const std::size_t skip = code().size();
    emit(negated ? branch_if<true> : branch_if<false>, {guard});
    assemble_instruction(text);
    code()[skip].offset = code().size() - skip;
  } else if (!cursor_.accept(":")) {
    assemble_instruction(first);
  } else if (cursor_.accept(".branchtargets")) {
    jump_tables_[first] = cursor_;
    while (!cursor_.accept(";")) cursor_.next();
  } else if (!labels_.emplace(first, code().size()).second) {
    cursor_.fail("a second label", first);
  }
}

void Assembler::declare_registers() {
  cursor_.next();
  do {
    Symbol& symbol = scopes_.back()[cursor_.next()];
    if (cursor_.accept("<")) {
      symbol.register_count = cursor_.number();
      cursor_.expect(">");
    }
    symbol.slot = allocate(symbol.register_count ? symbol.register_count : 1, poison_word);
  } while (cursor_.accept(","));
  cursor_.expect(";");
}

void Assembler::assemble_instruction(std::string_view text) {
  Opcode opcode = split_opcode(text);
  if (!decode_control(opcode) && !decode_access(*this, opcode) &&
      !decode_conversion(*this, opcode) && !decode_synchronization(*this, opcode)) {
    decode_arithmetic(*this, opcode);
  }
  if (!opcode.modifiers.empty() || at_operand()) unknown(opcode);
  cursor_.next();
}

bool Assembler::decode_control(Opcode& opcode) {
  if (opcode.name == "bra") {
    jump(branch, cursor_.next());
  } else if (opcode.name == "brx" && opcode.take("idx")) {
    const Slot index = source();
    if (!jump_tables_.contains(cursor_.peek())) cursor_.fail("unknown jump table", cursor_.peek());
    Cursor targets = jump_tables_[cursor_.next()];
    const std::size_t start = code().size();
    emit(branch_by_index, {index});
    do {
      jump(branch, targets.next());
      ++code()[start].offset;
    } while (targets.accept(","));
  } else if (opcode.name == "call") {
    decode_call();
  } else if (opcode.name == "ret" && return_address_) {
    emit(leave_function, {return_address_});
  } else if (opcode.name == "ret" || opcode.name == "exit") {
    emit(leave_kernel);
  } else if (opcode.name == "trap") {
    emit(trap);
  } else {
    return false;
  }
  opcode.take("uni");
  return true;
}

void Assembler::decode_call() {
  const std::vector<std::size_t> results = call_variables();
  const Callee callee = callee_named(cursor_.next());
  cursor_.accept(",");
  const std::vector<std::size_t> arguments = call_variables();
  if (results.size() != callee.function->results.size() ||
      arguments.size() != callee.function->parameters.size()) {
    cursor_.fail("wrong arguments for", callee.function->name);
  }
  std::size_t variable = callee.first_variable + results.size();
  for (const std::size_t argument : arguments) copy_variable(variable++, argument);
  calls_.push_back({code().size(), callee.function->name});
  emit(call, {callee.return_address});
  variable = callee.first_variable;
  for (const std::size_t result : results) copy_variable(result, variable++);
}

std::vector<std::size_t> Assembler::call_variables() {
  std::vector<std::size_t> variables;
  if (!cursor_.accept("(")) return variables;
  while (!cursor_.accept(")")) {
    const Symbol symbol = find(cursor_.peek());
    if (symbol.space != Space::local) cursor_.fail("expected a parameter, not", cursor_.peek());
    variables.push_back(symbol.variable);
    cursor_.next();
    cursor_.accept(",");
  }
  cursor_.accept(",");
  return variables;
}

void Assembler::copy_variable(std::size_t to, std::size_t from) {
  const Variable &target = kernel_.variables[to], &origin = kernel_.variables[from];
  if (target.size != origin.size) cursor_.fail("wrong size of", origin.name);
  for (Word byte = 0; byte < target.size; byte += sizeof(Word)) {
    emit(handler_of([](Word word) { return word; }),
         {static_cast<Slot>((target.offset + byte) / sizeof(Word)),
          static_cast<Slot>((origin.offset + byte) / sizeof(Word))});
  }
}

Assembler::Callee Assembler::callee_named(std::string_view name) {
  for (const Callee& callee : callees_) {
    if (callee.function->name == name) return callee;
  }
  for (const Function& function : outline_.functions) {
    if (function.name != name || function.is_kernel) continue;
    callees_.push_back({&function, allocate(1, 0), kernel_.variables.size()});
    for (const Declaration& result : function.results) add_variable(result, Space::local);
    for (const Declaration& parameter : function.parameters) add_variable(parameter, Space::local);
    return callees_.back();
  }
  cursor_.fail("undefined function", name);
}

void Assembler::jump(Handler handler, std::string_view label, Slot operand) {
  jumps_.push_back({code().size(), label});
  emit(handler, {operand});
}

void Assembler::resolve(std::vector<Jump>& jumps) {
  for (const auto& [instruction, label] : jumps) {
    if (!labels_.contains(label)) cursor_.fail("undefined label", label);
    code()[instruction].offset = labels_[label] - instruction;
  }
  jumps.clear();
  labels_.clear();
}

Instruction& Assembler::emit(Handler handler, const std::array<Slot, 6>& slots) {
  return code().emplace_back(Instruction{.run = handler, .slots = slots, .line = line_});
}

Slot Assembler::compute(Handler handler, Slot a, Slot b, Slot c) {
  return emit(handler, {temporary(), a, b, c}).slots[0];
}

}  // namespace stand_in
