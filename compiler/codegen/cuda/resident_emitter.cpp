// A loop that stays inside a kernel is run by each thread alone, or by a whole block in step. In a
// block every thread follows the same path, and a barrier follows whatever reads or writes memory.
#include "compiler/codegen/cuda/resident_emitter.h"

#include <cstddef>

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/control_emitter.h"
#include "compiler/codegen/statement_emitter.h"
#include "runtime/gpu.h"

namespace jit::codegen::cuda {
namespace {

using runtime::FailureRecord;

Code exists(Code pointer) {
  return not_equal(pointer.builder->op("llvm.ptrtoint", integer_type, {pointer}), 0);
}

void emit_kernel(const ir::Kernel& kernel, Frame& frame, Code block, Code thread) {
  Scope scope = frame.sizes.scope;
  scope.bind(ir::thread_variable(kernel.threads), thread);
  for (const ir::BufferId id : ir::buffers_of(kernel)) {
    const ir::Buffer& buffer = frame.program.buffers[id];
    scope.buffers[id] = buffer.kind == ir::Buffer::Kind::scratch
                            ? scope.builder.address(scope.builder.shared_memory(), uint8,
                                                    scope.evaluate(buffer.offset))
                            : frame.address_of(id);
  }
  emit_task(scope, kernel, block);
}

class ResidentEmitter final : public StepEmitter {
 public:
  /// `member` is a thread's number among the `crew` of those that take the steps together.
  ResidentEmitter(Code member, int crew, const std::optional<Reporting>& reporting)
      : builder_(*member.builder), member_(member), crew_(crew), reporting_(reporting) {
    if (reporting) note_earlier_failure(reporting->has_failed);
  }

  void emit(const ir::Step& step, Frame& frame) override {
    if (const auto* control = std::get_if<ir::Control>(&step)) {
      emit_control(*control, frame, *this);
      return;
    }
    if (const auto* kernel = std::get_if<ir::Kernel>(&step)) {
      emit_kernel(*kernel, frame, number(0), member_);
    } else if (reporting_) {
      emit_check(std::get<ir::Check>(step), frame, *reporting_);
    }
    keep_in_step();
  }

  /// A loop that went on after a failed check might never end.
  Code read(Code pointer, dtype type) override {
    const Code number = cast(builder_.load(pointer, {type == bool_ ? uint8 : type}), int64);
    keep_in_step();
    return type == bool_ && failed_ ? select(not_equal(load(failed_), 0), 0, number) : number;
  }

  void copy(Code to, Code from, dtype element, Code count) override {
    if (element == bool_) element = uint8;
    builder_.loop(member_, count, crew_, {}, [&](Code i, const Codes& nothing) {
      builder_.store(builder_.address(to, element, i),
                     builder_.load(builder_.address(from, element, i), {element}));
      return nothing;
    });
    keep_in_step();
  }

  [[nodiscard]] bool calls_functions() const override { return false; }
  HostCalls& host() override { runtime::unreachable("a kernel that calls the host"); }

 private:
  Code load(Code pointer) { return builder_.load(pointer, integer_type); }
  Code number(std::int64_t value) { return builder_.constant(value); }

  void keep_in_step() {
    if (crew_ > 1) builder_.barrier();
  }

  /// Another block may set the word at any time, so one thread reads it for all.
  void note_earlier_failure(Code has_failed) {
    failed_ = local_memory(builder_, 0);
    const Code common = crew_ > 1 ? builder_.shared_memory() : failed_;
    builder_.when(equal(member_, 0), [&] {
      builder_.store(common, builder_.when(exists(has_failed), {number(0)},
                                           [&] { return Codes{load(has_failed)}; })[0]);
    });
    keep_in_step();
    builder_.store(failed_, load(common));
    keep_in_step();
  }

  void emit_check(const ir::Check& check, Frame& frame, const Reporting& reporting) {
    const Code verdict = frame.address_of(check.verdict);
    const Code fails = equal(load(verdict), 0);
    builder_.store(failed_, load(failed_) | cast(fails, int64));

    const auto field = [&](std::size_t offset) {
      return builder_.address(reporting.record, uint8, builder_.constant(offset));
    };
    const auto describe = [&] {
      builder_.store(field(offsetof(FailureRecord, check)),
                     reporting.first_check + reporting.checks_so_far++);
      for (std::int64_t i = 1; i < frame.program.buffers[check.verdict].count.constant(); ++i)
        builder_.store(word(field(offsetof(FailureRecord, details)), i - 1),
                       load(word(verdict, i)));
    };
    builder_.when(fails & equal(member_, 0), [&] {
      const Code earlier =
          builder_.atomic(ir::Op::add, field(offsetof(FailureRecord, failures)), number(1));
      builder_.when(equal(earlier, 0), describe);
      builder_.when(exists(reporting.has_failed),
                    [&] { builder_.store(reporting.has_failed, number(1)); });
    });
  }

  CodeBuilder& builder_;
  Code member_;
  int crew_;
  const std::optional<Reporting>& reporting_;
  Code failed_;  ///< where this thread notes that a check of the call has failed
};

}  // namespace

void emit_resident(std::span<const ir::Step> steps, Frame& frame, Code block, int threads,
                   const std::optional<Reporting>& reporting) {
  CodeBuilder& builder = *block.builder;
  const Code thread = builder.thread_number(threads);
  const auto* control = std::get_if<ir::Control>(&steps.front());
  if (const auto* kernel = std::get_if<ir::Kernel>(&steps.front());
      kernel != nullptr && steps.size() == 1) {
    emit_kernel(*kernel, frame, block, thread);
  } else if (control == nullptr || !control->is_parallel) {
    ResidentEmitter in_turn(thread, threads, reporting);
    for (const ir::Step& step : steps) in_turn.emit(step, frame);
  } else if (control->runner == ir::Runner::block) {
    ResidentEmitter together(thread, threads, reporting);
    emit_one_step(*control, block, frame, together);
  } else {
    ResidentEmitter alone(builder.constant(std::int64_t{0}), 1, reporting);
    const Code own = block * threads + thread;
    builder.branch(
        own < frame.sizes.evaluate(control->region->length),
        [&] { emit_one_step(*control, own, frame, alone); }, [] {});
  }
}

}  // namespace jit::codegen::cuda
