#pragma once

#include <optional>
#include <span>

#include "compiler/ir/program.h"

namespace jit::ir {

/// What steps have to do, however they are scheduled.
struct Work {
  Dim bytes;  ///< each element that a kernel reads, and each that it writes, counts once
  Dim flops;  ///< operations on floats, of which a multiply-add is two
};

/// The work of some of a program's steps, bodies included. There is none if it depends on data.
std::optional<Work> work_of(std::span<const Step> steps, const Program& program);

}  // namespace jit::ir
