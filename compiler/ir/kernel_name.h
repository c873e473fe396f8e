// What a kernel is called, in symbols, profiles and pages.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/ir/program.h"

namespace jit::ir {

/// The lines of the user's program that steps come from, bodies included, in order of first use.
std::vector<Location> source_lines(std::span<const Step> steps);

/// The chief operations of steps, and the line of the chief of those: "matmul_add_tanh_model_12".
/// It has only ASCII letters, digits and underscores, whatever the file is called.
std::string summary_of(std::span<const Step> steps);

/// "kernel3_matmul_add_model_12", for the kernel of that number in its program's text.
std::string kernel_name(const Kernel& kernel, std::size_t number);

/// The names of a program's kernels, which are numbered as in its text.
class KernelNames {
 public:
  explicit KernelNames(const Program& program);

  /// Of a step of the program, or of neighbours that run as one. It is an identifier in C and in
  /// PTX. Only steps with no kernel among them can share a number.
  [[nodiscard]] std::string of(std::span<const Step> steps) const;
  [[nodiscard]] std::string of(const Step& step) const { return of({&step, 1}); }

 private:
  std::unordered_map<const Step*, int> numbers_;
};

}  // namespace jit::ir
