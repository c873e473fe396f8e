// Single operations and short expressions, eager and compiled.
#include "kernels.h"
#include "workload.h"

namespace {

using jit::array;

using kernels::sigmoid;

/// Times `write` on one element of an array of 1 GiB, and the reading back of that element.
template <class Write>
auto on_a_gibibyte(Write write) {
  return [write = std::move(write),
          x = std::make_shared<array>(jit::zeros({1 << 28}, jit::float32))](const array& value) {
    *x = write(std::move(*x), value);
    return std::as_const(*x)(12'345'678);
  };
}

array write_element(array x, const array& value) {
  x(12'345'678) = value;
  return x;
}

array positive_elements(const array& x) { return x(x > 0); }

array running_sum(const array& x) { return jit::cumsum(x, -1); }

array sorted(const array& x) { return jit::sort(x); }

}  // namespace

Workloads array_workloads() {
  return {
      {"sigmoid", [](const Arrays& in) { return Call(jit::function(sigmoid), in.at(0)); }},
      {"eager_sigmoid", [](const Arrays& in) { return Call(&sigmoid, in.at(0)); }},
      {"eager_add", [](const Arrays& in) { return Call(std::plus<>(), in.at(0), in.at(1)); }},
      {"eager_write",
       [](const Arrays& in) { return Call(on_a_gibibyte(write_element), in.at(0)); }},
      {"write",
       [](const Arrays& in) {
         return Call(on_a_gibibyte(jit::function(write_element)), in.at(0));
       }},
      {"eager_mask", [](const Arrays& in) { return Call(&positive_elements, in.at(0)); }},
      {"cumsum", [](const Arrays& in) { return Call(jit::function(running_sum), in.at(0)); }},
      {"sort", [](const Arrays& in) { return Call(jit::function(sorted), in.at(0)); }},
  };
}
