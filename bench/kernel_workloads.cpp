// One program for each kind of kernel.
#include "kernels.h"
#include "workload.h"

namespace {

using namespace kernels;

array sum_all(const array& x) { return x.sum(); }
array sum_rows(const array& x) { return x.sum(1); }
array sum_columns(const array& x) { return x.sum(0); }
array transpose(const array& x) { return x.T(); }
array gather(const array& table, const array& rows) { return table(rows); }

array scatter_add(const array& table, const array& rows, const array& updates) {
  return table.at(rows).add(updates);
}

}  // namespace

Workloads kernel_workloads() {
  return {
      {"softmax", compiled<1>(softmax)},
      {"layernorm", compiled<3>(layernorm)},
      {"layernorm_grad", compiled<4>(jit::grad<0, 1, 2>(weighted_layernorm))},
      {"option_greeks", compiled<3>(jit::grad<0, 1, 2>(call_prices))},
      {"nbody", compiled<2>(nbody)},
      {"matmul", compiled<2>(product)},
      {"attention", compiled<3>(attention)},
      {"sum", compiled<1>(sum_all)},
      {"sum_rows", compiled<1>(sum_rows)},
      {"sum_columns", compiled<1>(sum_columns)},
      {"transpose", compiled<1>(transpose)},
      {"gather", compiled<2>(gather)},
      {"scatter_add", compiled<3>(scatter_add)},
  };
}
