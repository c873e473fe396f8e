#pragma once

#include <array>
#include <string>
#include <vector>

#include "compiler/inspect/provenance.h"

namespace jit::inspect {

/// A stage's text, and what each line comes from: a traced node for `Stage::graph`, a node for
/// `Stage::optimized`, and a site from there on.
struct StageText {
  std::vector<std::string> lines;
  std::vector<int> marks;
};

/// In the order of `compiler::Stage`.
std::array<StageText, 6> stage_texts(const compiler::Lowered& lowered,
                                     const Provenance& provenance);

}  // namespace jit::inspect
