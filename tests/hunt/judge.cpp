#include "tests/hunt/judge.h"

#include <algorithm>

namespace tests::hunt {

Tally& tally() {
  static Tally counts;
  return counts;
}

Verdict agree(DataList actual, DataList expected) {
  for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
    Data& a = actual[i];
    Data& b = expected[i];
    if (a.count() != b.count() || a.count() == 0) continue;
    std::int64_t passed_over = 0;
    for (std::size_t j = 0; j < a.count(); ++j) {
      if (a.slack[j] + b.slack[j] < unbounded) continue;
      a.values[j] = b.values[j] = a.slack[j] = b.slack[j] = 0;
      ++passed_over;
    }
    ++tally().arrays;
    tally().bounded += 1 - (static_cast<double>(passed_over) / static_cast<double>(a.count()));
  }
  const Verdict verdict = matches(actual, expected);
  return {verdict ? "" : "wrong values: " + verdict.problem};
}

Verdict judge(const Program& program, const Run& run) {
  for (int draw = 0; draw < (program.is_small() ? 3 : 1); ++draw) {
    const Inputs inputs = program.inputs(draw);
    DataList expected;
    try {
      expected = interpret(program.graph, inputs);
    } catch (const Undecided&) {
      ++tally().arrays;
      continue;
    } catch (const FailedCheck&) {
      try {
        run(inputs);
        return {"a failed check went unreported"};
      } catch (const jit::index_error&) {
        continue;
      }
    }
    if (const Verdict verdict = agree(run(inputs), std::move(expected)); !verdict)
      return {fmt::format("{}in draw {}", verdict.problem, draw)};
  }
  return {};
}

}  // namespace tests::hunt
