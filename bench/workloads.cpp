// arrayjit's side of every benchmark row.
#include "workload.h"

std::vector<Workloads> families() {
  return {array_workloads(),  kernel_workloads(), network_workloads(), loop_workloads(),
          matrix_workloads(), sweep_workloads(),  compile_workloads()};
}
