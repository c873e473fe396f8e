// A body's arguments are pointers into the memory around it, and it makes each result where that is
// wanted. A small array is instead copied through a local buffer, which LLVM turns into registers.
// A large carry that cannot be made in place swaps two buffers at each step.
#include "compiler/codegen/cpu/control_emitter.h"

#include "compiler/codegen/arithmetic.h"

namespace jit::codegen::cpu {
namespace {

using ir::Dim;
using ir::Op;
using ir::Role;

/// Never empty, because a load that is switched off still reads element 0.
Code local_memory(CodeBuilder& builder, const Dim& bytes) {
  return builder.stack_memory(std::max<std::int64_t>(bytes.constant(), itemsize(int64)));
}

Dim bytes_of(const ir::Type& type) {
  return ir::element_count(type.shape) * itemsize(type.element);
}

/// A value that may change from step to step. A pointer that does not is kept out of memory, where
/// it would stop LLVM from turning what it points to into registers.
class Cell {
 public:
  Cell(Code first, bool changes)
      : first_(first), memory_(changes ? local_memory(*first.builder, 0) : Code()) {
    if (changes) set(first);
  }

  [[nodiscard]] Code get() const {
    return memory_ ? memory_.builder->load(memory_, first_.type) : first_;
  }
  void set(Code value) const { memory_.builder->store(memory_, value); }

 private:
  Code first_;
  Code memory_;
};

class ControlEmitter {
 public:
  ControlEmitter(const ir::Control& control, Frame& outer, HostCalls& host,
                 const std::function<void(Frame&)>& emit_steps)
      : control_(control),
        region_(*control.region),
        graph_(region_.bodies.front()),
        outer_(outer),
        builder_(outer.sizes.scope.builder),
        host_(host),
        emit_steps_(emit_steps) {
    for (const ir::BufferId id : control.operands) operands_.push_back(outer.address_of(id));
    for (const ir::BufferId id : control.results) results_.push_back(outer.address_of(id));
    if (control.workspace) workspace_ = outer.address_of(*control.workspace);
  }

  void emit() {
    if (ir::is_loop(control_.op)) {
      emit_loop();
    } else if (control_.op == Op::cond) {
      emit_branches(builder_.load(operands_[0], integer_type), 0);
    } else {
      emit_recompute();
    }
  }

 private:
  /// Where a loop keeps a carry, and where a step makes the next if not there.
  struct Carry {
    ir::Region::Carry ends;
    Cell now;
    Cell next;
    bool swaps;
  };

  [[nodiscard]] Dim result_bytes(std::size_t i) const {
    return bytes_of(graph_[graph_.outputs[i]].type);
  }

  void copy_result(std::size_t i, Code to, Code from) {
    builder_.copy(to, from, outer_.sizes.evaluate(result_bytes(i)));
  }

  /// Memory in which to make a carry while its old value is still needed.
  Code spare_for(std::size_t result) {
    if (ir::fits_locally(result_bytes(result))) return local_memory(builder_, result_bytes(result));
    const auto spare = control_.spares.find(result);
    return spare != control_.spares.end() ? outer_.address_of(spare->second) : results_[result];
  }

  /// Runs a body, and leaves each output at its target, except those for which that is empty.
  void run(const ir::Program& body, const Sizes& sizes, const Codes& arguments,
           const Codes& targets) {
    Frame frame{body, sizes, workspace_, {}};
    for (int slot = 0; slot < body.argument_count; ++slot) frame.slots[slot] = arguments[slot];
    ir::Mask is_there(targets.size());
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const int slot = body.buffers[body.outputs[i]].slot;
      if (frame.slots.contains(slot)) continue;
      is_there[i] = !ir::fits_locally(result_bytes(i));
      frame.slots[slot] = is_there[i] ? targets[i] : local_memory(builder_, result_bytes(i));
    }
    emit_steps_(frame);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (targets[i] && !is_there[i]) copy_result(i, targets[i], frame.address_of(body.outputs[i]));
    }
  }

  void emit_recompute() {
    const Sizes sizes = outer_.sizes.with_steps(builder_.load(operands_[0], integer_type));
    const bool allocates = !workspace_ && ir::workspace_of(control_) != 0;
    if (allocates)
      workspace_ = host_.allocate_workspace(sizes.evaluate(ir::workspace_of(control_)));
    run(control_.bodies.front(), sizes, operands_, results_);
    if (allocates) host_.release_workspace();
  }

