// Programs grow a move at a time. Each move starts from values that the graph already has, so that
// many are shared.
#pragma once

#include <map>

#include "compiler/ir/region.h"
#include "tests/hunt/program.h"

namespace tests::hunt {

using ir::Axes;
using ir::Type;

class Grower;

/// Makes a value from `x`, which has an axis. It may break a type rule, and is then forgotten.
using Move = Value (*)(Grower& grower, Value x);
using Moves = std::vector<Move>;

Moves elementwise_moves();
Moves structural_moves();
Moves contraction_moves();
Moves region_moves();

/// A random elementwise primitive, and one of the commonest.
Value any_elementwise(Grower& grower, Value x);
Value arithmetic(Grower& grower, Value x);

/// What a program and all its bodies draw from.
struct Stock {
  Random& random;
  Moves moves{};
  Dtypes dtypes{};
  std::vector<Dim> axes{};
  Sizes sizes{};                           ///< of the symbols
  std::map<int, std::int64_t> measured{};  ///< the most that each such size can be, by its id
};

/// A region's graph, whose last parameters are for what it uses from outside.
struct Body {
  Graph graph;
  Values captures;
};

/// Grows one graph.
class Grower {
 public:
  Grower(Stock& stock, std::int64_t most_elements, Grower* outer = nullptr)
      : random(stock.random), stock(stock), most_elements_(most_elements), outer_(outer) {}

  void grow(std::int64_t moves);
  /// Lets later moves use a value, unless it is too large.
  void offer(Value x);
  [[nodiscard]] Value last() const { return pool_.back(); }
  Value any_value() { return random.pick(pool_); }

  /// A new parameter of the whole program.
  Value input(const Type& type);
  /// Any value of a type: an earlier one, a constant or an input, perhaps reduced or broadcast.
  Value partner(const Type& type);
  Value partner(Value like) { return partner(like.type()); }
  /// `x`, summed over the axes that `type` lacks and broadcast along those that it adds.
  static Value fitted(Value x, const Type& type);

  Dim size() { return random.pick(stock.axes); }
  int axis_of(Value x) { return static_cast<int>(random.below(x.rank())); }
  [[nodiscard]] std::int64_t value_of(const Dim& size) const;
  [[nodiscard]] std::int64_t count(const Shape& shape) const {
    return value_of(element_count(shape));
  }
  [[nodiscard]] bool fits(const Shape& shape, std::int64_t times = 1) const {
    return count(shape) <= times * most_elements_;
  }
  [[nodiscard]] int depth() const { return outer_ == nullptr ? 0 : outer_->depth() + 1; }

  /// The graph that `build` grows from parameters of these types, and that will run `steps` times.
  Body body(const std::vector<Type>& types, std::int64_t steps,
            const std::function<Values(Grower&, const Values&)>& build);
  /// Appends a region, and offers its results.
  Values add_region(Op op, Values operands, ir::Region region, const std::vector<Body>& bodies);

  ir::Builder builder;
  Random& random;
  Stock& stock;

 private:
  Value capture(Value outside);

  std::int64_t most_elements_;
  Grower* outer_;
  Values pool_;
  Values captures_;
};

}  // namespace tests::hunt
