#include "frontend/sizes.h"

#include <algorithm>

#include "compiler/ir/dim_analysis.h"
#include "frontend/shapes.h"
#include "frontend/trace.h"

namespace jit {
namespace frontend {
namespace {

using ir::Dim;

struct Symbolic : detail::symbolic_size {
  Dim size;
  std::shared_ptr<TraceState> trace;
  mutable array value{};  ///< for an `operand` to refer to
};

const Symbolic& symbol_in(const dim& size) { return static_cast<const Symbolic&>(*size.symbol()); }

/// Whether `condition` holds, if the same is so for all values of its sizes.
bool decided(const Condition& condition, const dim& a, std::string_view relation, const dim& b) {
  if (condition.is_sure() || !condition.is_possible()) return condition.is_sure();
  throw trace_error(fmt::format(
      "whether {0} {1} {2} is known only at run time; compare jit::asarray({0}), and choose with "
      "jit::where or jit::cond",
      a, relation, b));
}

}  // namespace

Dim to_dim(const dim& size) {
  if (!size.is_symbolic()) return std::int64_t{size};
  if (!Trace::is_within(*symbol_in(size).trace)) {
    throw trace_error(fmt::format(
        "the size {} is used outside its trace; take it from an array there, with x.dim(axis)",
        size));
  }
  return symbol_in(size).size;
}

ir::Shape to_dims(const shape& sizes) {
  if (!sizes.is_symbolic()) return ir::to_dims(sizes);
  ir::Shape dims;
  while (dims.size() < sizes.size()) dims.push_back(to_dim(sizes.dim(dims.size())));
  return dims;
}

dim users_dim(const Dim& size, std::shared_ptr<TraceState> trace) {
  if (size.is_constant()) return size.constant();
  if (!trace) trace = Trace::current()->state();
  return dim(std::make_shared<Symbolic>(Symbolic{{to_string(size)}, size, std::move(trace)}));
}

shape users_shape(const ir::Shape& sizes, const std::shared_ptr<TraceState>& trace) {
  shape made;
  for (const Dim& size : sizes) made.push_back(users_dim(size, trace));
  return made;
}

std::optional<Dim> as_size(const array& x, const Site& site) {
  const detail::traced_value* traced = Access::traced(x);
  if (traced == nullptr) return x.item<std::int64_t>();
  const ir::Node& node = Trace::owner_of(*traced, site).builder()[traced->node];
  return node.op == ir::Op::dimension ? std::optional(node.get<Dim>()) : std::nullopt;
}

bool Condition::is_sure() const { return ir::is_at_most(0, slack); }
bool Condition::is_possible() const { return !ir::is_at_most(slack, -1); }

Condition at_most(const Dim& a, const Dim& b) { return {b - a}; }
Condition same(const Dim& a, const Dim& b) {
  return a == b ? Condition{0} : at_most(a, b) & at_most(b, a);
}

Condition same(const ir::Shape& a, const ir::Shape& b) {
  Condition all{a.size() == b.size() ? 0 : -1};
  for (std::size_t i = 0; i < a.size() && all.is_possible(); ++i) all = all & same(a[i], b[i]);
  return all;
}

Condition operator&(const Condition& a, const Condition& b) {
  if (a.is_sure() || !b.is_possible()) return b;
  return b.is_sure() || !a.is_possible() ? a : Condition{ir::min(a.slack, b.slack)};
}

Condition operator|(const Condition& a, const Condition& b) {
  if (a.is_sure() || !b.is_possible()) return a;
  return b.is_sure() || !a.is_possible() ? b : Condition{ir::max(a.slack, b.slack)};
}

void add_requirement(ir::Builder& builder, const Condition& condition, ir::Failure failure) {
  constexpr std::size_t most_shown = 8;
  std::string format;
  for (const char c : failure.problem) format.append(c == '{' || c == '}' ? 2 : 1, c);
  ir::Shape shown;
  ir::any_atom(condition.slack, [&](const ir::Atom& atom) {
    const Dim size(atom);
    if (!atom.is_variable() || std::ranges::count(shown, size) > 0) return false;
    format += fmt::format("{} {} is {{}}", shown.empty() ? "; here" : " and", size);
    shown.push_back(size);
    return shown.size() == most_shown;
  });
  failure.problem = std::move(format);
  builder.add(ir::Op::require, {}, ir::Requirement{condition.slack, shown, std::move(failure)});
}

void require_or_defer(const Site& site, const Condition& condition, ir::Failure failure) {
  ir::Builder& builder = Trace::current()->builder();
  builder.location = site.location;
  add_requirement(builder, condition, std::move(failure));
}

ir::Value conformed(ir::Value x, const ir::Shape& shape) {
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Dim own = x.shape()[axis];
    if (own == shape[axis]) continue;
    add_requirement(x.builder(), same(own, shape[axis]),
                    {ir::Failure::Kind::shape, std::string(site_of("broadcast", detail::here()).op),
                     fmt::format("sizes {} and {} must be equal, since only a size that is always "
                                 "1 is stretched",
                                 own, shape[axis])});
    x = ir::slice_axis(x, axis, 0, shape[axis]);
  }
  return x;
}

ir::Value refitted(ir::Value x, const ir::Shape& shape) {
  const Dim own = ir::element_count(x.shape());
  const Dim count = ir::element_count(shape);
  const bool is_open = own != count && !(own.is_constant() && count.is_constant());
  return ir::reshape(is_open ? conformed(ir::reshape(x, {own}), {count}) : x, shape);
}

}  // namespace frontend

