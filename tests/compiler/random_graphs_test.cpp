// Fusion, scheduling and memory planning, on seeded random graphs.
#include <algorithm>
#include <array>
#include <utility>

#include "compiler/ir/text.h"
#include "compiler/passes/dead_code.h"
#include "tests/support/catch.h"
#include "tests/support/graphs.h"
#include "tests/support/text.h"

namespace tests {
namespace {

using ir::Axes;

struct Recipe {
  Sizes sizes;  ///< that axes are drawn from
  std::int64_t most_elements;
  int steps;
  Shapes shapes = Shapes::constant;
};

/// Grows a graph a step at a time, each on values that it already has, so that many are shared.
class Generator {
 public:
  Generator(const Recipe& recipe, dtype type, std::uint64_t seed)
      : recipe_(recipe), type_(type), sketch_(recipe.shapes, seed), random_(sketch_.random) {
    for (int i = 0; i < 3; ++i) sizes_.push_back(sketch_.size(random_.pick(recipe.sizes)));
    sizes_.emplace_back(1 + random_.below(4));
  }

  Example generate() && {
    static constexpr std::array moves = {
        &Generator::unary,       &Generator::binary,     &Generator::binary,
        &Generator::choose,      &Generator::transposed, &Generator::reshaped,
        &Generator::sliced,      &Generator::padded,     &Generator::joined,
        &Generator::spread,      &Generator::gathered,   &Generator::scattered,
        &Generator::reduced,     &Generator::centered,   &Generator::multiplied,
        &Generator::updated,     &Generator::updated,    &Generator::moved_block,
        &Generator::accumulated, &Generator::paired};
    Shape shape = {size()};
    for (int i = 0; i < 2; ++i) {
      if (const Shape larger = ir::join(shape, {size()}); fits(larger)) shape = larger;
    }
    pool_.push_back(sketch_.input(type_, shape));
    while (std::ssize(pool_) <= recipe_.steps) {
      const Value x = random_.one_in(4) ? random_.pick(pool_) : pool_.back();
      const Value y = (this->*moves[random_.below(moves.size())])(x.rank() == 0 ? spread(x) : x);
      if (y.rank() <= 4 && fits(y.shape())) pool_.push_back(y);
    }
    Values outputs = {pool_.back()};
    for (std::int64_t i = random_.below(4); i > 0; --i) outputs.push_back(random_.pick(pool_));
    return without_unused_nodes(sketch_.finish(outputs));
  }

 private:
  /// Steps that were too large are still in the graph, and would cost the interpreter dearly.
  static Example without_unused_nodes(Example example) {
    example.graph = jit::passes::remove_dead_code(example.graph);
    return example;
  }

  Dim size() { return random_.pick(sizes_); }
  int axis_of(Value x) { return static_cast<int>(random_.below(x.rank())); }
  [[nodiscard]] std::int64_t count(const Shape& shape) const {
    return sketch_.value_of(element_count(shape));
  }
  [[nodiscard]] bool fits(const Shape& shape) const {
    return count(shape) <= recipe_.most_elements;
  }

  /// An earlier value of this shape if there is one, or else a new input, perhaps broadcast.
  Value partner(const Shape& shape) {
    Values candidates;
    std::ranges::copy_if(pool_, std::back_inserter(candidates),
                         [&](Value x) { return x.shape() == shape; });
    if (!candidates.empty() && !random_.one_in(3)) return random_.pick(candidates);
    Axes axes;
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
      if (!random_.one_in(3)) axes.push_back(axis);
    }
    return broadcast(sketch_.input(type_, ir::pick(shape, axes)), shape, axes);
  }

  Value unary(Value x) {
    if (!is_floating(type_))
      return apply(random_.pick<Op>({Op::negate, Op::abs, Op::bitwise_not}), x);
    if (random_.one_in(4))
      return convert(convert(x, type_ == float32 ? float64 : float32) * 0.5, type_);
    if (random_.one_in(4)) return apply(Op::exp, apply(Op::tanh, x));
    return apply(random_.pick<Op>({Op::negate, Op::abs, Op::tanh}), x);
  }

