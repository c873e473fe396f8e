#include "frontend/messages.h"

#include <cstdio>

#include "frontend/array_access.h"

namespace jit::frontend {

std::string gap_text(const ir::Message::Gap& gap, const void* elements) {
  if (gap.specification.empty())
    return to_string(Access::make(Tensor::adopt(gap.type, gap.sizes, elements, nullptr)));
  const Scalar number = Scalar::load(gap.type, elements);
  const std::string format = fmt::format("{{:{}}}", gap.specification);
  const auto as = [&]<class T>(T) { return fmt::format(fmt::runtime(format), number.as<T>()); };
  if (is_floating(gap.type)) return gap.type == float64 ? as(0.0) : as(0.0F);
  if (gap.type == bool_) return as(false);
  return gap.type == uint64 ? as(std::uint64_t{}) : as(std::int64_t{});
}

void print_message(const ir::Message& message, const void* const* operands) {
  const auto [texts, gaps] = runtime::with_all_sizes(
      message, [&](std::size_t i) { return Scalar::load(int64, operands[i]).as<std::int64_t>(); });
  std::string line = texts.front();
  for (std::size_t i = 0; i < gaps.size(); ++i)
    line += gap_text(gaps[i], operands[i]) + texts[i + 1];
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

}  // namespace jit::frontend
