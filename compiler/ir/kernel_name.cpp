#include "compiler/ir/kernel_name.h"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "compiler/ir/ascii.h"
#include "compiler/ir/matrices.h"
#include "compiler/primitives/primitive.h"

namespace jit::ir {
namespace {

constexpr std::size_t most_operations = 4;
constexpr std::size_t longest_stem = 32;

struct Operation {
  std::string_view name;
  int weight;  ///< how much it says about its kernel
  Location location;
};

constexpr int structural = 1000;  // above the cost of any elementwise primitive

std::string_view reduction_name(Op combiner) {
  if (combiner == Op::add) return "sum";
  if (combiner == Op::multiply) return "prod";
  return combiner == Op::maximum ? "max" : "min";
}

Operation operation_of(const Nest& nest, const Instruction& instruction) {
  const Location& at = instruction.location;
  if (instruction.kind == Instruction::Kind::reduce) {
    return nest.is_matmul
               ? Operation{nest.is_convolution ? "convolve" : "matmul", 2 * structural, at}
               : Operation{reduction_name(instruction.op), structural, at};
  }
  if (instruction.kind == Instruction::Kind::compute) {
    const primitives::Primitive& primitive =
        primitives::primitive(instruction.op == Op::scale ? Op::multiply : instruction.op);
    return {primitive.name, primitive.cost + (is_inexact(instruction.type) ? 2 : 1), at};
  }
  if (nest.is_sort) return {"sort", structural, at};
  if (nest.is_scatter) return {"scatter", structural, at};
  const auto is_ordered = [](const Axis& axis) { return axis.role == Axis::Role::sequential; };
  if (std::ranges::any_of(nest.axes, is_ordered)) return {"cumulative", structural, at};
  const auto is = [&](Instruction::Kind kind) {
    return std::ranges::count(nest.body, kind, &Instruction::kind) > 0;
  };
  const auto follows_data = [](const Instruction& load) {
    return load.kind == Instruction::Kind::load &&
           inputs_of(load).size() > (load.guard == no_instruction ? 0U : 1U);
  };
  if (std::ranges::any_of(nest.body, follows_data)) return {"gather", structural, at};
  return {is(Instruction::Kind::load) ? "copy" : "fill", 0, at};
}

void add_operations(const Kernel& kernel, std::vector<Operation>& operations) {
  for (const Nest& nest : kernel.origins) {
    for (const Instruction& instruction : nest.body) {
      if (instruction.kind >= Instruction::Kind::compute)
        operations.push_back(operation_of(nest, instruction));
    }
  }
}

void add_operations(std::span<const Step> steps, std::vector<Operation>& operations) {
  for (const Step& step : steps) {
    if (const auto* kernel = std::get_if<Kernel>(&step)) {
      add_operations(*kernel, operations);
    } else if (const auto* product = std::get_if<Product>(&step)) {
      operations.push_back({"cublas_matmul", 2 * structural, product->location});
    } else if (const auto* call = std::get_if<LibraryCall>(&step)) {
      operations.push_back({name_of(call->routine), 2 * structural, call->location});
    } else if (const auto* check = std::get_if<Check>(&step)) {
      operations.push_back({"check", 1, check->location});
    } else if (const auto* control = std::get_if<Control>(&step)) {
      operations.push_back({primitives::primitive(control->op).name, 3 * structural, {}});
      for (const Program& body : control->bodies) add_operations(body.steps, operations);
    }
  }
}

std::vector<Operation> operations_of(const auto& code) {
  std::vector<Operation> operations;
  add_operations(code, operations);
  return operations;
}

/// A file's name, without its folder and its extension, as part of an identifier.
std::string stem_of(std::string_view file) {
  file.remove_prefix(file.rfind('/') + 1);
  std::string stem(file.substr(0, std::min(file.rfind('.'), longest_stem)));
  std::ranges::replace_if(stem, std::not_fn(is_letter_or_digit), '_');
  return stem;
}

std::string summarize(const std::vector<Operation>& operations) {
  std::multimap<int, Operation, std::greater<>> by_weight;  // equals keep their order
  for (const Operation& operation : operations) by_weight.emplace(operation.weight, operation);
  std::vector<Operation> ranked;
  for (const auto& [weight, operation] : by_weight) ranked.push_back(operation);

  std::vector<std::string_view> chosen;
  for (const Operation& operation : ranked) {
    const bool adds_nothing = operation.weight == 0 && !chosen.empty();
    if (chosen.size() == most_operations || adds_nothing) break;
    if (std::ranges::count(chosen, operation.name) == 0) chosen.push_back(operation.name);
  }
  std::ranges::sort(chosen, {}, [&](std::string_view name) {
    return std::ranges::find(operations, name, &Operation::name);
  });

  std::string summary = chosen.empty() ? "nothing" : fmt::format("{}", fmt::join(chosen, "_"));
  const auto placed = std::ranges::find_if(
      ranked, [](const Operation& operation) { return static_cast<bool>(operation.location); });
  if (placed != ranked.end())
    summary += fmt::format("_{}_{}", stem_of(placed->location.file), placed->location.line);
  return summary;
}

}  // namespace

std::vector<Location> source_lines(std::span<const Step> steps) {
  std::vector<Location> lines;
  for (const Operation& operation : operations_of(steps)) {
    const Location& at = operation.location;
    const auto is_same = [&](const Location& line) {
      return line.line == at.line && std::string_view(line.file) == at.file;
    };
    if (at && std::ranges::none_of(lines, is_same)) lines.push_back(at);
  }
  return lines;
}

std::string summary_of(std::span<const Step> steps) { return summarize(operations_of(steps)); }

std::string kernel_name(const Kernel& kernel, std::size_t number) {
  return fmt::format("kernel{}_{}", number, summarize(operations_of(kernel)));
}

KernelNames::KernelNames(const Program& program) {
  int kernels = 0;
  for_each_step(program, [&](const Step& step) {
    numbers_[&step] = kernels;
    if (is_kernel(step)) ++kernels;
  });
}

std::string KernelNames::of(std::span<const Step> steps) const {
  return fmt::format("kernel{}_{}", numbers_.at(&steps.front()), summary_of(steps));
}

}  // namespace jit::ir