  Value binary(Value x) {
    const Op op = random_.pick<Op>({Op::add, Op::subtract, Op::multiply, Op::maximum, Op::minimum});
    return apply(op, x, partner(x.shape()));
  }

  Value choose(Value x) {
    const Value position = sketch_.builder.iota(x.shape(), axis_of(x));
    const Value condition =
        random_.one_in(2) ? less(position, 2) : sketch_.input(bool_, x.shape(), {0, 1});
    return select(condition, x, partner(x.shape()));
  }

  Value transposed(Value x) {
    const int from = axis_of(x);
    return move_axis(x, from, axis_of(x));
  }

  /// Merges two axes, or reads the same elements with the sizes in another order.
  Value reshaped(Value x) {
    Shape shape = x.shape();
    const int axis = axis_of(x);
    std::swap(shape[axis], shape.back());
    if (x.rank() == 1 || random_.one_in(2)) return reshape(x, shape);
    return reshape(x, ir::join({shape[0] * shape[1]}, ir::drop_front(shape, 2)));
  }

  static ir::Window whole(Value x) { return {x.shape(), Shape(x.rank(), 0), Shape(x.rank(), 1)}; }

  ir::Window window_in(Value x) {
    ir::Window window = whole(x);
    const int axis = axis_of(x);
    const Dim length = x.shape()[axis];
    const std::int64_t stride = 1 + random_.below(4);
    const Dim skipped = sketch_.value_of(length) > 1 ? random_.below(2) : 0;
    const bool backwards = random_.one_in(3);
    window.shape[axis] = ceil_div(length - skipped, stride);
    window.starts[axis] = backwards ? length - 1 - skipped : skipped;
    window.steps[axis] = backwards ? -stride : stride;
    return window;
  }

  Value sliced(Value x) { return slice(x, window_in(x)); }

  /// Often with what it overwrites, in another order.
  Value updated(Value x) {
    ir::Window window = window_in(x);
    ir::Window corner = whole(x);
    corner.shape = std::exchange(window.shape, x.shape());
    return update(x, random_.one_in(2) ? -slice(x, corner) : partner(corner.shape), window);
  }

  /// Reads a block at one run-time offset and writes it at another.
  Value moved_block(Value x) {
    if (count(x.shape()) == 0) return x;
    const Dim length = ceil_div(x.shape()[0], 2);
    const auto rows = [&] {
      const Value given =
          sketch_.input(int64, {}, {-2, static_cast<double>(sketch_.value_of(length))});
      const Value last = sketch_.builder.dimension(x.shape()[0] - length + random_.below(2));
      const Value start = apply(Op::minimum, apply(Op::maximum, given, full_like(given, 0)), last);
      return Values{broadcast(start, {length}, {}) + sketch_.builder.iota({length}, 0)};
    };
    const Value block = gather(x, rows());
    return scatter(std::nullopt, x, block, rows());
  }

  Value accumulated(Value x) { return cumulative(Op::add, x, axis_of(x)); }

  Value padded(Value x) {
    ir::Window window = whole(x);
    const int axis = axis_of(x);
    const std::int64_t stride = 1 + random_.below(2);
    const std::int64_t margin = random_.below(3);
    const bool backwards = random_.one_in(4);
    window.shape[axis] = x.shape()[axis] * stride + margin + random_.below(3);
    window.starts[axis] = backwards ? window.shape[axis] - 1 - margin : margin;
    window.steps[axis] = backwards ? -stride : stride;
    return pad(x, window);
  }

  Value joined(Value x) {
    const int axis = axis_of(x);
    Shape shape = x.shape();
    if (random_.one_in(2)) shape[axis] = random_.below(4);
    Values parts = {partner(shape), x};
    if (random_.one_in(2)) parts.push_back(-parts[0]);
    return concatenate(parts, axis);
  }

  Value paired(Value x) {
    const Shape column = ir::join(x.shape(), {1});
    return concatenate(Values{reshape(unary(x), column), reshape(binary(x), column)}, x.rank());
  }

  Value spread(Value x) {
    const Value wider = broadcast(x, ir::join(x.shape(), {size()}), ir::axis_range(0, x.rank()));
    return move_axis(wider, x.rank(), axis_of(wider));
  }