  void emit_branches(Code which, std::size_t first) {
    if (first + 1 == control_.bodies.size()) {
      emit_branch(control_.bodies.back());
      return;
    }
    builder_.branch(
        equal(which, first), [&] { emit_branch(control_.bodies[first]); },
        [&] { emit_branches(which, first + 1); });
  }

  void emit_branch(const ir::Program& body) {
    Codes targets = results_;
    for (const ir::Region::Carry carry : region_.carries())
      targets[carry.result] = body.leaves_in_place(carry) ? Code() : spare_for(carry.result);
    run(body, outer_.sizes, operands_, targets);
    for (const auto [operand, result] : region_.carries()) {
      if (targets[result]) copy_result(result, results_[result], targets[result]);
    }
  }

  void emit_loop() {
    std::vector<Carry> carries;
    for (const ir::Region::Carry ends : region_.carries()) {
      const bool is_local = ir::fits_locally(result_bytes(ends.result));
      const Code now = is_local ? spare_for(ends.result) : results_[ends.result];
      if (is_local) copy_result(ends.result, now, results_[ends.result]);
      const bool swaps = control_.spares.contains(ends.result);
      carries.push_back({ends, {now, swaps}, {spare_for(ends.result), swaps}, swaps});
    }

    const Cell taken(outer_.sizes.evaluate(0), true);
    const Code length = outer_.sizes.evaluate(region_.length);
    const auto goes_on = [&] {
      if (control_.op == Op::scan) return taken.get() < length;
      return not_equal(builder_.load(carries.front().now.get(), {uint8}), 0);
    };
    builder_.repeat_while(goes_on, [&] {
      const Code step = taken.get();
      emit_step(carries, region_.is_reversed ? length - 1 - step : step);
      taken.set(step + 1);
    });

    for (const Carry& carry : carries) {
      const std::size_t result = carry.ends.result;
      const Code last = carry.now.get();
      const auto bring_home = [&] { copy_result(result, results_[result], last); };
      if (carry.swaps) {
        builder_.branch(not_equal(as_integer(last), as_integer(results_[result])), bring_home,
                        [] {});
      } else if (ir::fits_locally(result_bytes(result))) {
        bring_home();
      }
    }
  }

  void emit_step(const std::vector<Carry>& carries, Code row) {
    const auto rows_of = [&](Codes pointers, const ir::Roles& roles,
                             const std::vector<ir::NodeId>& nodes) {
      for (std::size_t i = 0; i < pointers.size(); ++i) {
        if (roles[i] == Role::stacked)
          pointers[i] = builder_.address(
              pointers[i], uint8, row * outer_.sizes.evaluate(bytes_of(graph_[nodes[i]].type)));
      }
      return pointers;
    };
    Codes arguments = rows_of(operands_, region_.operands, graph_.parameters);
    Codes targets = rows_of(results_, region_.results, graph_.outputs);
    const ir::Program& body = control_.bodies.front();
    for (const Carry& carry : carries) {
      arguments[carry.ends.operand] = carry.now.get();
      targets[carry.ends.result] = body.leaves_in_place(carry.ends) ? Code() : carry.next.get();
    }
    run(body, outer_.sizes, arguments, targets);
    for (const Carry& carry : carries) {
      const auto [operand, result] = carry.ends;
      if (carry.swaps) {
        carry.now.set(targets[result]);
        carry.next.set(arguments[operand]);
      } else if (targets[result]) {
        copy_result(result, arguments[operand], targets[result]);
      }
    }
  }

  Code as_integer(Code pointer) { return builder_.op("llvm.ptrtoint", integer_type, {pointer}); }

  const ir::Control& control_;
  const ir::Region& region_;
  const ir::Graph& graph_;  ///< of a body, for its types
  Frame& outer_;
  CodeBuilder& builder_;
  HostCalls& host_;
  const std::function<void(Frame&)>& emit_steps_;
  Codes operands_;
  Codes results_;
  Code workspace_;
};

}  // namespace

Code Frame::address_of(ir::BufferId id) {
  const ir::Buffer& buffer = program.buffers[id];
  CodeBuilder& builder = sizes.scope.builder;
  if (buffer.kind == ir::Buffer::Kind::external) return slots.at(buffer.slot);
  if (buffer.kind == ir::Buffer::Kind::temporary)
    return builder.address(workspace, uint8, sizes.evaluate(buffer.offset));
  Code& local = locals[id];
  if (!local) local = local_memory(builder, buffer.bytes());
  return local;
}

void emit_control(const ir::Control& control, Frame& outer, HostCalls& host,
                  const std::function<void(Frame&)>& emit_steps) {
  ControlEmitter(control, outer, host, emit_steps).emit();
}

}  // namespace jit::codegen::cpu
