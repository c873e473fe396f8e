#include "frontend/invocation.h"

#include <algorithm>
#include <forward_list>

#include "frontend/messages.h"
#include "frontend/placement.h"
#include "runtime/copy.h"

namespace jit::frontend {
namespace {

class Effects final : public runtime::EffectHandler {
 public:
  explicit Effects(const Variables& writes) : writes_(writes) {}

  void perform(const runtime::Effect& effect, const void* const* operands) override {
    if (const auto* message = std::get_if<ir::Message>(&effect)) {
      print_message(*message, operands);
      return;
    }
    // One variable's value may be in another's memory, so none is replaced before the call ends.
    detail::variable_state& variable = *writes_[std::get<ir::Assignment>(effect).variable];
    if (variable.value && variable.value.data() == operands[0]) return;
    rescued_.emplace_back(
        &variable,
        Tensor::copy_of(variable.type.element, ir::to_sizes(variable.type.shape), operands[0]));
  }

  void keep_rescued_values() {
    for (auto& [variable, value] : rescued_) variable->value = std::move(value);
  }

 private:
  const Variables& writes_;
  std::vector<std::pair<detail::variable_state*, Tensor>> rescued_;
};

std::vector<std::unique_lock<std::mutex>> locked(const Variables& variables) {
  std::vector<std::unique_lock<std::mutex>> locks;
  for (const Variable& variable : variables) locks.emplace_back(variable->mutex);
  return locks;
}

void call(const runtime::Executable& executable, TensorList& arguments, std::span<Tensor> values,
          const Site& site, const WritableArgument& writable, Effects& effects,
          const runtime::Executable::Extents* extents) {
  detail::small_vector<Tensor, 4> overwritten(executable.overwritten.size(), Tensor());
  for (std::size_t i = 0; i < overwritten.size(); ++i) {
    const std::size_t position = executable.overwritten[i];
    const Tensor& given = *arguments[position];
    overwritten[i] =
        given.place() == executable.place ? writable(given, position) : given.on(executable.place);
    arguments[position] = &overwritten[i];
  }
  std::forward_list<Tensor> moved;
  for (const Tensor*& argument : arguments) {
    if (argument->place() != executable.place)
      argument = &moved.emplace_front(for_reading_on(*argument, executable.place));
  }
  executable.call(arguments, values, site, &effects, extents);
}

}  // namespace

std::vector<Tensor> values_of_variables(const Context& context) {
  std::vector<Tensor> values;
  for (const Variable& variable : context.reads) {
    const std::scoped_lock lock(variable->mutex);
    values.push_back(variable->value);
  }
  return values;
}

void invoke(const runtime::Executable& executable, TensorList& arguments, const Context& context,
            std::span<Tensor> values, const Site& site, const WritableArgument& writable,
            const runtime::Executable::Extents* extents) {
  Effects effects(context.writes);
  if (context.reads.empty() && context.writes.empty()) {
    call(executable, arguments, values, site, writable, effects, extents);
    return;
  }

  Variables written = context.writes;  // in the one order in which locks are taken
  std::ranges::sort(written, {}, &detail::variable_state::number);
  // A variable that is only read is not held up for the whole call.
  std::vector<Tensor> snapshots(context.reads.size());
  for (std::size_t i = 0; i < snapshots.size(); ++i) {
    if (std::ranges::binary_search(written, context.reads[i]->number, {},
                                   &detail::variable_state::number))
      continue;
    const std::scoped_lock lock(context.reads[i]->mutex);
    snapshots[i] = context.reads[i]->contents(site);
  }
  const auto locks = locked(written);
  const std::size_t first = arguments.size();
  for (std::size_t i = 0; i < snapshots.size(); ++i)
    arguments.push_back(snapshots[i] ? &snapshots[i] : &context.reads[i]->contents(site));

  const auto own_memory = [&](const Tensor& held, std::size_t position) {
    if (position < first) return writable(held, position);
    return !snapshots[position - first] && held.is_unique() ? held : runtime::copied(held, site);
  };
  try {
    call(executable, arguments, values, site, std::ref(own_memory), effects, extents);
  } catch (...) {
    effects.keep_rescued_values();
    throw;
  }
  auto next = values.end() - std::ssize(context.writes);
  for (const Variable& variable : context.writes) variable->value = *next++;
}

}  // namespace jit::frontend
