#include "frontend/op_call.h"

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/compile.h"
#include "compiler/passes/nan_checks.h"
#include "frontend/compile_log.h"
#include "frontend/placement.h"
#include "frontend/promotion.h"
#include "frontend/sizes.h"
#include "frontend/tape.h"
#include "runtime/cache.h"
#include "runtime/copy.h"

namespace jit::frontend {
namespace {

constexpr std::size_t most_eager_variants = 4096;

constexpr std::string_view out_of_range =
    "the integer {} does not fit in {}; convert the array to a wider type first";

/// The run-time twin of `fits`, for a weak integer that is traced.
void check_fits(ir::Value x, dtype type, const Site& site) {
  const ir::Value holds = ir::equal(ir::convert(ir::convert(x, type), x.element()), x) &
                          ir::equal(ir::less(ir::convert(x, type), 0), ir::less(x, 0));
  ir::check(
      holds, std::array{ir::convert(x, int64)},
      {ir::Failure::Kind::dtype, std::string(site.op), fmt::format(out_of_range, "{}", type)});
}

/// A GPU has code for each of three classes of size.
struct SizeClass {
  std::int64_t typical;
  std::int64_t largest;
};

SizeClass class_of(const ir::Dim& size) {
  for (const SizeClass bounded : {SizeClass{8, 32}, {512, 8192}}) {
    if (size.constant() <= bounded.largest) return bounded;
  }
  return {1 << 22, INT64_MAX};
}

}  // namespace

void require_rank(std::size_t rank, const Site& site) {
  if (rank > max_rank)
    site.fail<limit_error>("an array cannot have {} axes; the limit is {}", rank, max_rank);
}

OpCall::OpCall(const Site& site, Body body) : site_(site), body_(body), trace_(Trace::current()) {}

int OpCall::add_size(const ir::Dim& size) {
  sizes_.push_back(size);
  return static_cast<int>(sizes_.size()) - 1;
}

void OpCall::add_input(const Argument& argument, dtype as, View view) {
  const bool narrows = argument.is_weak() && is_integer(argument.element()) && is_integer(as) &&
                       argument.element() != as;
  const std::optional<Scalar>& number = argument.number();
  if (!number) {
    inputs_.push_back({&argument.held(), {}, as, narrows, std::move(view)});
    return;
  }
  if (narrows && !fits(*number, as)) site_.fail<dtype_error>(out_of_range, number->text(), as);
  inputs_.push_back({nullptr, number->to(as), as, false, std::move(view)});
}

void OpCall::add_target(const Argument& target, View view) {
  add_input(target, target.element(), std::move(view));
  overwrites_ = true;
}

ir::Value OpCall::apply_body(ir::Builder& builder, const ir::Values& x,
                             const ir::Shape& sizes) const {
  const ir::Value result = body_({builder, x, sizes, axes, option});
  return gives ? ir::convert(result, *gives) : result;
}

array OpCall::run(const ir::Shape& result, bool weak) {
  require_rank(result.size(), site_);
  if (!is_eager()) return run_traced(result, weak);
  const auto is_on_tape = [](const Input& input) {
    return input.held != nullptr && is_recorded(Access::tensor_of(*input.held));
  };
  const bool records = Recording::current() != nullptr && std::ranges::any_of(inputs_, is_on_tape);
  return records ? run_recorded(result, weak) : run_eagerly(result, weak);
}

ir::Shape OpCall::shape_seen(const Input& input, const ir::Shape& sizes) {
  ir::Shape shape;
  for (const int entry : input.view) shape.push_back(entry < 0 ? ir::Dim(-entry) : sizes[entry]);
  return shape;
}

/// Runs it, and appends to the recording the same body at these sizes.
array OpCall::run_recorded(const ir::Shape& result, bool weak) {
  Recording& recording = *Recording::current();
  ir::Builder& builder = recording.builder();
  builder.location = site_.location;
  ir::Values x;
  for (const Input& input : inputs_) {
    const ir::Shape shape = shape_seen(input, sizes_);
    if (ir::element_count(shape) == 0) {
      x.push_back(builder.zeros({input.as, shape}));
      continue;
    }
    const ir::Value whole = recording.value_of(
        input.held != nullptr ? concrete_elements(*input.held, site_)
                              : Tensor::copy_of(input.as, {}, input.number.data()));
    x.push_back(ir::convert(ir::reshape(whole, shape), input.as));
  }
  const auto run_now = [&] { return run_eagerly(result, weak); };
  array values =
      overwrites_ ? recording.giving_up(Access::tensor_of(*inputs_[0].held), run_now) : run_now();
  if (!is_inexact(values.dtype())) return values;
  return Access::make(recording.note(ir::reshape(apply_body(builder, x, sizes_), result),
                                     Access::tensor_of(values)),
                      weak);
}

array OpCall::run_traced(const ir::Shape& result, bool weak) {
  ir::Builder& builder = trace_->builder();
  builder.location = site_.location;
  ir::Values x;
  for (const Input& input : inputs_) {
    const ir::Value value = input.held != nullptr ? trace_->value_of(*input.held, site_)
                                                  : trace_->value_of(input.number);
    if (input.needs_range_check) check_fits(value, input.as, site_);
    x.push_back(ir::convert(value, input.as));
  }
  const ir::NodeId first = builder.size();
  const ir::Value made = refitted(apply_body(builder, x, sizes_), result);
  // To a tape a result is another array than its input, even if the operation changed nothing.
  return trace_->wrap(made.id() < first && Tape::is_any_on() ? ir::copy(made) : made, weak);
}

/// The sizes that are compiled in, in the two cases where a symbol would cost too much.
ir::Axes OpCall::sizes_to_fix() const {
  // LLVM's time grows exponentially with the depth of loops whose strides are unknown.
  constexpr std::size_t most_symbolic_axes = 5;
  const auto is_deep = [](const Input& input) { return input.view.size() > most_symbolic_axes; };
  if (std::ranges::any_of(inputs_, is_deep))
    return ir::axis_range(0, static_cast<int>(sizes_.size()));

  // Many rows of a few elements each fill vectors only if the rows unroll.
  constexpr std::int64_t longest_row = 4;
  constexpr std::int64_t many_elements = 1 << 15;
  ir::Axes rows;
  std::int64_t length = 0;  // one for all, or the variants would multiply
  bool is_large = false;
  for (const Input& input : inputs_) {
    if (input.held == nullptr || input.view.empty() || input.view.back() < 0) continue;
    const std::int64_t own = sizes_[input.view.back()].constant();
    if (own > longest_row || (own != 0 && length != 0 && own != length)) return {};
    length = std::max(length, own);
    rows.push_back(input.view.back());
    is_large |= input.held->size() >= many_elements;
  }
  return is_large ? rows : ir::Axes();
}

runtime::Executable OpCall::compile(const ir::Axes& fixed_sizes, device place) const {
  ir::Builder builder;
  ir::Shape symbols;
  for (int i = 0; i < std::ssize(sizes_); ++i)
    symbols.push_back(ir::contains(fixed_sizes, i) ? sizes_[i] : ir::Dim::size(i));
  ir::Values x;
  for (const Input& input : inputs_) {
    ir::Type type{input.held != nullptr ? input.held->dtype() : input.as,
                  shape_seen(input, symbols)};
    x.push_back(ir::convert(builder.parameter(std::move(type)), input.as));
  }
  const ir::Graph graph = builder.finish(std::array{apply_body(builder, x, symbols)});
  ir::Arguments arguments;
  if (overwrites_ && !settings.checks_nans()) arguments = {{true}, {{0, 0}}};
  for (const ir::Dim& size : sizes_) {
    if (!place.is_gpu()) break;
    arguments.typical_sizes.push_back(class_of(size).typical);
    arguments.largest_sizes.push_back(class_of(size).largest);
  }
  const CompileLog log(site_, graph);
  return compiler::compile(settings.checks_nans() ? passes::add_nan_checks(graph) : graph, site_.op,
                           compiler::target_of(place), arguments);
}

runtime::Pin<runtime::Executable> OpCall::executable_on(device place) const {
  detail::key key;
  key.add(reinterpret_cast<std::uintptr_t>(body_));
  key.add(option);
  key.add((gives ? 1 + static_cast<unsigned>(*gives) : 0) | (settings.checks_nans() ? 256 : 0) |
          ((place.index() + 1) << 16));
  key.add((inputs_.size() << 32) | (sizes_.size() << 16) | axes.size());
  for (const int axis : axes) key.add(axis);
  for (const Input& input : inputs_) {
    const dtype given =
        input.held != nullptr ? concrete_elements(*input.held, site_).type() : input.as;
    key.add((input.view.size() << 16) | (static_cast<unsigned>(given) << 8) |
            static_cast<unsigned>(input.as));
    for (const int entry : input.view) key.add(entry);
  }
  const ir::Axes fixed_sizes = sizes_to_fix();
  key.add(fixed_sizes.size());
  for (const int i : fixed_sizes) key.add((sizes_[i].constant() << 8) | i);
  if (place.is_gpu()) {
    for (const ir::Dim& size : sizes_) key.add(class_of(size).typical);
  }
  static auto& cache = *new runtime::Cache<runtime::Executable>(most_eager_variants);
  return cache.get(key, [&] { return compile(fixed_sizes, place); });
}

Tensor OpCall::Input::elements() const {
  return held != nullptr ? Access::tensor_of(*held) : Tensor::copy_of(as, {}, number.data());
}

array OpCall::run_eagerly(const ir::Shape& result, bool weak) {
  Placement placement(site_);
  for (const Input& input : inputs_) {
    if (input.held != nullptr) placement.add(*input.held);
  }
  // A weak result is read by the host as soon as it is used.
  const device place = weak && result.empty() ? cpu() : chosen_device();
  const runtime::Pin<runtime::Executable> code = executable_on(place);
  const runtime::Executable& executable = *code;

  detail::small_vector<void*, 4> buffers;
  detail::small_vector<Tensor, 4> moved;
  for (const Input& input : inputs_) {
    const Tensor* values = input.held != nullptr ? &Access::tensor_of(*input.held) : nullptr;
    if ((values != nullptr ? values->place() : cpu()) != place) {
      while (moved.size() < inputs_.size()) moved.push_back({});
      values = &(moved[buffers.size()] = for_reading_on(input.elements(), place));
    }
    buffers.push_back(values != nullptr ? values->data() : const_cast<void*>(input.number.data()));
  }

  const runtime::Executable::Output& output = executable.outputs.front();
  const shape sizes = ir::to_sizes(result);
  Tensor values;
  if (output.buffer < inputs_.size()) {  // the result is an input, or overwrites one
    const Input& same = inputs_[output.buffer];
    Tensor own = moved.empty() ? Tensor() : std::move(moved[output.buffer]);
    if (!own && same.held == nullptr) own = same.elements();
    const Tensor& source = own ? own : Access::tensor_of(*same.held);
    const bool must_copy =
        executable.overwritten.empty() ? source.is_adopted() : !source.is_unique();
    values = (must_copy ? runtime::copied(source, site_) : source).view_as(output.type, sizes);
    buffers[output.buffer] = values.data();
  } else {
    values = runtime::allocate_result(output.type, sizes, site_, place);
    buffers.push_back(values.data());
  }
  if (values.count() > 0 || !executable.checks.empty()) {
    executable.run(buffers.data(), ir::to_sizes(sizes_).data(), site_);
  }
  return Access::make(std::move(values), weak);
}

}  // namespace jit::frontend
