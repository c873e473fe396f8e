// This process as a part of a job, which must end as a whole.
#pragma once

#include <string_view>

namespace jit::runtime {

bool is_mpi_running();

/// Starts MPI if a launcher started the process, and says whether MPI is then running.
bool join_job();

/// Says why on the standard error, and ends every rank.
[[noreturn]] void end_job(std::string_view cause, int status = 1);

}  // namespace jit::runtime
