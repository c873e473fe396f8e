// Jobs of several processes, on MPI. Link with arrayjit::distributed, or pkg-config's
// arrayjit-distributed.
#pragma once

#include <jit/collectives.h>
#include <mpi.h>

namespace jit::distributed {

/// All the ranks that a launcher started, or without one this process alone. Unless the program has
/// started MPI itself, this starts it, and ends it at exit.
group init(detail::here where = detail::here::current());

/// The ranks of the program's own communicator, on a duplicate of it. All of them must call this.
group init(MPI_Comm communicator, detail::here where = detail::here::current());

}  // namespace jit::distributed
