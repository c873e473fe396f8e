#include "tests/support/graphs.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace tests {
namespace {

using ir::Tensor;

constexpr std::int64_t guard_elements = 64;
constexpr std::byte unwritten{0xA5};

std::span<std::byte> bytes_of(const Tensor& tensor) {
  return {static_cast<std::byte*>(tensor.data()),
          static_cast<std::size_t>(tensor.count() * itemsize(tensor.type()))};
}

/// Room for a result and a little more, all marked as unwritten.
Tensor guarded_block(dtype type, std::int64_t count) {
  Tensor block = Tensor::allocate(type, count + guard_elements);
  std::ranges::fill(bytes_of(block), unwritten);
  return block;
}

bool is_guard_intact(const Tensor& block) {
  return std::ranges::all_of(bytes_of(block).last(guard_elements * itemsize(block.type())),
                             [](std::byte byte) { return byte == unwritten; });
}

Target with_registers(int bytes, int count, bool has_fma) {
  Target target = host_target();
  target.vector_bytes = bytes;
  target.vector_registers = count;
  target.has_fma = has_fma;
  return target;
}

}  // namespace

Dim Sketch::size(std::int64_t value) {
  if (shapes_ == Shapes::constant) return value;
  inputs_.sizes.push_back(value);
  return Dim::size(static_cast<int>(inputs_.sizes.size()) - 1);
}

Value Sketch::input(dtype type, const Shape& shape, Domain domain) {
  inputs_.arguments.push_back(
      random.data(type, evaluate(shape, inputs_.sizes), domain.low, domain.high));
  return builder.parameter({type, shape});
}

Value Sketch::input(const Data& data) {
  inputs_.arguments.push_back(data);
  return builder.parameter({data.type, ir::to_dims(data.sizes)});
}

Values Sketch::operands(dtype type, const Shape& shape, const std::vector<Domain>& domains) {
  const Numbers special = special_values(type);
  std::size_t combinations = use_special_values ? 1 : 0;
  for (std::size_t i = 0; i < domains.size(); ++i) combinations *= special.size();

  Values result;
  std::size_t period = 1;
  for (const Domain& domain : domains) {
    result.push_back(input(type, shape, domain));
    Numbers& values = inputs_.arguments.back().values;
    for (std::size_t i = 0; i < std::min(values.size(), combinations); ++i) {
      values[i] = special[i / period % special.size()];
    }
    period *= special.size();
  }
  return result;
}

Compiled::Compiled(const Graph& graph, const Target& target)
    : executable_(jit::compiler::compile(graph, "test", target)) {
  for (const ir::NodeId id : graph.outputs) output_types_.push_back(graph[id].type);
}

DataList Compiled::operator()(const Inputs& inputs) const {
  std::vector<Tensor> tensors;
  for (const Data& argument : inputs.arguments) tensors.push_back(argument.tensor());
  tensors.insert(tensors.end(), executable_.constants.begin(), executable_.constants.end());
  const std::size_t first_result = tensors.size();
  for (std::size_t i = 0; i < output_types_.size(); ++i) {
    if (executable_.outputs[i].buffer < tensors.size()) continue;
    const auto& [type, shape] = output_types_[i];
    tensors.push_back(guarded_block(type, evaluate(element_count(shape), inputs.sizes)));
  }
  std::vector<void*> buffers(tensors.size());
  std::ranges::transform(tensors, buffers.begin(), &Tensor::data);
  executable_.run(buffers.data(), inputs.sizes.data());

  for (std::size_t i = 0; i < inputs.arguments.size(); ++i) {
    const Tensor original = inputs.arguments[i].tensor();
    if (std::memcmp(original.data(), buffers[i], bytes_of(original).size()) != 0) {
      throw std::logic_error("the code wrote to an argument");
    }
  }
  if (!std::ranges::all_of(std::span(tensors).subspan(first_result), is_guard_intact)) {
    throw std::logic_error("the code wrote past the end of a result");
  }
  DataList outputs;
  for (std::size_t i = 0; i < output_types_.size(); ++i) {
    const Tensor& block = tensors[executable_.outputs[i].buffer];
    outputs.emplace_back(block.view(evaluate(output_types_[i].shape, inputs.sizes)));
  }
  return outputs;
}

const std::vector<Target>& vector_targets() {
  static const std::vector<Target> targets = {
      with_registers(16, 16, false), with_registers(16, 32, true), with_registers(32, 16, true),
      with_registers(64, 32, true)};
  return targets;
}

Verdict compiles_correctly(const Example& example, const std::vector<Target>& targets) {
  const DataList expected = interpret(example.graph, example.inputs);
  for (const Target& target : targets) {
    const Verdict verdict = matches(Compiled(example.graph, target)(example.inputs), expected);
    if (verdict) continue;
    return {fmt::format("with {} registers of {} bytes, {}", target.vector_registers,
                        target.vector_bytes, verdict.problem)};
  }
  return {};
}

std::vector<ir::Mask> subsets_of(const ir::Mask& allowed) {
  std::vector<ir::Mask> masks = {ir::Mask(allowed.size())};
  for (std::size_t i = 0; i < allowed.size(); ++i) {
    if (!allowed[i]) continue;
    for (std::size_t j = 0, count = masks.size(); j < count; ++j) {
      masks.push_back(masks[j]);
      masks.back()[i] = true;
    }
  }
  masks.erase(masks.begin());
  return masks;
}

}  // namespace tests
