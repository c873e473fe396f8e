#include "runtime/distributed/job.h"

#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <fmt/format.h>

namespace jit::runtime {
namespace {

/// Started alone, MPI would spend a second on a daemon of its own.
bool has_launcher() {
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  return (tasks != nullptr && std::string_view(tasks) != "1") ||
         std::ranges::any_of(
             std::initializer_list<const char*>{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
             [](const char* name) { return std::getenv(name) != nullptr; });
}

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

std::terminate_handler earlier_handler = nullptr;
pid_t joined_process = 0;  // a forked child is no rank

bool is_a_rank() { return getpid() == joined_process && is_mpi_running(); }

void on_uncaught_exception() {
  if (const std::exception_ptr thrown = std::current_exception(); thrown && is_a_rank()) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::exception& problem) {
      end_job(fmt::format("rank {} threw: {}", world_rank(), problem.what()));
    } catch (...) {
      end_job(fmt::format("rank {} threw", world_rank()));
    }
  }
  earlier_handler();
}

void on_process_exit(int status, void* /*unused*/) {
  if (!is_a_rank()) return;
  if (status != 0)
    end_job(fmt::format("rank {} exited with status {}", world_rank(), status), status);
  std::fflush(nullptr);  // another rank may yet end the job
  MPI_Finalize();
}

}  // namespace

bool is_mpi_running() {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

bool join_job() {
  if (is_mpi_running() || !has_launcher()) return is_mpi_running();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  joined_process = getpid();
  earlier_handler = std::set_terminate(on_uncaught_exception);
  on_exit(on_process_exit, nullptr);
  return true;
}

void end_job(std::string_view cause, int status) {
  fmt::print(stderr, "arrayjit: {}\n", cause);
  std::fflush(nullptr);
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace jit::runtime
