#include "compiler/codegen/frame.h"

#include "compiler/ir/region.h"

namespace jit::codegen {

Code word(Code table, std::int64_t i) {
  return table.builder->address(table, int64, table.builder->constant(i));
}

Code local_memory(CodeBuilder& builder, const ir::Dim& bytes) {
  return builder.stack_memory(std::max<std::int64_t>(bytes.constant(), itemsize(int64)));
}

SizeIds given_sizes(const ir::Program& program) {
  const ir::Axes ids = ir::axis_range(0, program.size_count);
  return {ids.begin(), ids.end()};
}

SizeIds sizes_inside(const ir::Control& control, SizeIds outside) {
  if (control.op != ir::Op::recompute) return outside;
  const int bound = ir::bound_by(*control.region).as_atom()->id;
  std::erase(outside, bound);
  outside.push_back(bound);
  return outside;
}

Sizes::Sizes(CodeBuilder& builder, SizeIds which, Codes sizes, Code in_table)
    : ids(std::move(which)), values(std::move(sizes)), table(in_table), scope{builder} {
  for (std::size_t i = 0; i < ids.size(); ++i) scope.sizes[ids[i]] = values[i];
}

Sizes Sizes::read(Code table, SizeIds which) {
  Codes values;
  while (values.size() < which.size())
    values.push_back(table.builder->load(word(table, std::ssize(values)), integer_type));
  return {*table.builder, std::move(which), std::move(values), table};
}

Sizes Sizes::inside(const ir::Control& recompute, Code value) const {
  SizeIds inner = sizes_inside(recompute, ids);
  Codes all;
  for (const int id : inner) all.push_back(id == inner.back() ? value : scope.sizes.at(id));
  const Code memory = local_memory(scope.builder, std::ssize(all) * itemsize(int64));
  for (std::int64_t i = 0; i < std::ssize(all); ++i) scope.builder.store(word(memory, i), all[i]);
  return {scope.builder, std::move(inner), std::move(all), memory};
}

Code Frame::address_of(ir::BufferId id) {
  if (const auto found = known.find(id); found != known.end()) return found->second;
  const ir::Buffer& buffer = program.buffers[id];
  CodeBuilder& builder = sizes.scope.builder;
  if (buffer.kind == ir::Buffer::Kind::external) {
    return table && !slots.contains(buffer.slot)
               ? builder.load(word(table, buffer.slot), pointer_type)
               : slots.at(buffer.slot);
  }
  if (buffer.kind == ir::Buffer::Kind::temporary)
    return builder.address(workspace, uint8, sizes.evaluate(buffer.offset));
  return known[id] = local_memory(builder, buffer.bytes());
}

}  // namespace jit::codegen
