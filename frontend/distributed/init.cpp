#include <jit/distributed.h>

#include "runtime/distributed/job.h"
#include "runtime/distributed/mpi_group.h"

namespace jit::distributed {

group init(detail::here where) {
  static const group world = runtime::join_job() ? init(MPI_COMM_WORLD, where) : group();
  return world;
}

group init(MPI_Comm communicator, detail::here where) {
  const runtime::Site site{"init", where};
  int is_between_groups = 0;
  if (!runtime::is_mpi_running())
    site.fail<device_error>(
        "MPI is not running; call MPI_Init first, or init() with no communicator");
  if (communicator != MPI_COMM_NULL) MPI_Comm_test_inter(communicator, &is_between_groups);
  if (communicator == MPI_COMM_NULL || is_between_groups != 0)
    site.fail<device_error>(
        "the communicator is null, or joins two groups; pass one that this rank is in");

  auto joined = std::make_unique<runtime::MpiGroup>(communicator);
  group::membership self{0, joined->rank(), joined->size(), joined->local_rank()};
  self.number = runtime::add_group(std::move(joined));
  return group(self);
}

}  // namespace jit::distributed