  /// Indices for the first axes of `x`, a few of them out of range.
  Values indices_into(Value x) {
    const Shape shape = {size()};
    Values indices;
    for (int axis = 0, last = axis_of(x); axis <= last; ++axis) {
      const auto length = static_cast<double>(sketch_.value_of(x.shape()[axis]));
      indices.push_back(random_.one_in(4) ? sketch_.builder.iota(shape, 0)
                                          : sketch_.input(int64, shape, {-1, length}));
    }
    return indices;
  }

  Value gathered(Value x) { return count(x.shape()) == 0 ? x : gather(x, indices_into(x)); }

  Value scattered(Value x) {
    if (count(x.shape()) == 0) return x;
    const Values indices = indices_into(x);
    const Value selection = gather(x, indices);
    if (!fits(selection.shape())) return x;
    const auto combiner =
        random_.pick<std::optional<Op>>({Op::add, Op::add, Op::maximum, std::nullopt});
    return scatter(combiner, x, random_.one_in(2) ? selection : partner(selection.shape()),
                   indices);
  }

  /// The extreme of nothing is infinite, and would turn all that follows into NaN.
  Op combiner_for(Value x) {
    return count(x.shape()) == 0 ? Op::add
                                 : random_.pick<Op>({Op::add, Op::add, Op::maximum, Op::minimum});
  }

  Value reduced(Value x) {
    const Axes one = {axis_of(x)};
    return reduce(combiner_for(x), x, random_.one_in(3) ? ir::other_axes(one, x.rank()) : one);
  }

  /// The pattern of softmax and layer norm.
  Value centered(Value x) {
    const Axes along = {random_.one_in(2) ? axis_of(x) : x.rank() - 1};
    return x -
           broadcast(reduce(combiner_for(x), x, along), x.shape(), ir::other_axes(along, x.rank()));
  }

  Value multiplied(Value x) {
    if (x.rank() < 2) return spread(x);
    const Shape right = ir::join(ir::drop_back(x.shape(), 2), {x.shape().back(), size()});
    if (!fits(right) ||
        count(x.shape()) * sketch_.value_of(right.back()) > 40 * recipe_.most_elements)
      return x;
    const Value other = partner(right);
    return random_.one_in(3) ? matmul(swap_last_axes(other), swap_last_axes(x)) : matmul(x, other);
  }

  const Recipe& recipe_;
  dtype type_;
  Sketch sketch_;
  Random& random_;
  std::vector<Dim> sizes_;
  Values pool_;
};

/// Integers wrap, so their graphs have exact answers however long they are.
void check_graphs(const Recipe& recipe, int count) {
  const Dtypes types = {float32, int32, float64, float32, int64, int32, uint8};
  for (int seed = 0; seed < count; ++seed) {
    const Example example = Generator(recipe, types[seed % types.size()], seed).generate();
    CAPTURE(seed, example.inputs.sizes);
    INFO(to_text(example.graph));
    CHECK(survives_as_text(example.graph));
    CHECK(compiles_correctly(example, {vector_targets()[seed % vector_targets().size()]}));
  }
}

TEST_CASE("random graphs of odd sizes", "[fusion]") {
  check_graphs({{2, 3, 5, 7, 8, 13, 16, 17, 33, 67}, 8'000, 12}, 160);
}

TEST_CASE("random graphs with empty axes and axes of one", "[fusion]") {
  check_graphs({{0, 1, 1, 2, 9}, 1'000, 10}, 80);
}

TEST_CASE("long random graphs", "[fusion]") { check_graphs({{2, 3, 8, 11, 19}, 3'000, 40}, 28); }

TEST_CASE("random graphs of symbolic sizes", "[fusion]") {
  check_graphs({{0, 1, 2, 3, 5, 8, 17, 33, 67}, 8'000, 8, Shapes::symbolic}, 80);
}

TEST_CASE("random graphs large enough for threads", "[fusion]") {
  check_graphs({{3, 31, 64, 130, 257, 1031}, 300'000, 8}, 40);
  check_graphs({{3, 31, 130, 257, 1031}, 300'000, 6, Shapes::symbolic}, 12);
}

}  // namespace
}  // namespace tests
