#include "tests/hunt/grower.h"

#include <algorithm>

#include "compiler/ir/sizes.h"
#include "compiler/ir/verifier.h"
#include "compiler/passes/dead_code.h"

namespace tests::hunt {
namespace {

struct Scale {
  Sizes sizes;  ///< that axes are drawn from
  std::int64_t most_elements;
  std::int64_t most_moves;
};

Scale any_scale(Random& random) {
  if (random.one_in(20)) return {{3, 31, 64, 130, 257, 1031}, 140'000, 6};  // enough for threads
  if (random.one_in(6)) return {{0, 1, 1, 2, 9}, 500, 10};
  if (random.one_in(12)) return {{2, 3, 8, 11, 19}, 800, 40};
  return {{1, 2, 3, 4, 5, 7, 8, 13, 16, 17, 33, 67}, random.one_in(6) ? 8'000 : 1'000, 12};
}

/// Each program has only some kinds of move, and so has those often, and next to each other.
Moves some_moves(Random& random) {
  Moves moves = {arithmetic, any_elementwise};
  const int rarity = random.pick<int>({2, 4, 8});
  for (const auto family : {elementwise_moves, structural_moves, contraction_moves, region_moves}) {
    std::ranges::copy_if(family(), std::back_inserter(moves),
                         [&](Move) { return random.one_in(rarity); });
  }
  return moves;
}

Dtypes some_dtypes(Random& random) {
  const Dtypes every = ir::join(all_dtypes, {float16, bfloat16, complex64, complex128});
  Dtypes dtypes = {random.one_in(3)
                       ? random.pick(every)
                       : random.pick<dtype>({float32, float32, float64, float64, int32})};
  while (random.one_in(2)) dtypes.push_back(random.pick(every));
  return dtypes;
}

}  // namespace

void Grower::grow(std::int64_t moves) {
  for (std::int64_t i = 0; i < moves; ++i) {
    Value x = random.one_in(4) ? any_value() : last();
    if (x.rank() == 0) x = broadcast(x, {size()}, {});
    try {
      offer(random.pick(stock.moves)(*this, x));
    } catch (const ir::IllTyped&) {
      offer(convert(x, random.pick(stock.dtypes)));
    }
  }
}

void Grower::offer(Value x) {
  if (pool_.empty() || (x.rank() <= 4 && fits(x.shape()))) pool_.push_back(x);
}

Value Grower::input(const Type& type) {
  return outer_ == nullptr ? builder.parameter(type) : capture(outer_->input(type));
}

Value Grower::capture(Value outside) {
  captures_.push_back(outside);
  return builder.parameter(outside.type());
}

Value Grower::partner(const Type& type) {
  Values candidates;
  std::ranges::copy_if(pool_, std::back_inserter(candidates),
                       [&](Value x) { return x.shape() == type.shape; });
  if (!candidates.empty() && !random.one_in(3))
    return convert(random.pick(candidates), type.element);
  if (outer_ != nullptr && random.one_in(2) && !ir::is_measured(type.shape))
    return capture(outer_->partner(type));
  if (!pool_.empty() && random.one_in(6)) return fitted(any_value(), type);
  if (random.one_in(8)) {
    const auto number = random.pick<double>({0, 1, 1, -1, 2, 0.5, 3});
    return builder.fill(ir::Scalar(number).to(type.element), type.shape);
  }
  if (type.rank() > 0 && random.one_in(12))
    return convert(builder.iota(type.shape, static_cast<int>(random.below(type.rank()))),
                   type.element);

  Axes axes;
  for (int axis = 0; axis < type.rank(); ++axis) {
    if (!random.one_in(4) && !ir::is_measured(type.shape[axis])) axes.push_back(axis);
  }
  const Shape shape = ir::pick(type.shape, axes);
  const bool is_constant = ir::is_constant(shape) && count(shape) <= 40 && random.one_in(5);
  return broadcast(is_constant
                       ? builder.constant(random.data(type.element, evaluate(shape, {})).tensor())
                       : input({type.element, shape}),
                   type.shape, axes);
}

Value Grower::fitted(Value x, const Type& type) {
  Axes kept;
  Axes places;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const auto* first = type.shape.begin() + (places.empty() ? 0 : places.back() + 1);
    const auto* place = std::find(first, type.shape.end(), x.shape()[axis]);
    if (place == type.shape.end()) continue;
    kept.push_back(axis);
    places.push_back(static_cast<int>(place - type.shape.begin()));
  }
  const Value total =
      reduce(x.element() == bool_ ? Op::maximum : Op::add, x, ir::other_axes(kept, x.rank()));
  return convert(broadcast(total, type.shape, places), type.element);
}

std::int64_t Grower::value_of(const Dim& size) const {
  const ir::Atom* atom = size.as_atom();
  return atom != nullptr && atom->is_measured() ? stock.measured.at(atom->id)
                                                : ir::evaluate(size, stock.sizes);
}

Body Grower::body(const std::vector<Type>& types, std::int64_t steps,
                  const std::function<Values(Grower&, const Values&)>& build) {
  Grower inner(
      stock, std::min(most_elements_, 4 * most_elements_ / std::max<std::int64_t>(steps, 1)), this);
  Values parameters;
  for (const Type& type : types)
    inner.offer(parameters.emplace_back(inner.builder.parameter(type)));
  const Values outputs = build(inner, parameters);
  return {inner.builder.finish(outputs), inner.captures_};
}

Values Grower::add_region(Op op, Values operands, ir::Region region,
                          const std::vector<Body>& bodies) {
  const std::size_t own = operands.size();
  for (const Body& body : bodies) operands = ir::join(operands, body.captures);
  region.operands.resize(operands.size(), ir::Role::whole);
  std::size_t next = own;
  for (const Body& body : bodies) {
    region.bodies.push_back(ir::build_graph(
        ir::in_body(operands, region.operands), {}, [&](ir::Builder& inner, const Values& x) {
          const Values captured = ir::take_front(ir::drop_front(x, next), body.captures.size());
          return inner.inline_graph(body.graph, ir::join(ir::take_front(x, own), captured));
        }));
    next += body.captures.size();
  }
  Values results = ir::add_region(builder, op, operands, std::move(region));
  for (const Value& result : results) offer(result);
  return results;
}

Program generate(Random& random) {
  const Scale scale = any_scale(random);
  Stock stock{random, some_moves(random), some_dtypes(random)};
  const bool is_dynamic = random.one_in(4);
  for (int i = 0; i < 3; ++i) {
    const std::int64_t size = random.pick(scale.sizes);
    const bool is_symbol = is_dynamic && !random.one_in(4);
    stock.axes.push_back(is_symbol ? Dim::size(static_cast<int>(stock.sizes.size())) : Dim(size));
    if (is_symbol) stock.sizes.push_back(size);
  }
  stock.axes.emplace_back(1 + random.below(4));

  Grower grower(stock, scale.most_elements);
  Shape shape = {grower.size()};
  for (int i = 0; i < 2; ++i) {
    if (const Shape larger = ir::join(shape, {grower.size()}); grower.fits(larger)) shape = larger;
  }
  grower.offer(grower.input({stock.dtypes[0], shape}));
  grower.grow((scale.most_moves / 2) + random.below((scale.most_moves / 2) + 1));
  Values outputs = {grower.last()};
  for (std::int64_t i = random.below(4); i > 0; --i) outputs.push_back(grower.any_value());
  // Moves that came out too large are still in the graph, and would cost the interpreter dearly.
  const Graph graph = grower.builder.finish(outputs);
  return {jit::passes::remove_dead_code(graph, jit::passes::live_parameters(graph)), stock.sizes};
}

}  // namespace tests::hunt