using namespace frontend;

dim detail::combine_sizes(size_op op, const dim& a, const dim& b) {
  const Dim x = to_dim(a);
  const Dim y = to_dim(b);
  switch (op) {
    case size_op::add: return users_dim(x + y);
    case size_op::subtract: return users_dim(x - y);
    case size_op::multiply: return users_dim(x * y);
    case size_op::minimum: return users_dim(ir::min(x, y));
    case size_op::maximum: return users_dim(ir::max(x, y));
    case size_op::divide:
    case size_op::remainder: break;
  }
  require_sizes(site_of("dim", here()), at_most(1, y),
                "{} cannot be divided by {}; a divisor must be positive", x, y);
  return users_dim(op == size_op::divide ? floor_div(x, y) : x - floor_div(x, y) * y);
}

bool detail::sizes_are_equal(const dim& a, const dim& b) {
  if (!a.is_symbolic() && !b.is_symbolic()) return std::int64_t{a} == std::int64_t{b};
  return decided(same(to_dim(a), to_dim(b)), a, "==", b);
}

bool detail::size_is_less(const dim& a, const dim& b) {
  if (!a.is_symbolic() && !b.is_symbolic()) return std::int64_t{a} < std::int64_t{b};
  return decided(at_most(to_dim(a) + 1, to_dim(b)), a, "<", b);
}

array array::from_size(const jit::dim& size) {
  const Dim value = to_dim(size);
  if (value.is_constant()) return value.constant();
  return Trace::current()->wrap(Trace::current()->builder().dimension(value), true);
}

operand::operand(const dim& size, detail::here where) : where_(where) {
  if (size.is_symbolic()) {
    array_ = &(symbol_in(size).value = size);
  } else {
    number_ = std::int64_t{size};
  }
}

dim array::dim(int axis, here where) const {
  const Site site = site_of("dim", where);
  const ir::Shape sizes = type_of(*this, site).shape;
  return users_dim(sizes[checked_axis(axis, sizes, site)], traced_ ? traced_->trace : nullptr);
}

dim element_count(const operand& x) {
  return users_dim(ir::element_count(Argument(x, site_of("element_count", x)).shape()));
}

}  // namespace jit
