#include <array>
#include <atomic>

#include <jit/creation.h>

#include "frontend/indexing/writing.h"
#include "frontend/map_op.h"
#include "frontend/placement.h"
#include "frontend/promotion.h"
#include "frontend/sizes.h"
#include "frontend/tape.h"
#include "frontend/variable_state.h"

namespace jit {
namespace {

using namespace frontend;
using Handles = detail::variable_access;

constinit std::atomic<std::int64_t> variables_made = 0;

/// Elements that a variable can keep: its owner may not keep borrowed ones alive so long.
Tensor to_keep(const array& x, const Site& site) {
  const Tensor& values = concrete_elements(x, site);
  return values.is_adopted() ? concrete_elements(copy(x), site) : values;
}

/// Lets `change` write to the variable's array, which nothing else then refers to.
void modify(const Variable& variable, const Site& site, const std::function<void(array&)>& change) {
  if (Trace* trace = Trace::current()) {
    array x = trace->read(variable, site);
    change(x);
    trace->write(variable, x, site);
    return;
  }
  const std::scoped_lock lock(variable->mutex);
  array x = Access::make(std::exchange(variable->contents(site), {}));
  try {
    Placement placement(site);
    placement.add(x);
    change(x);
    variable->value = to_keep(placed(x), site);
  } catch (...) {
    variable->value = Access::tensor_of(x);
    throw;
  }
}

/// `values` in a variable's dtype.
array conformed(const ir::Type& type, const operand& values, const Site& site) {
  const std::array both{Argument(Scalar(0).to(type.element)), Argument(values, site)};
  const Argument& given = both[1];
  if (given.rank() != 0 && given.shape() != type.shape) {
    require_sizes(site, same(given.shape(), type.shape),
                  "values of shape {} do not fit in a variable of shape {}, which never changes",
                  given.shape(), type.shape);
  }
  if (const dtype common = result_type(both, site); !is_same_kind(common, type.element))
    site.fail<dtype_error>("{} values do not fit in a variable of {}; convert them with astype",
                           common, type.element);
  return converted(site, given, type.element, given.rank() == 0 ? ir::Shape() : type.shape);
}

void accumulate(const variable& handle, std::string_view name, ir::Op op, const operand& values) {
  const Site site = site_of(name, values);
  const Variable& variable = Handles::state_of(handle, site);
  const dtype type = variable->type.element;
  if (type == bool_) site.fail<dtype_error>("a variable of bools has no arithmetic; use assign");
  const array given = conformed(variable->type, values, site);
  modify(variable, site, [&](array& x) {
    OpCall call(site, [](const BodyArguments& in) {
      return ir::apply(static_cast<ir::Op>(in.option), in.x[0],
                       ir::broadcast(in.x[1], in.x[0].shape(), ir::axis_range(0, in.x[1].rank())));
    });
    call.option = static_cast<std::int64_t>(op);
    const View all{call.add_size(x.size())};
    call.add_target({x, site}, all);
    call.add_input({given, site}, type, given.ndim() == 0 ? View() : all);
    x = call.run(variable->type.shape);
  });
}

}  // namespace

detail::variable_state::variable_state(ir::Type held)
    : number(variables_made++), type(std::move(held)) {}

Tensor& detail::variable_state::contents(const Site& site) {
  if (!value) {
    site.fail<trace_error>(
        "a variable has no value, because the traced function that creates it has not run; call "
        "that first");
  }
  return value;
}

const Variable& detail::variable_access::state_of(const variable& handle, const Site& site) {
  if (!handle.state_) {
    site.fail<error>(
        "this variable refers to nothing, because it was default-constructed or moved from; assign "
        "a jit::variable to it first");
  }
  return handle.state_;
}

array frontend::read_variable(const Variable& variable, const Site& site) {
  const auto now = [&] {
    if (Trace* trace = Trace::current()) return trace->read(variable, site);
    const std::scoped_lock lock(variable->mutex);
    return Access::make(variable->contents(site));
  };
  return Tape::note_read(variable, now(), site);
}

variable::variable(array initial, here where) {
  const Site site{"variable", where};
  if (Access::is_weak(initial)) initial = full({}, {initial, where});
  if (!ir::is_constant(type_of(initial, site).shape)) {
    site.fail<shape_error>("it outlives a call, so its shape cannot be symbolic, as {} is",
                           initial.shape());
  }
  state_ = std::make_shared<detail::variable_state>(type_of(initial, site));
  if (Trace* trace = Trace::current()) {
    trace->create(state_, initial, site);
  } else {
    state_->value = to_keep(placed(initial), site);
  }
}

dtype variable::dtype() const { return Handles::state_of(*this, {"dtype", {}})->type.element; }

shape variable::shape() const {
  return ir::to_sizes(Handles::state_of(*this, {"shape", {}})->type.shape);
}

array variable::value(here where) const {
  const Site site{"value", where};
  return read_variable(Handles::state_of(*this, site), site);
}

void variable::assign(const operand& values) const {
  const Site site = site_of("assign", values);
  const ir::Type& type = Handles::state_of(*this, site)->type;
  const array given = conformed(type, values, site);
  const array whole = converted(site, {given, site}, type.element, type.shape);
  modify(state_, site, [&](array& x) { x = whole; });
}

void variable::assign_add(const operand& values) const {
  accumulate(*this, "assign_add", ir::Op::add, values);
}

void variable::assign_sub(const operand& values) const {
  accumulate(*this, "assign_sub", ir::Op::subtract, values);
}

void variable::elements::assign(const operand& values) const {
  const Site site = site_of("assign", values);
  modify(Handles::state_of(whole_, site), site,
         [&](array& x) { write(site, x, entries_, Argument(values, site).to_array()); });
}

void variable::elements::assign_add(const operand& values) const {
  const Site site = site_of("assign_add", values);
  modify(Handles::state_of(whole_, site), site,
         [&](array& x) { combine(site, x, entries_, values, ir::Op::add); });
}

void variable::elements::assign_sub(const operand& values) const {
  const Site site = site_of("assign_sub", values);
  modify(Handles::state_of(whole_, site), site,
         [&](array& x) { combine(site, x, entries_, values, ir::Op::subtract); });
}

}  // namespace jit
