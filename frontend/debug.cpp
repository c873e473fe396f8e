#include <algorithm>

#include <jit/creation.h>
#include <jit/debug.h>

#include "frontend/messages.h"
#include "frontend/trace.h"

namespace jit {
namespace {

using namespace frontend;

/// The message that this thread is formatting.
struct Draft {
  fmt::memory_buffer text;
  ir::Message message;
  Arrays values;
  Arrays sizes;  ///< the symbolic ones of `values`
  std::size_t cut = 0;

  void end_text() {
    message.texts.emplace_back(text.begin() + std::exchange(cut, text.size()), text.end());
  }
};

constinit thread_local Draft* draft = nullptr;

}  // namespace

detail::printed_array::printed_array(const dim& size) : value(asarray(size)) {}

void detail::note_printed_array(const array& value, std::string_view specification) {
  ir::Message::Gap gap{std::string(specification), value.dtype(), {}};
  for (int axis = 0; axis < value.ndim(); ++axis) {
    const dim size = value.dim(axis);
    if (size.is_symbolic()) draft->sizes.emplace_back(size);
    gap.sizes.push_back(size.is_symbolic() ? dim(-1) : size);
  }
  if (!specification.empty()) {  // fail now, and not while the code runs
    if (std::ranges::count(gap.sizes, 1) != value.ndim() || is_complex(gap.type))
      throw fmt::format_error("only an array of one real number takes a specification");
    gap_text(gap, Scalar().data());
  }
  draft->end_text();
  draft->message.gaps.push_back(gap);
  draft->values.push_back(value);
}

void detail::print_when_run(std::string_view format, fmt::format_args arguments, here where) {
  const Site site{"debug::print", where};
  Draft own;
  draft = &own;
  try {
    fmt::vformat_to(fmt::appender(own.text), format, arguments);
  } catch (const fmt::format_error& problem) {
    site.fail<error>("the format {:?} does not suit its arguments: {}", format, problem.what());
  }
  own.end_text();

  if (Trace* trace = Trace::current()) {
    trace->builder().location = site.location;
    ir::Values operands;
    for (const array& value : ir::join(own.values, own.sizes))
      operands.push_back(trace->value_of(value, site));
    trace->builder().add(ir::Op::print, operands, std::move(own.message));
    return;
  }
  std::vector<const void*> operands;
  std::vector<Tensor> readable;
  for (const array& value : own.values)
    operands.push_back(readable.emplace_back(concrete_elements(value, site).on(cpu())).data());
  print_message(own.message, operands.data());
}

debug::nan_check_scope::nan_check_scope(bool on, detail::here where) : outer_(settings.nan_checks) {
  if (Trace::current() != nullptr) {
    Site{"nan_check_scope", where}.fail<trace_error>(
        "it covers whole calls; open it outside the traced function");
  }
  settings.nan_checks = on;
}

debug::nan_check_scope::~nan_check_scope() { settings.nan_checks = outer_; }

}  // namespace jit
