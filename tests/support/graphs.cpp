#include "tests/support/graphs.h"

#include <algorithm>
#include <deque>

#include "tests/support/device.h"
#include "tests/support/fenced_block.h"

namespace tests {
namespace {

using ir::Tensor;

/// Like a `FencedBlock`, on a GPU, where the stand-in driver or a sanitizer watches the ends.
class GpuBlock {
 public:
  GpuBlock(std::int64_t bytes, Fence fence)
      : GpuBlock(Tensor::copy_of(jit::uint8, bytes, std::string(bytes, '\xA5').data()), fence) {}
  GpuBlock(const Tensor& tensor, Fence) : values_(tensor.on(tested_device())) {}

  [[nodiscard]] void* data() const { return values_.data(); }
  [[nodiscard]] Tensor read(dtype type, const jit::shape& sizes) const {
    return values_.view_as(type, sizes).on(jit::cpu());
  }

 private:
  Tensor values_;
};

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

Target tested_target() { return jit::compiler::target_of(tested_device()); }

template <class Block>
DataList Compiled::run_in(const Inputs& inputs, Fence fence) const {
  std::deque<Block> blocks;
  for (const Data& argument : inputs.arguments) blocks.emplace_back(argument.tensor(), fence);
  for (const Tensor& constant : executable_.constants) blocks.emplace_back(constant, fence);
  for (std::size_t i = 0; i < output_types_.size(); ++i) {
    if (executable_.outputs[i].buffer < blocks.size()) continue;
    const auto& [type, shape] = output_types_[i];
    blocks.emplace_back(evaluate(element_count(shape), inputs.sizes) * itemsize(type), fence);
  }
  std::vector<void*> buffers(blocks.size());
  std::ranges::transform(blocks, buffers.begin(), &Block::data);
  executable_.run(buffers.data(), inputs.sizes.data());

  DataList outputs;
  for (std::size_t i = 0; i < output_types_.size(); ++i) {
    const auto& [type, shape] = output_types_[i];
    outputs.emplace_back(
        blocks[executable_.outputs[i].buffer].read(type, evaluate(shape, inputs.sizes)));
  }
  return outputs;
}

DataList Compiled::operator()(const Inputs& inputs, Fence fence) const {
  return executable_.place.is_gpu() ? run_in<GpuBlock>(inputs, fence)
                                    : run_in<FencedBlock>(inputs, fence);
}

const std::vector<Target>& vector_targets() {
  static const std::vector<Target> targets =
      tested_device().is_gpu()
          ? std::vector{tested_target()}
          : std::vector{with_registers(16, 16, false), with_registers(16, 32, true),
                        with_registers(32, 16, true), with_registers(64, 32, true)};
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
