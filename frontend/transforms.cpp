// The derivatives of a function. Under a trace it is traced in turn; otherwise it runs on a tape.
#include <jit/transforms.h>

#include "frontend/tape.h"

namespace jit::detail {
namespace {

using namespace frontend;

Differentiable differentiable(const flat_function& f, const Site& site) {
  if (Trace::current() != nullptr) {
    return {Trace::run(types_of(f.inputs, site), weakness_of(f.inputs), Trace::Kind::plain, site,
                       f.body),
            f.inputs, f.inputs.size()};
  }
  Tape tape(Tape::Variables::ignored);
  Arrays inputs;
  std::vector<tape_source> sources;
  for (const array& input : f.inputs) {
    inputs.push_back(Tape::distinct(input, site));
    sources.emplace_back(inputs.back());
    if (is_inexact(input.dtype())) tape.watch(inputs.back(), site);
  }
  const Arrays outputs = f.body(inputs);
  tape.stop();
  return tape.between(sources, outputs, site);
}

/// The same for a function whose every input is to have a derivative.
Differentiable of_inexact_inputs(const flat_function& f, const Site& site) {
  for (std::size_t i = 0; i < f.inputs.size(); ++i)
    require_inexact(type_of(f.inputs[i], site).element, [&] { return f.paths()[i]; }, site);
  return differentiable(f, site);
}

}  // namespace

arrays flat_value_and_grad(const char* op, const flat_function& f, bool with_value) {
  const Site site{op, f.where};
  const Differentiable traced = of_inexact_inputs(f, site);
  const std::vector<ir::Type> outputs = traced.output_types();
  if (outputs.empty() || (outputs.size() > 1 && !with_value)) {
    site.fail<shape_error>(
        "the function must return a scalar, but returns {} arrays; value_and_grad passes on those "
        "after the first",
        outputs.size());
  }
  require_scalar(outputs[0], [&] { return "the function's " + f.result_paths()[0]; }, site);
  arrays results = gradient(traced, with_value, site);
  set_weakness(std::span(results).last(f.inputs.size()), weakness_of(f.inputs));
  return results;
}

arrays flat_jacrev(const flat_function& f, bool with_outputs) {
  const Site site{"jacrev", f.where};
  return jacobian(of_inexact_inputs(f, site), Mode::reverse, with_outputs, site);
}

arrays flat_jacfwd(const flat_function& f, bool with_outputs) {
  const Site site{"jacfwd", f.where};
  return jacobian(of_inexact_inputs(f, site), Mode::forward, with_outputs, site);
}

arrays flat_jvp(const flat_function& f, const arrays& tangents) {
  const Site site{"jvp", f.where};
  return push_forward(differentiable(f, site), tangents, site);
}

std::pair<arrays, flat_pullback> flat_vjp(const flat_function& f) {
  const Site site{"vjp", f.where};
  return pull_back(differentiable(f, site), site);
}

}  // namespace jit::detail
