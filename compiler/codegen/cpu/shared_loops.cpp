#include "compiler/codegen/cpu/shared_loops.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/host_calls.h"

namespace jit::codegen::cpu {
namespace {

using Linkage = CodeBuilder::Linkage;

/// Every value that a scope has a name for, in one order.
std::vector<Code*> values_of(Scope& scope) {
  std::vector<Code*> values;
  for (std::map<int, Code>* named : {&scope.buffers, &scope.sizes, &scope.axes}) {
    for (auto& [id, value] : *named) values.push_back(&value);
  }
  return values;
}

std::size_t depth_of(const std::vector<ir::Statement>& body) {
  std::size_t depth = 0;
  for (const ir::Statement& statement : body) {
    if (const auto* loop = std::get_if<ir::Loop>(&statement))
      depth = std::max(depth, 1 + depth_of(loop->body));
  }
  return depth;
}

void emit_shared(Scope scope, const ir::Loop& loop, Code host, Code frame,
                 const std::string& name) {
  CodeBuilder& builder = scope.builder;
  Codes given;
  std::vector<CodeType> types;
  for (const Code* value : values_of(scope)) {
    given.push_back(*value);
    types.push_back(value->type);
  }
  const Code steps = scope.evaluate(loop.axis.extent);
  const Code shares = scope.evaluate(loop.shares);

  builder.define(name, Linkage::kernel, ir::join(types, {integer_type, integer_type}), std::nullopt,
                 [&](const Codes& parameters) {
                   auto next = parameters.begin();
                   for (Code* value : values_of(scope)) *value = *next++;
                   emit_steps(scope, loop, next[0], next[1]);
                   return Code();
                 });
  const std::vector of_a_task{pointer_type, integer_type, integer_type, pointer_type};
  builder.define(
      name + "_tasks", Linkage::internal, of_a_task, std::nullopt, [&](const Codes& parameters) {
        Codes unpacked;
        for (const CodeType type : types)
          unpacked.push_back(builder.load(word(parameters[0], std::ssize(unpacked)), type));
        builder.call(name, ir::join(unpacked, {parameters[1], parameters[2]}));
        return Code();
      });

  builder.when(equal(shares, 0),
               [&] { builder.call(name, ir::join(given, {constant_like(steps, 0), steps})); });
  builder.when(not_equal(shares, 0), [&] {
    for (std::int64_t i = 0; i < std::ssize(given); ++i) builder.store(word(frame, i), given[i]);
    share_tasks(host, builder.address_of(name + "_tasks"), frame, steps);
  });
}

}  // namespace

LoopSharer loop_sharer(const Scope& scope, const ir::Kernel& kernel, Code host, std::string name) {
  const std::size_t words =
      scope.buffers.size() + scope.sizes.size() + kernel.grid.size() + depth_of(kernel.body);
  const Code frame = scope.builder.stack_memory(static_cast<std::int64_t>(words) * itemsize(int64));
  return [=, name = std::move(name), count = 0](const Scope& outer, const ir::Loop& loop) mutable {
    emit_shared(outer, loop, host, frame, fmt::format("{}_loop{}", name, count++));
  };
}

}  // namespace jit::codegen::cpu
