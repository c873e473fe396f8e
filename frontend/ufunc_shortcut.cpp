#include "frontend/ufunc_shortcut.h"

#include "frontend/plain_calls.h"
#include "runtime/cache.h"
#include "runtime/executable.h"
#include "runtime/shortcuts.h"

namespace jit::frontend {
namespace {

using Operands = std::span<const operand* const>;

struct Pattern {
  Rule rule;
  Body body;
  std::int64_t option;
  std::uint64_t context;  ///< the settings, and then a byte for each operand

  bool operator==(const Pattern&) const = default;

  [[nodiscard]] std::size_t hash() const {
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    return ((reinterpret_cast<std::uintptr_t>(body) + (context * odd) + option) * odd) >> 32;
  }
};

struct Shortcut {
  Pattern pattern;
  dtype type;  ///< that it computes in
  runtime::Pin<runtime::Executable> code;
};

/// Never destroyed: an array with static storage may be computed with while the process exits.
constinit union Table {
  runtime::Shortcuts<Shortcut, 1024> known{};
  ~Table() {}  // NOLINT(modernize-use-equals-default)
} table;

bool is_in_range(Scalar number, dtype type) {
  return !is_integer(type) || !is_integer(number.type()) || fits(number, type);
}

[[gnu::noinline]] void learn(const Pattern& pattern, const Site& site, Operands operands,
                             std::int64_t count) {
  if (!table.known.has_room(pattern.hash())) return;
  detail::small_vector<Argument, 2> arguments;
  for (const operand* x : operands) arguments.emplace_back(*x, site);
  const dtype type = pattern.rule(result_type(arguments, site), site);
  OpCall call(site, pattern.body);
  call.option = pattern.option;
  const int length = call.add_size(count);
  for (const Argument& x : arguments) call.add_input(x, type, {x.number() ? fixed(1) : length});
  table.known.add(pattern.hash(), {pattern, type, call.executable_on(cpu())});
}

}  // namespace

Tensor try_shortcut(std::string_view name, Operands operands, Rule rule, Computation computation) {
  if (!is_plainly_eager()) return {};
  Pattern pattern{rule, computation.body, computation.option, settings.word()};
  std::array<void*, 3> buffers{};
  const Tensor* model = nullptr;
  Scalar number;
  bool has_number = false;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    unsigned kind = 0;
    if (const array* held = Access::array_in(*operands[i])) {
      const Tensor& values = Access::tensor_of(*held);
      if (!values || Access::is_weak(*held) ||
          (model != nullptr && values.sizes() != model->sizes()))
        return {};
      model = &values;
      buffers[i] = values.data();
      kind = 0x40 | static_cast<unsigned>(values.type());
    } else {
      number = Access::number_in(*operands[i]);
      has_number = true;
      if (number.type() == uint64) return {};  // which promotes by its value
      buffers[i] = const_cast<void*>(number.data());
      kind = 0x80 | static_cast<unsigned>(number.type());
    }
    pattern.context = (pattern.context << 8) | kind;
  }
  if (model == nullptr || model->count() == 0) return {};

  const Site site = site_of(name, *operands.front());
  const std::int64_t count = model->count();
  const Shortcut* shortcut =
      table.known.find(pattern.hash(), [&](const Shortcut& s) { return s.pattern == pattern; });
  if (shortcut == nullptr) {
    learn(pattern, site, operands, count);
    return {};
  }
  const runtime::Executable& executable = *shortcut->code;
  const runtime::Executable::Output& output = executable.outputs.front();
  if (output.buffer != operands.size()) return {};
  if (has_number) {
    if (!is_in_range(number, shortcut->type)) return {};
    number = number.to(shortcut->type);
  }
  Tensor result = runtime::allocate_result(output.type, model->sizes(), site);
  buffers[operands.size()] = result.data();
  executable.run(buffers.data(), &count, site);
  return result;
}

}  // namespace jit::frontend
