// A body's arguments are pointers into the memory around it, and it makes each result where that is
// wanted. A small array is instead copied through a local buffer, which LLVM turns into registers.
// A large carry that cannot be made in place swaps two buffers at each step.
#include "compiler/codegen/control_emitter.h"

#include "compiler/codegen/arithmetic.h"

namespace jit::codegen {
namespace {

using ir::Dim;
using ir::Op;
using ir::Role;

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
  ControlEmitter(const ir::Control& control, Frame& outer, StepEmitter& steps)
      : control_(control),
        region_(*control.region),
        graph_(region_.bodies.front()),
        outer_(outer),
        builder_(outer.sizes.scope.builder),
        steps_(steps) {
    for (const ir::BufferId id : control.operands) operands_.push_back(outer.address_of(id));
    for (const ir::BufferId id : control.results) results_.push_back(outer.address_of(id));
    if (control.workspace) workspace_ = outer.address_of(*control.workspace);
  }

  void emit() {
    if (ir::is_loop(control_.op)) {
      emit_loop();
    } else if (control_.op == Op::cond) {
      emit_branches(steps_.read(operands_[0], int64), 0, control_.bodies.size());
    } else {
      emit_recompute();
    }
  }

  void emit_alone(Code step) {
    if (workspace_)
      workspace_ = builder_.address(workspace_, uint8,
                                    step * outer_.sizes.evaluate(ir::workspace_of(control_)));
    emit_step({}, step);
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
    const ir::Type& type = graph_[graph_.outputs[i]].type;
    steps_.copy(to, from, type.element, outer_.sizes.evaluate(ir::element_count(type.shape)));
  }

  [[nodiscard]] bool is_local(std::size_t result) const {
    return control_.keeps_locally(result_bytes(result));
  }

  /// Memory in which to make a carry while its old value is still needed.
  Code spare_for(std::size_t result) {
    if (is_local(result)) return local_memory(builder_, result_bytes(result));
    const auto spare = control_.spares.find(result);
    return spare != control_.spares.end() ? outer_.address_of(spare->second) : results_[result];
  }

  /// Runs a body, and leaves each output at its target, except those for which that is empty.
  void run(const ir::Program& body, const Sizes& sizes, const Codes& arguments,
           const Codes& targets) {
    Frame frame{body, sizes, workspace_};
    for (int slot = 0; slot < body.argument_count; ++slot) frame.slots[slot] = arguments[slot];
    ir::Mask is_there(targets.size());
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const int slot = body.buffers[body.outputs[i]].slot;
      if (frame.slots.contains(slot)) continue;
      is_there[i] = !is_local(i);
      frame.slots[slot] = is_there[i] ? targets[i] : local_memory(builder_, result_bytes(i));
    }
    steps_.emit_steps(frame);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (targets[i] && !is_there[i]) copy_result(i, targets[i], frame.address_of(body.outputs[i]));
    }
  }

  void emit_recompute() {
    const Sizes sizes = outer_.sizes.inside(control_, steps_.read(operands_[0], int64));
    const bool allocates = !workspace_ && ir::workspace_of(control_) != 0;
    if (allocates)
      workspace_ = steps_.host().allocate_workspace(sizes.evaluate(ir::workspace_of(control_)));
    run(control_.bodies.front(), sizes, operands_, results_);
    if (allocates) steps_.host().release_workspace();
  }

  void emit_branches(Code which, std::size_t first, std::size_t end) {
    if (first + 1 == end) {
      emit_branch(control_.bodies[first]);
      return;
    }
    const std::size_t middle = (first + end) / 2;
    builder_.branch(
        cast(which, uint64) < middle, [&] { emit_branches(which, first, middle); },
        [&] { emit_branches(which, middle, end); });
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
      const Code now = is_local(ends.result) ? spare_for(ends.result) : results_[ends.result];
      if (is_local(ends.result)) copy_result(ends.result, now, results_[ends.result]);
      const bool swaps = control_.spares.contains(ends.result);
      carries.push_back({ends, {now, swaps}, {spare_for(ends.result), swaps}, swaps});
    }

    const Cell taken(outer_.sizes.evaluate(0), true);
    const Code length = outer_.sizes.evaluate(region_.length);
    const auto goes_on = [&] {
      if (control_.op == Op::scan) return taken.get() < length;
      return not_equal(steps_.read(carries.front().now.get(), bool_), 0);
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
      } else if (is_local(result)) {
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
  StepEmitter& steps_;
  Codes operands_;
  Codes results_;
  Code workspace_;
};

}  // namespace

void emit_control(const ir::Control& control, Frame& outer, StepEmitter& steps) {
  ControlEmitter(control, outer, steps).emit();
}

void emit_one_step(const ir::Control& control, Code step, Frame& outer, StepEmitter& steps) {
  ControlEmitter(control, outer, steps).emit_alone(step);
}

}  // namespace jit::codegen
