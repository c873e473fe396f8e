#include "compiler/codegen/frame.h"

namespace jit::codegen {

Code word(Code table, std::int64_t i) {
  return table.builder->address(table, int64, table.builder->constant(i));
}

Code local_memory(CodeBuilder& builder, const ir::Dim& bytes) {
  return builder.stack_memory(std::max<std::int64_t>(bytes.constant(), itemsize(int64)));
}

Sizes::Sizes(CodeBuilder& builder, Codes sizes, bool with_steps, Code in_table)
    : values(std::move(sizes)), has_steps(with_steps), table(in_table), scope{builder} {
  for (int id = 0; id < std::ssize(values); ++id) scope.sizes[id] = values[id];
  if (has_steps) scope.sizes[ir::Dim::steps_id] = values.back();
}

Sizes Sizes::read(Code table, std::size_t count, bool with_steps) {
  Codes values;
  while (values.size() < count)
    values.push_back(table.builder->load(word(table, std::ssize(values)), integer_type));
  return {*table.builder, std::move(values), with_steps, table};
}

Sizes Sizes::with_steps(Code steps) const {
  Codes longer = values;
  if (has_steps) longer.pop_back();
  longer.push_back(steps);
  const Code memory = local_memory(scope.builder, std::ssize(longer) * itemsize(int64));
  for (std::int64_t i = 0; i < std::ssize(longer); ++i)
    scope.builder.store(word(memory, i), longer[i]);
  return {scope.builder, std::move(longer), true, memory};
}

Code Frame::address_of(ir::BufferId id) {
  if (const auto found = known.find(id); found != known.end()) return found->second;
  const ir::Buffer& buffer = program.buffers[id];
  CodeBuilder& builder = sizes.scope.builder;
  if (buffer.kind == ir::Buffer::Kind::external) return slots.at(buffer.slot);
  if (buffer.kind == ir::Buffer::Kind::temporary)
    return builder.address(workspace, uint8, sizes.evaluate(buffer.offset));
  return known[id] = local_memory(builder, buffer.bytes());
}

}  // namespace jit::codegen
