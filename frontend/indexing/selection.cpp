// The public faces of reading and writing: `x(...)`, `selection` and `indexed`.
#include <algorithm>

#include <jit/elementwise.h>
#include <jit/indexing.h>

#include "frontend/compound_assignment.h"
#include "frontend/indexing/reading.h"
#include "frontend/indexing/writing.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;

void require_origin(const detail::subscript* origin, const Site& site) {
  if (origin != nullptr) return;
  site.fail<error>(
      "this is a copy of some elements, and a write to it would be lost; assign to x(...) in the "
      "statement that indexes x");
}

}  // namespace

array array::select(const detail::subscript& at) const {
  return read(site_of("index", at.where), *this, at.entries);
}

selection::selection(array& target, detail::subscript& origin)
    : array(target.select(origin)), origin_(&origin) {
  origin.target_ = &target;
  origin.writer_ = this;
}

// NOLINTNEXTLINE(misc-unconventional-assign-operator)
void selection::operator=(assigned value) && {
  const Site site = site_of("assignment", value.where);
  require_origin(origin_, site);
  *this = array();  // or the target would look shared
  write(site, *origin_->target_, origin_->entries, std::move(value.value));
}

void selection::combine(const char* name, binary op, assigned& value) {
  const Site site = site_of(name, value.where);
  require_origin(origin_, site);
  array& target = *origin_->target_;
  const IndexEntries entries = origin_->entries;
  array selected = std::exchange(static_cast<array&>(*this), array());

  const auto replace = [&](array old, const array& given) {
    return compound_assign(name, old, op, {given, value.where});
  };
  if (unknown_mask(entries, site) != nullptr &&
      write_by_where(site, target, entries, value.value, replace))
    return;
  // To NumPy one element is a scalar: the result is computed apart, and then converted.
  require_value(selected, site);
  const auto is_ellipsis = [](const index& entry) {
    return std::holds_alternative<ellipsis_t>(entry);
  };
  if (selected.ndim() == 0 && std::ranges::none_of(entries, is_ellipsis)) {
    selected = op({selected, value.where}, value.value);
  } else {
    compound_assign(name, selected, op, {value.value, value.where});
  }
  value.value = array();
  write(site, target, entries, std::move(selected));
}

array indexed::get(bounds mode, const std::optional<array>& fill) const {
  return read(site_of("at.get", where_), source_, entries_, mode, fill);
}

array indexed::set(const operand& values, bounds mode) && {
  const Site site = site_of("at.set", values);
  write(site, source_, entries_, Argument(values, site).to_array(), std::nullopt, mode);
  return std::move(source_);
}

#define JIT_UPDATE(name, combiner)                                                    \
  array indexed::name(const operand& values, bounds mode) && {                        \
    combine(site_of("at." #name, values), source_, entries_, values, combiner, mode); \
    return std::move(source_);                                                        \
  }
JIT_UPDATE(add, Op::add)
JIT_UPDATE(subtract, Op::subtract)
JIT_UPDATE(multiply, Op::multiply)
JIT_UPDATE(min, Op::minimum)
JIT_UPDATE(max, Op::maximum)
#undef JIT_UPDATE

}  // namespace jit
