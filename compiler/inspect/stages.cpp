#include "compiler/inspect/stages.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "compiler/codegen/cpu/program_emitter.h"
#include "compiler/codegen/cuda/device_emitter.h"
#include "compiler/codegen/listing.h"
#include "compiler/inspect/sources.h"
#include "compiler/ir/kernel_text.h"
#include "compiler/ir/text.h"
#include "compiler/primitives/primitive.h"

namespace jit::inspect {
namespace {

// A printer shows a location's file and line. With this as the file and the mark as the line, its
// text says what each line comes from, and it needs to know nothing of pages.
constexpr const char* mark_file = "arrayjit_mark";

void expose(ir::Location& location) {
  location.file = mark_file;
  location.line = location.column;
}

ir::Graph exposed(ir::Graph graph) {
  for (ir::Node& node : graph.nodes) {
    expose(node.location);
    if (node.op == ir::Op::parameter) node.location = {};  // they share a line
    if (!ir::is_region(node.op)) continue;
    ir::Region region = node.region();
    for (ir::Graph& body : region.bodies) body = exposed(std::move(body));
    node.attributes = ir::RegionPointer(std::make_shared<ir::Region>(std::move(region)));
  }
  return graph;
}

ir::Program exposed(ir::Program program) {
  for (auto& [requirement, location] : program.requirements) expose(location);
  for (ir::Step& step : program.steps) {
    if (auto* check = std::get_if<ir::Check>(&step)) expose(check->location);
    if (auto* product = std::get_if<ir::Product>(&step)) expose(product->location);
    if (auto* call = std::get_if<ir::LibraryCall>(&step)) expose(call->location);
    if (auto* kernel = std::get_if<ir::Kernel>(&step)) {
      ir::for_each_nest(kernel->body, [](ir::Nest& nest) {
        for (ir::Instruction& instruction : nest.body) expose(instruction.location);
      });
    }
    if (auto* control = std::get_if<ir::Control>(&step)) {
      for (ir::Program& body : control->bodies) body = exposed(std::move(body));
    }
  }
  return program;
}

int mark_in(const std::string& line) {
  const std::size_t digits = line.find_first_of("0123456789", line.rfind(mark_file));
  if (digits == std::string::npos) return none;
  return static_cast<int>(std::strtol(line.c_str() + digits, nullptr, 10)) - 1;
}

/// The two texts have the same lines, but for those at the top that name the files.
StageText paired(const std::string& text, const std::string& exposed_text) {
  StageText stage;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) stage.lines.push_back(shortened(line));
  lines = std::istringstream(exposed_text);
  for (std::string line; std::getline(lines, line);) stage.marks.push_back(mark_in(line));
  std::ranges::reverse(stage.marks);
  stage.marks.resize(stage.lines.size(), none);
  std::ranges::reverse(stage.marks);
  return stage;
}

StageText text_of(const ir::Graph& graph, const Numbering& numbering) {
  const auto abridged = [](const ir::Graph& whole) {
    return to_text(whole, ir::Locations::show, ir::Constants::abridged);
  };
  return paired(abridged(graph), abridged(exposed(numbering.marked_graph())));
}

StageText text_of(const ir::Program& program, const Provenance& provenance) {
  StageText stage = paired(to_text(program), to_text(exposed(provenance.program)));
  // The line of a step that has no location is the next to start with the name of its op.
  std::size_t line = 0;
  for (const int site : provenance.unlocated) {
    const ir::Op op = provenance.nodes[provenance.sites[site].node].node->op;
    const auto is_own = [&](const std::string& text) {
      return text.find(primitives::primitive(op).name) == text.find_first_not_of(' ');
    };
    while (stage.lines.at(line).empty() || !is_own(stage.lines[line])) ++line;
    stage.marks[line++] = site;
  }
  return stage;
}

StageText text_of(const codegen::Listing& listing) {
  StageText stage;
  for (const auto& [text, column] : listing) {
    stage.lines.push_back(shortened(text));
    stage.marks.push_back(static_cast<int>(column) - 1);
  }
  return stage;
}

}  // namespace

std::array<StageText, 6> stage_texts(const compiler::Lowered& lowered,
                                     const Provenance& provenance) {
  const codegen::Listings code =
      codegen::list_code(lowered.target, [&](codegen::CodeBuilder& builder) {
        if (lowered.target.is_gpu()) {
          codegen::cuda::emit_device_code(builder, provenance.program);
        } else {
          codegen::cpu::emit_program(builder, provenance.program);
        }
      });
  return {text_of(lowered.graph, provenance.traced),
          text_of(lowered.optimized, provenance.nodes),
          text_of(lowered.program, provenance),
          text_of(code.mlir),
          text_of(code.llvm),
          text_of(code.assembly)};
}

}  // namespace jit::inspect
