#include "compiler/passes/gpu/library_product.h"

#include <algorithm>

#include "compiler/ir/dim_analysis.h"

namespace jit::passes::gpu {
namespace {

using namespace ir;
using Kind = Instruction::Kind;
using Group = std::vector<Axis>;

Dim count_of(const Group& group) { return element_count(extents_of(group)); }

/// The stride with which an index walks through all the axes of a group, if it has one.
std::optional<Dim> stride_through(const Dim& index, const Group& group) {
  const std::optional<Dim> last = group.empty() ? Dim(0) : stride_of(index, group.back().variable);
  if (!last || !is_nonnegative(*last)) return std::nullopt;
  const Dim rest = index - *last * flatten(variables_of(group), extents_of(group));
  const auto remains = [&](const Axis& axis) { return mentions(rest, axis.variable); };
  return std::ranges::none_of(group, remains) ? last : std::nullopt;
}

class Call {
 public:
  Call(Nest nest, Workshop& workshop)
      : nest_(std::move(nest)),
        workshop_(workshop),
        sum_(sum_in(nest_)),
        left_(nest_.body[sum_].operands[0]),
        right_(nest_.body[sum_].operands[1]) {
    const std::vector<AxisSet> varies = dependences(nest_);
    for (std::size_t i = 0; i < nest_.axes.size(); ++i) {
      const bool in_left = has_axis(varies[left_], i);
      Group& kept = in_left == has_axis(varies[right_], i) ? batches_ : in_left ? rows_ : columns_;
      (nest_.axes[i].is_reduced() ? depth_ : kept).push_back(nest_.axes[i]);
    }
    // Tensor cores take 16-bit floats as they are, and add in float32.
    if (const std::optional<dtype> half = half_behind(left_); half && half == half_behind(right_)) {
      left_ = nest_.body[left_].operands[0];
      right_ = nest_.body[right_].operands[0];
    }
  }

  [[nodiscard]] bool is_worthwhile() const {
    const auto is_thick = [&](const Group& group) {
      return workshop_.typical(count_of(group)) >= thinnest_library_product;
    };
    return is_floating(nest_.body[sum_].type) && is_thick(rows_) && is_thick(columns_) &&
           is_thick(depth_) && workshop_.typical(points_of(nest_)) >= library_products;
  }

  LibraryProduct make() {
    LibraryProduct call{
        {}, {{}, count_of(batches_), count_of(rows_), count_of(columns_), count_of(depth_)}, {}};
    call.product.operands = {factor(left_, rows_, depth_, call.before),
                             factor(right_, depth_, columns_, call.before), result(call.after)};
    call.product.location = nest_.body[sum_].location;
    return call;
  }

 private:
  [[nodiscard]] std::optional<dtype> half_behind(InstructionId id) const {
    const Instruction& value = nest_.body[id];
    if (value.kind != Kind::compute || value.op != Op::convert || value.type != float32)
      return std::nullopt;
    const dtype source = nest_.body[value.operands[0]].type;
    return is_half(source) ? std::optional(source) : std::nullopt;
  }

  /// How the library can reach the elements of an access, if it can.
  [[nodiscard]] std::optional<Product::Matrices> matrices_at(const Instruction& access,
                                                             const Group& rows,
                                                             const Group& columns) const {
    const std::optional<Dim> batch = stride_through(access.index, batches_);
    const std::optional<Dim> row = stride_through(access.index, rows);
    const std::optional<Dim> column = stride_through(access.index, columns);
    const bool follows_data =
        any_atom(access.index, [](const Atom& atom) { return atom.kind == Atom::Kind::loaded; });
    if (!batch || !row || !column || follows_data || access.guard != no_instruction)
      return std::nullopt;
    if (!(*column == 1 && is_at_most(count_of(columns), *row)) &&
        !(*row == 1 && is_at_most(count_of(rows), *column)))
      return std::nullopt;
    const Dim offset = substitute(access.index, [](const Atom& atom) {
      return atom.kind == Atom::Kind::axis ? std::optional(Dim(0)) : std::nullopt;
    });
    return Product::Matrices{access.buffer, offset, *batch, *row, *column};
  }

  /// The nest with only some of its axes, none of them reduced.
  static Nest as_map(Nest nest, Group axes) {
    for (Axis& axis : axes) axis.role = Axis::Role::parallel;
    for (Instruction& instruction : nest.body) instruction.inner = false;
    return {std::move(axes), std::move(nest.body)};
  }

  Product::Matrices dense(dtype type, const Group& rows, const Group& columns, std::string reason) {
    const Dim size = count_of(rows) * count_of(columns);
    return {workshop_.temporary(type, count_of(batches_) * size, std::move(reason)), 0, size,
            count_of(columns), 1};
  }

  Product::Matrices factor(InstructionId id, const Group& rows, const Group& columns,
                           std::vector<Nest>& before) {
    if (nest_.body[id].kind == Kind::load) {
      if (const auto there = matrices_at(nest_.body[id], rows, columns)) return *there;
    }
    const Product::Matrices packed =
        dense(nest_.body[id].type, rows, columns, "a factor for cuBLAS");
    const Group axes = join(join(batches_, rows), columns);
    Nest packing = nest_;
    keep_only_store_of(packing, id, packed.buffer, flatten(variables_of(axes), extents_of(axes)));
    before.push_back(as_map(std::move(packing), axes));
    return packed;
  }

  /// Whether all that follows the sum is to store it, in the factors' type or its own.
  [[nodiscard]] bool is_bare() const {
    const Instruction& store = nest_.body.back();
    const Instruction& stored = nest_.body[store.operands[0]];
    const bool narrows = stored.kind == Kind::compute && stored.op == Op::convert &&
                         stored.operands[0] == sum_ && stored.type == nest_.body[left_].type;
    return std::ranges::count(nest_.body, Kind::store, &Instruction::kind) == 1 &&
           (store.operands[0] == sum_ || narrows);
  }

  Product::Matrices result(std::vector<Nest>& after) {
    const Group axes = join(join(batches_, rows_), columns_);
    const Dim position = flatten(variables_of(axes), extents_of(axes));
    if (const Instruction& store = nest_.body.back(); is_bare() && store.index == position)
      return {store.buffer, 0, count_of(rows_) * count_of(columns_), count_of(columns_), 1};
    const Product::Matrices product =
        dense(nest_.body[sum_].type, rows_, columns_, "a product from cuBLAS");
    Nest epilogue = nest_;
    replace_by_load(epilogue, sum_, product.buffer, position);
    after.push_back(as_map(std::move(epilogue), axes_that_are(nest_, Axis::Role::parallel)));
    return product;
  }

  Nest nest_;
  Workshop& workshop_;
  InstructionId sum_;
  InstructionId left_;
  InstructionId right_;
  Group batches_;
  Group rows_;
  Group columns_;
  Group depth_;
};

}  // namespace

std::optional<LibraryProduct> library_product(Nest nest, Workshop& workshop) {
  const bool sums = std::ranges::any_of(nest.axes, &Axis::is_reduced);
  // The factors of a convolution would have to be unfolded.
  if (!nest.is_matmul || nest.is_convolution || !sums || workshop.runner != Runner::host)
    return std::nullopt;
  simplify_axes(nest, workshop.names);
  Call call(std::move(nest), workshop);
  return call.is_worthwhile() ? std::optional(call.make()) : std::nullopt;
}

}  // namespace jit::passes::gpu
