#include "tests/support/graphs.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "tests/support/device.h"

namespace tests {
namespace {

using ir::Tensor;

/// Memory that ends at a page which cannot be touched, so that a vector which overhangs it faults.
class FencedBlock {
 public:
  /// An empty array has room for one element, as it has in a tensor.
  explicit FencedBlock(std::size_t bytes)
      : bytes_(bytes == 0 ? 8 : bytes),
        open_((bytes_ + page() - 1) / page() * page()),
        start_(mmap(nullptr, open_ + page(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    allow(PROT_READ | PROT_WRITE);
    std::memset(start_, 0xA5, open_);  // so that an element which is never written shows
  }
  /// A copy that cannot be written to.
  explicit FencedBlock(const Tensor& tensor)
      : FencedBlock(tensor.count() * itemsize(tensor.type())) {
    std::memcpy(data(), tensor.data(), tensor.count() * itemsize(tensor.type()));
    allow(PROT_READ);
  }
  FencedBlock(const FencedBlock&) = delete;
  FencedBlock& operator=(const FencedBlock&) = delete;
  ~FencedBlock() { munmap(start_, open_ + page()); }

  [[nodiscard]] void* data() const { return static_cast<std::byte*>(start_) + open_ - bytes_; }
  [[nodiscard]] Tensor read(dtype type, const jit::shape& sizes) const {
    return Tensor::copy_of(type, sizes, data());
  }

 private:
  static std::size_t page() { return sysconf(_SC_PAGESIZE); }

  void allow(int access) {
    if (mprotect(start_, open_, access) != 0) throw std::bad_alloc();
  }

  std::size_t bytes_;
  std::size_t open_;
  void* start_;
};

/// The same on a GPU, where the stand-in driver or a sanitizer watches the ends.
class GpuBlock {
 public:
  explicit GpuBlock(std::int64_t bytes)
      : GpuBlock(Tensor::copy_of(jit::uint8, bytes, std::string(bytes, '\xA5').data())) {}
  explicit GpuBlock(const Tensor& tensor) : values_(tensor.on(tested_device())) {}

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
DataList Compiled::run_in(const Inputs& inputs) const {
  std::deque<Block> blocks;
  for (const Data& argument : inputs.arguments) blocks.emplace_back(argument.tensor());
  for (const Tensor& constant : executable_.constants) blocks.emplace_back(constant);
  for (std::size_t i = 0; i < output_types_.size(); ++i) {
    if (executable_.outputs[i].buffer < blocks.size()) continue;
    const auto& [type, shape] = output_types_[i];
    blocks.emplace_back(evaluate(element_count(shape), inputs.sizes) * itemsize(type));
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

DataList Compiled::operator()(const Inputs& inputs) const {
  return executable_.place.is_gpu() ? run_in<GpuBlock>(inputs) : run_in<FencedBlock>(inputs);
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
