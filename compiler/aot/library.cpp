// Each function becomes the object file that the JIT would load. One more object, the glue, holds
// the constants and the C functions, and uses only instructions that every processor has, so that
// it can refuse one that lacks the others.
#include "compiler/aot/library.h"

#include "compiler/aot/description.h"
#include "compiler/codegen/aot/archive.h"
#include "compiler/codegen/backend.h"
#include "compiler/codegen/cpu/program_emitter.h"
#include "compiler/codegen/cuda/launch_emitter.h"
#include "compiler/compile.h"
#include "compiler/dump.h"

namespace jit::aot {
namespace {

using codegen::CodeBuilder;
using codegen::Form;
using compiler::Target;

/// A program's code and constants must all be within 2 GiB of each other.
constexpr std::int64_t most_constant_bytes = std::int64_t{1} << 30;

/// The oldest processor of the architecture that calls the library.
Target baseline_for(const Target& target) {
  const std::string triple = (target.is_gpu() ? portable_target() : target).triple;
  return {
      .triple = triple, .cpu = triple.starts_with("x86_64") ? "x86-64" : "generic", .features = {}};
}

/// The emitters use nothing of AArch64 but NEON, so there the host's own features would only need
/// checking.
Target without_unchecked_features(const Target& target) {
  return target.triple.starts_with("aarch64") ? compiler::named_target("aarch64") : target;
}

Code generate(const ir::Program& program, const Target& target, std::string entry) {
  Code code{std::move(entry)};
  if (!target.is_gpu()) {
    code.object = codegen::generate(
        target, Form::object,
        [&](CodeBuilder& builder) { codegen::cpu::emit_program(builder, program); }, code.entry);
    return code;
  }
  codegen::cuda::DeviceCode kernels;
  code.ptx = codegen::generate(target, Form::assembly, [&](CodeBuilder& builder) {
    kernels = codegen::cuda::emit_device_code(builder, program);
  });
  code.kernels = kernels.kernels;
  code.object = codegen::generate(
      baseline_for(target), Form::object,
      [&](CodeBuilder& builder) { codegen::cuda::emit_launches(builder, program, kernels); },
      code.entry);
  return code;
}

/// Refuses what a library cannot hold. Constants that functions share are counted once.
void check_contents(const std::vector<Function>& functions) {
  std::map<const void*, std::int64_t> sizes;
  for (const Function& function : functions) {
    ir::for_each_node(function.graph, [&](const ir::Node& node) {
      if (node.op == ir::Op::assign) {
        throw trace_error(fmt::format(
            "aot_library: {} writes a variable, and a C library keeps no state; return the value",
            function.name));
      }
      if (node.op != ir::Op::constant) return;
      const auto& values = node.get<ir::Tensor>();
      sizes[values.data()] = std::max(sizes[values.data()], values.bytes());
    });
  }
  std::int64_t total = 0;
  for (const auto& [address, bytes] : sizes) total += bytes;
  if (total > most_constant_bytes) {
    throw limit_error(fmt::format(
        "aot_library: the constants take {} bytes, and at most {} can be embedded; pass the large "
        "ones as arguments",
        total, most_constant_bytes));
  }
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code problem;
  if (!folder.empty()) std::filesystem::create_directories(folder, problem);
  if (problem) {
    throw io_error(fmt::format("aot_library: cannot make the folder {:?}: {}", folder.string(),
                               problem.message()));
  }
}

}  // namespace

Target portable_target() { return compiler::named_target("portable"); }

void write_library(const std::string& name, const std::vector<Function>& functions,
                   const Target& wanted, const std::filesystem::path& folder) {
  std::vector<std::string> names;
  for (const Function& function : functions) names.push_back(function.name);
  check_names(name, names);
  if (functions.empty())
    throw error(fmt::format("aot_library: {} has no functions; add one before writing it", name));
  check_contents(functions);
  const Target target = without_unchecked_features(wanted);

  std::vector<Interface> interfaces;
  std::vector<ir::Tensor> constants;  // which `exports` refer to
  std::vector<codegen::aot::Export> exports;
  std::vector<codegen::aot::Member> members;
  for (const Function& function : functions) {
    compiler::Lowered lowered(function.graph, target);
    ir::Program& program = lowered.program;
    if (ir::has_op(lowered.optimized, ir::Op::collective)) {
      throw trace_error(
          fmt::format("aot_library: {} has a collective, and a C library has no group; export the "
                      "steps between the collectives",
                      function.name));
    }
    const Interface& interface = interfaces.emplace_back(name, function, program);
    compiler::dump_if_asked(lowered, interface.symbol);
    for (ir::Tensor& constant : program.constants)
      constants.push_back(constant = constant.on(cpu()));
    // No C name has a dot, so this clashes with none.
    Code code = generate(program, target, interface.symbol + ".entry");
    exports.push_back(describe(interface, program, code, target));
    members.push_back({interface.symbol + ".o", std::move(code.object)});
  }
  members.push_back(
      {name + ".o", codegen::aot::glue_object(exports, name + std::string(status_text_suffix),
                                              baseline_for(target))});

  make_folder(folder);
  codegen::aot::write_archive(folder / fmt::format("lib{}.a", name), members);
  codegen::aot::write_text(folder / (name + ".h"), header_text(name, interfaces, target));
}

}  // namespace jit::aot
