#include "frontend/map_op.h"

#include "frontend/movement.h"
#include "frontend/placement.h"
#include "frontend/shapes.h"

namespace jit::frontend {

array map_op(const Site& site, Body body, std::int64_t option,
             std::initializer_list<Converted> inputs, const ir::Shape& at_least) {
  detail::small_vector<const ir::Shape*, 3> shapes;
  for (const Converted& input : inputs) shapes.push_back(&input.argument.shape());
  ir::Shape common = at_least;
  for (const ir::Shape* shape : shapes) {
    if (shape->empty() || *shape == common || broadcasts_to(*shape, at_least)) continue;
    common = broadcast_together(site, common, *shape);
  }

  OpCall call(site, body);
  call.option = option;
  auto views = add_broadcast_sizes(call, common, shapes);
  bool weak = true;
  std::size_t i = 0;
  for (const Converted& input : inputs) {
    call.add_input(input.argument, input.as, std::move(views[i++]));
    weak &= input.argument.is_weak();
  }
  return call.run(common, weak);
}

ir::Value spread(const BodyArguments& in, std::size_t i) {
  return broadcast_value(in.x[i], in.sizes);
}

array converted(const Site& site, const Argument& x, dtype type, const ir::Shape& shape) {
  if (!broadcasts_to(x.shape(), shape)) {
    site.fail<shape_error>(
        "shape {} does not broadcast to {}; from the last axis on, its sizes must be equal or 1",
        to_string(x.shape()), to_string(shape));
  }
  const auto copy = [](const BodyArguments& in) { return spread(in, 0); };
  const bool is_same = x.element() == type && x.shape() == shape;
  return placed(Access::with_weakness(
      is_same ? x.to_array() : map_op(site, copy, 0, {{x, type}}, shape), false));
}

array with_size(const Site& site, const array& x, int axis, const ir::Dim& size) {
  const Argument argument(x, site);
  ir::Shape shape = argument.shape();
  if (std::exchange(shape[axis], size) == size) return x;
  return converted(site, argument, argument.element(), shape);
}

array filled_beside(const Site& site, const Argument& x, Scalar value, dtype type,
                    const ir::Shape& shape) {
  Placement placement(site);
  if (!x.number()) placement.add(x.held());
  return converted(site, Argument(value), type, shape);
}

}  // namespace jit::frontend
