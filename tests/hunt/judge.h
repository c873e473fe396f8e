#pragma once

#include "tests/hunt/program.h"

namespace tests::hunt {

/// How much of what was compared had a bound, and so could have been wrong.
struct Tally {
  std::int64_t arrays = 0;
  double bounded = 0;  ///< the sum, over those, of the share of their elements
};

/// Of this process.
Tally& tally();

/// Like `matches`, but passes over the elements that either side has no bound for.
Verdict agree(DataList actual, DataList expected);

using Run = std::function<DataList(const Inputs&)>;

/// Whether `run` gives what the interpreter does on several inputs, and throws where a check fails.
Verdict judge(const Program& program, const Run& run);

}  // namespace tests::hunt
