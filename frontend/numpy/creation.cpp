// Arrays that are filled, copied or laid out as grids.
#include <jit/creation.h>

#include <jit/manipulation.h>

#include <cstring>

#include "frontend/composite.h"
#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/numpy/literal.h"
#include "frontend/placement.h"
#include "frontend/shapes.h"
#include "frontend/tape.h"
#include "frontend/trace.h"
#include "frontend/unary_call.h"
#include "runtime/copy.h"
#include "runtime/executable.h"

namespace jit {
namespace {

using namespace frontend;

array filled(const Site& site, const ir::Shape& sizes, const operand& value,
             std::optional<dtype> wanted) {
  const Argument x(value, site);
  // A C++ float keeps its width, as in `asarray`.
  const bool is_float = Access::array_in(value) == nullptr && is_inexact(x.element());
  const dtype own = is_float ? Access::number_in(value).type() : x.element();
  const dtype type = wanted.value_or(x.is_weak() ? natural_float(own) : own);
  const std::optional<Scalar>& number = x.number();
  return converted(site, number ? Argument(checked_number(site, *number, type)) : x, type, sizes);
}

array filled_with(std::string_view name, const shape& sizes, int value, dtype type,
                  detail::here where) {
  const Site site = site_of(name, where);
  return filled(site, checked_shape(sizes, site), value, type);
}

array filled_like(std::string_view name, const operand& x, const operand& value,
                  std::optional<dtype> type) {
  const auto [site, model] = UnaryCall(name, x);
  const dtype own = model.is_weak() ? natural_float(model.element()) : model.element();
  Placement placement(site);
  if (!model.number()) placement.prefer(Access::tensor_of(model.held()));
  return filled(site, model.shape(), value, type.value_or(own));
}

}  // namespace

array copy(const operand& x) {
  const auto [site, argument] = UnaryCall("copy", x);
  array same = argument.to_array();
  const Tensor& values = Access::tensor_of(same);
  // A traced value has no memory to share.
  if (!values || (Trace::current() != nullptr && is_followed(values)))
    return Tape::distinct(same, site);
  if (array moved = placed(same); Access::tensor_of(moved) != values) return moved;
  return Access::make(noted_as_part(runtime::copied(values, site), values, 0), argument.is_weak());
}

array full(const shape& sizes, const operand& value, std::optional<dtype> type) {
  const Site site = site_of("full", value);
  return filled(site, checked_shape(sizes, site), value, type);
}

array zeros(const shape& sizes, dtype type, detail::here where) {
  return filled_with("zeros", sizes, 0, type, where);
}
array ones(const shape& sizes, dtype type, detail::here where) {
  return filled_with("ones", sizes, 1, type, where);
}
array empty(const shape& sizes, dtype type, detail::here where) {
  return filled_with("empty", sizes, 0, type, where);
}

array full_like(const operand& x, const operand& value, std::optional<dtype> type) {
  return filled_like("full_like", x, value, type);
}
array zeros_like(const operand& x, std::optional<dtype> type) {
  return filled_like("zeros_like", x, 0, type);
}
array ones_like(const operand& x, std::optional<dtype> type) {
  return filled_like("ones_like", x, 1, type);
}
array empty_like(const operand& x, std::optional<dtype> type) {
  return filled_like("empty_like", x, 0, type);
}

std::vector<array> meshgrid(const std::vector<array>& coordinates, grid_indexing indexing,
                            detail::here where) {
  const Composite call("meshgrid", where);
  const std::size_t rank = coordinates.size();
  require_rank(rank, call.site);
  const bool swaps = indexing == grid_indexing::xy && rank > 1;
  std::vector<array> lines;
  for (std::size_t i = 0; i < rank; ++i) {
    const array values = call.input(coordinates[i]);
    ir::Shape line(rank, 1);
    line[swaps && i < 2 ? 1 - i : i] = to_dim(element_count(values));
    lines.push_back(reshaped(call.site, {values, call.site}, line));
  }
  return broadcast_arrays(lines);
}

array indices(const shape& sizes, dtype type, detail::here where) {
  const Composite call("indices", where);
  checked_shape(sizes, call.site);
  if (sizes.empty()) return zeros(0, type);
  std::vector<array> positions;
  for (std::size_t i = 0; i < sizes.size(); ++i) positions.push_back(arange(sizes.dim(i), type));
  return stack(meshgrid(positions, grid_indexing::ij));
}

}  // namespace jit
