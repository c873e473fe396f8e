#include "compiler/ir/program.h"

namespace jit::ir {

bool fits_locally(const Dim& bytes) {
  return bytes.is_constant() && bytes.constant() <= largest_local_bytes;
}

BufferId Program::add_buffer(Buffer::Kind kind, dtype element, Dim count, std::string reason) {
  buffers.push_back(
      {.kind = kind, .element = element, .count = std::move(count), .reason = std::move(reason)});
  return static_cast<BufferId>(buffers.size()) - 1;
}

int Program::kernel_count() const {
  int count = 0;
  for_each_step(*this, [&](const Step& step) { count += is_kernel(step) ? 1 : 0; });
  return count;
}

bool Program::leaves_in_place(Region::Carry carry) const {
  return std::cmp_equal(buffers[outputs[carry.result]].slot, carry.operand);
}

void for_each_step(Steps steps, const std::function<void(const Step&)>& visit) {
  for (const Step& step : steps) {
    visit(step);
    if (const auto* control = std::get_if<Control>(&step)) {
      for (const Program& body : control->bodies) for_each_step(body, visit);
    }
  }
}

std::int64_t count_steps(Steps steps) {
  std::int64_t count = 0;
  for_each_step(steps, [&](const Step&) { ++count; });
  return count;
}

std::vector<runtime::Check> checks_of(const Program& program) {
  std::vector<runtime::Check> checks;
  for (const auto& [requirement, location] : program.requirements)
    checks.push_back({requirement.failure, location});
  for_each_step(program, [&](const Step& step) {
    if (const auto* check = std::get_if<Check>(&step))
      checks.push_back({check->failure, check->location});
  });
  return checks;
}

std::vector<BufferId> buffers_of(const Step& step) {
  if (const auto* kernel = std::get_if<Kernel>(&step)) return buffers_of(*kernel);
  if (const auto* check = std::get_if<Check>(&step)) return {check->verdict};
  if (const auto* request = std::get_if<Request>(&step)) return request->operands;
  if (const auto* product = std::get_if<Product>(&step)) {
    const auto& [left, right, result] = product->operands;
    return {left.buffer, right.buffer, result.buffer};
  }
  if (const auto* call = std::get_if<LibraryCall>(&step)) return call->buffers;
  if (const auto* exchange = std::get_if<Exchange>(&step)) return exchange->buffers;
  const auto& control = std::get<Control>(step);
  std::vector<BufferId> buffers = join(control.operands, control.results);
  for (const auto& [result, spare] : control.spares) buffers.push_back(spare);
  if (control.workspace) buffers.push_back(*control.workspace);
  return buffers;
}

Dim workspace_of(const Control& control) {
  Dim bytes;
  for (const Program& body : control.bodies) bytes = max(bytes, body.workspace_bytes);
  return bytes;
}

}  // namespace jit::ir
