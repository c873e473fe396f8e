#include "compiler/codegen/cuda/launch_emitter.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/control_emitter.h"

namespace jit::codegen::cuda {
namespace {

class LaunchEmitter final : public StepEmitter {
 public:
  LaunchEmitter(HostCalls& host, const DeviceCode& code) : host_(host), code_(code) {}

  void emit(const ir::Step& step, Frame& frame) override {
    if (const auto found = code_.launches.find(&step); found != code_.launches.end()) {
      const Launch& launch = found->second;
      if (launch.blocks == 0) return;
      Codes buffers;
      for (const ir::BufferId id : launch.buffers) buffers.push_back(frame.address_of(id));
      host_.launch(launch.kernel, frame.sizes.evaluate(launch.blocks),
                   ir::join(buffers, frame.sizes.values));
    } else if (const auto* product = std::get_if<ir::Product>(&step)) {
      host_.multiply(*product, frame);
    } else {
      emit_on_host(step, frame);
    }
  }

  Code read(Code pointer, dtype type) override { return host_.read(pointer, type); }

  void copy(Code to, Code from, dtype element, Code count) override {
    host_.copy(to, from, count * itemsize(element));
  }

  HostCalls& host() override { return host_; }

 private:
  HostCalls& host_;
  const DeviceCode& code_;
};

}  // namespace

void emit_launches(CodeBuilder& builder, const ir::Program& program, const DeviceCode& code,
                   Clocks* clocks) {
  define_entry(builder, program, 0, [&](HostCalls& host, Frame& frame) {
    LaunchEmitter emitter(host, code);
    emitter.clocks = clocks;
    emitter.emit_steps(frame);
  });
}

}  // namespace jit::codegen::cuda
