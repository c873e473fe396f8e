// One check of one program, in a process of its own. That has its own threads and device, and a
// crash or a hang there is only a verdict.
#pragma once

#include "tests/hunt/judge.h"

namespace tests::hunt {

struct Way {
  std::string_view name;
  Verdict (*check)(const Program& program, int variant);
  bool is_on_gpu = false;
};

const std::vector<Way>& ways();
const Way& way_named(std::string_view name);

struct Trial {
  Program program;
  const Way* way;
  int variant = 0;
  int threads = 1;

  /// Adds to the `tally`. A verdict starts with the kind of fault, up to a colon.
  [[nodiscard]] Verdict run() const;

  /// The graph's text, after a comment that has the rest.
  [[nodiscard]] std::string text() const;
  static Trial from_text(const std::string& text);
};

/// A trial that fails in the same way, on a graph that no single edit makes smaller.
Trial shrunk(Trial trial, const Verdict& failure);

}  // namespace tests::hunt
