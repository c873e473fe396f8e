// The table of operations that are functions of their sources alone.
#pragma once

#include "tests/stand_in/program.h"

namespace stand_in {

/// The outcomes of a comparison. "setp" has the set of those that it accepts as its third source.
namespace outcome {
constexpr unsigned less = 1, equal = 2, greater = 4, unordered = 8;
}  // namespace outcome

struct Operation {
  Handler handler = nullptr;
  int source_count = 0;
};

/// The operation with a name such as "mul.hi". Its handler is null if there is none.
Operation find_operation(const std::string& name, Type type);

}  // namespace stand_in
