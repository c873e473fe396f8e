#include "compiler/codegen/host_calls.h"

#include <cstddef>

#include "compiler/codegen/arithmetic.h"

namespace jit::codegen {

using runtime::Host;
using runtime::Status;

namespace {

constexpr CodeType status_type{int32};

Code call_member(Code host, std::size_t member, const Codes& arguments,
                 const std::optional<CodeType>& result) {
  CodeBuilder& builder = *host.builder;
  const Code function =
      builder.load(builder.address(host, uint8, builder.constant(member)), pointer_type);
  return builder.call(function, ir::join({host}, arguments), result);
}

}  // namespace

Code HostCalls::status(Status value) { return builder_.constant(static_cast<std::int32_t>(value)); }

Code HostCalls::call(std::size_t member, const Codes& arguments,
                     const std::optional<CodeType>& result) {
  return call_member(host_, member, arguments, result);
}

/// Calls are made one at a time, so they share the stack space.
Code HostCalls::table_of(const Codes& words) {
  if (std::ssize(words) > table_words_) {
    table_words_ = (2 * std::ssize(words)) + 1;
    table_ = builder_.stack_memory(table_words_ * itemsize(int64));
  }
  for (std::int64_t i = 0; i < std::ssize(words); ++i) builder_.store(word(table_, i), words[i]);
  return table_;
}

Code HostCalls::allocate_workspace(Code bytes) {
  const Code memory = call(offsetof(Host, allocate_workspace), {bytes}, pointer_type);
  builder_.return_if(equal(builder_.op("llvm.ptrtoint", integer_type, {memory}), 0),
                     [&] { return status(Status::out_of_memory); });
  return memory;
}

void HostCalls::release_workspace() { call(offsetof(Host, release_workspace), {}); }

void HostCalls::run_tasks(Code function, const Codes& frame, Code tasks, Code scratch_bytes,
                          Code parallel) {
  return_unless_success(call(offsetof(Host, run_tasks),
                             {function, table_of(frame), tasks, scratch_bytes, parallel},
                             status_type));
}

void HostCalls::return_unless_success(Code outcome) {
  builder_.return_if(not_equal(outcome, status(Status::success)), [&] { return outcome; });
}

void HostCalls::fail_if(Code fails, const std::function<Codes()>& details) {
  builder_.return_if(fails, [&] {
    const Codes shown = details();
    call(offsetof(Host, report),
         {builder_.constant(checks_++), table_of(shown), builder_.constant(std::ssize(shown))});
    return status(Status::check_failed);
  });
}

void HostCalls::perform(const ir::Request& request, Frame& frame) {
  Codes operands;
  for (const ir::BufferId id : request.operands) operands.push_back(frame.address_of(id));
  call(offsetof(Host, perform), {builder_.constant(effects_++), table_of(operands)});
}

void HostCalls::call_library(const ir::LibraryCall& library, Frame& frame) {
  Codes fields;  // of a `runtime::LibraryCall`
  for (const ir::Dim& number : ir::Shape{static_cast<std::int64_t>(library.routine),
                                         static_cast<std::int64_t>(library.type), library.batches,
                                         library.rows, library.columns})
    fields.push_back(frame.sizes.evaluate(number));
  for (const ir::BufferId id : library.buffers) fields.push_back(frame.address_of(id));
  while (fields.size() * sizeof(std::int64_t) < sizeof(runtime::LibraryCall))
    fields.push_back(frame.sizes.evaluate(0));
  return_unless_success(call(offsetof(Host, call_library), {table_of(fields)}, status_type));
}

void HostCalls::exchange(const ir::Exchange& exchange, Frame& frame) {
  const auto& [pattern, group, ranks, argument, stated, lineage] = exchange.collective;
  const auto& [element, shape] = exchange.operand;
  Codes fields;  // of a `runtime::ExchangeRequest`
  for (const ir::Dim& number :
       ir::Shape{pattern, group, ranks, argument, stated, lineage,
                 static_cast<std::int64_t>(element), std::ssize(shape), exchange.is_joined ? 1 : 0})
    fields.push_back(frame.sizes.evaluate(number));
  for (const ir::BufferId id : ir::take_front(exchange.buffers, 2))
    fields.push_back(frame.address_of(id));
  for (const ir::Dim& size : shape) fields.push_back(frame.sizes.evaluate(size));
  return_unless_success(call(offsetof(Host, exchange), {table_of(fields)}, status_type));
}

void HostCalls::launch(std::int64_t kernel, Code blocks, const Codes& parameters) {
  call(offsetof(Host, launch), {builder_.constant(kernel), blocks, table_of(parameters),
                                builder_.constant(std::ssize(parameters))});
}

void HostCalls::copy(Code to, Code from, Code bytes) {
  call(offsetof(Host, copy), {to, from, bytes});
}

void HostCalls::multiply(const ir::Product& product, Frame& frame) {
  Codes fields;  // of a `runtime::MatrixProduct`
  const auto add = [&](std::initializer_list<ir::Dim> numbers) {
    for (const ir::Dim& number : numbers) fields.push_back(frame.sizes.evaluate(number));
  };
  for (const auto& [buffer, offset, batch_stride, row_stride, column_stride] : product.operands) {
    const dtype type = frame.program.buffers[buffer].element;
    fields.push_back(
        builder_.address(frame.address_of(buffer), type, frame.sizes.evaluate(offset)));
    add({static_cast<std::int64_t>(type), batch_stride, row_stride, column_stride});
  }
  add({product.batches, product.rows, product.columns, product.depth});
  call(offsetof(Host, multiply), {table_of(fields)});
}

Code HostCalls::read(Code pointer, dtype type) {
  return call(offsetof(Host, read), {pointer, builder_.constant(std::int64_t{itemsize(type)})},
              integer_type);
}

void HostCalls::call_section(const Codes& pointers, const std::function<void(const Codes&)>& emit) {
  const std::string name = fmt::format("section_{}", sections_++);
  const auto outside = std::tuple(host_, table_, table_words_);
  builder_.define(name, CodeBuilder::Linkage::internal,
                  std::vector(pointers.size() + 1, pointer_type), status_type,
                  [&](const Codes& parameters) {
                    host_ = parameters[0];
                    table_words_ = -1;
                    emit(ir::drop_front(parameters, 1));
                    return status(Status::success);
                  });
  std::tie(host_, table_, table_words_) = outside;
  return_unless_success(
      builder_.call(builder_.address_of(name), ir::join({host_}, pointers), status_type));
}

void HostCalls::start_clock() { call(offsetof(Host, start_clock), {}); }

void HostCalls::stop_clock(std::int64_t kernel, Code bytes, Code flops) {
  call(offsetof(Host, stop_clock), {builder_.constant(kernel), bytes, flops});
}

void share_tasks(Code host, Code function, Code frame, Code tasks) {
  call_member(host, offsetof(Host, run_tasks),
              {function, frame, tasks, constant_like(tasks, 0), constant_like(tasks, 1)},
              status_type);
}

void define_entry(CodeBuilder& builder, const ir::Program& program, std::int64_t stack_bytes,
                  const std::function<void(HostCalls&, Frame&)>& emit_steps) {
  const auto body = [&](const Codes& parameters) {
    HostCalls host(parameters[0]);
    Frame frame{program, Sizes::read(parameters[2], given_sizes(program))};
    for (const auto& entry : program.requirements) {
      host.fail_if(frame.sizes.evaluate(entry.first.slack) < 0, [&] {
        Codes details;
        for (const ir::Dim& size : entry.first.details)
          details.push_back(frame.sizes.evaluate(size));
        return details;
      });
    }
    if (const ir::Dim& bytes = program.workspace_bytes; bytes != 0) {
      frame.workspace = bytes.is_constant() && bytes.constant() <= stack_bytes
                            ? builder.stack_memory(bytes.constant())
                            : host.allocate_workspace(frame.sizes.evaluate(bytes));
    }
    frame.table = parameters[1];
    emit_steps(host, frame);
    return host.status(Status::success);
  };
  builder.define(entry_symbol, CodeBuilder::Linkage::exported, std::vector(3, pointer_type),
                 status_type, body);
}

}  // namespace jit::codegen
