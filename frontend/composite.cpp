#include "frontend/composite.h"

#include "frontend/map_op.h"

namespace jit::frontend {

Composite::Composite(const Site& call) : site(call), users_(settings), placement_(site) {
  settings.mode = promotion::numpy;
  settings.outer_call = &site;
}

array Composite::input(const operand& x) const { return promoted({x}).front(); }

std::vector<array> Composite::arrays_of(std::initializer_list<operand> operands) const {
  std::vector<array> arrays;
  for (const operand& x : operands) arrays.push_back(Argument(x, site).to_array());
  return arrays;
}

dtype Composite::result_type(std::initializer_list<operand> operands) const {
  return result_type(arrays_of(operands));
}

dtype Composite::result_type(const std::vector<array>& operands) const {
  std::vector<Argument> arguments;
  for (const array& x : operands) arguments.emplace_back(x, site);
  const promotion_scope mode(users_.mode);
  return frontend::result_type(arguments, site);
}

std::vector<array> Composite::promoted(std::initializer_list<operand> operands) const {
  return promoted(arrays_of(operands));
}

std::vector<array> Composite::promoted(const std::vector<array>& operands) const {
  const dtype type = result_type(operands);
  placement_.add(operands);
  std::vector<array> alike;
  for (const array& x : operands) {
    const Argument argument(x, site);
    alike.push_back(converted(site, argument, type, argument.shape()));
  }
  return alike;
}

dtype Composite::as_floating(dtype type) const {
  const promotion_scope mode(users_.mode);
  return frontend::as_floating(type);
}

dtype Composite::as_quotient(dtype type) const {
  const promotion_scope mode(users_.mode);
  return frontend::as_quotient(type);
}

}  // namespace jit::frontend
