#include "frontend/recording.h"

#include <array>

#include "frontend/trace.h"

namespace jit::frontend {

std::shared_ptr<Recording> Recording::join() {
  std::shared_ptr<Recording> recording =
      of_this_thread != nullptr ? of_this_thread->self_.lock() : std::make_shared<Recording>();
  recording->self_ = recording;
  ++recording->tapes_;
  of_this_thread = recording.get();
  return recording;
}

void Recording::leave() {
  if (--tapes_ == 0) of_this_thread = nullptr;
}

void Recording::save(ir::NodeId node, Tensor values) {
  saved_.resize(builder_.size());
  saved_[node] = std::move(values);
}

Tensor Recording::saved(ir::NodeId node) const {
  return node < std::ssize(saved_) ? saved_[node] : Tensor();
}

ir::Value Recording::value_of(const Tensor& values) {
  if (const auto found = nodes_.find(values.identity()); found != nodes_.end())
    return {builder_, found->second.node};
  const ir::Value parameter = builder_.parameter({values.type(), ir::to_dims(values.sizes())});
  save(parameter.id(), values);
  return parameter;
}

ir::Value Recording::follow(const Tensor& values) {
  const ir::Value node = value_of(values);
  nodes_[values.identity()] = {node.id(), true};
  return node;
}

Tensor Recording::note(ir::Value node, const Tensor& values) {
  if (!is_inexact(values.type())) return values;
  if ((node.op() == ir::Op::reshape ? node.operand(0) : node).op() == ir::Op::stop_gradient)
    return values.alias();
  if (saved(node.id())) node = ir::copy(node);
  Tensor own = values.is_unique() ? values : values.alias();
  nodes_[own.identity()] = {node.id(), false};
  save(node.id(), own);
  return own;
}

array Recording::giving_up(const Tensor& target, const std::function<array()>& write) {
  const auto found = nodes_.find(target.identity());
  if (found == nodes_.end() || found->second.is_pinned) return write();
  const ir::NodeId node = found->second.node;
  saved_[node] = {};
  if (!target.is_unique()) {
    saved_[node] = target;
    return write();
  }
  try {
    array result = write();
    nodes_.erase(target.identity());
    return result;
  } catch (...) {
    saved_[node] = target;
    throw;
  }
}

bool is_followed(const Tensor& values) {
  const Trace* trace = Trace::current();
  return is_recorded(values) || (trace != nullptr && trace->stand_in_for(values) != nullptr);
}

Tensor noted_as_part(const Tensor& part, const Tensor& whole, std::int64_t first) {
  if (part == whole || !is_recorded(whole)) return part;
  Recording& recording = *Recording::current();
  ir::Value elements = recording.value_of(whole);
  if (part.count() != whole.count()) {
    // The offset is data, so that a training loop that reads another row each time compiles once.
    const ir::Value offset = recording.value_of(Tensor::copy_of(int64, {}, &first));
    const ir::Value start = ir::clamp(offset, whole.count() - part.count());
    const ir::Value steps = recording.builder().iota({part.count()}, 0);
    elements = ir::gather(ir::reshape(elements, {whole.count()}),
                          std::array{ir::broadcast(start, steps.shape(), {}) + steps});
  }
  return recording.note(ir::reshape(elements, ir::to_dims(part.sizes())), part);
}

}  // namespace jit::frontend
