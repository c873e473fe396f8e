# Open MPI's launcher, on this host and its loopback alone, however few cores it has. A number of
# ranks follows.
set(arrayjit_mpirun ${MPIEXEC_EXECUTABLE} --allow-run-as-root --oversubscribe --bind-to none
  --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 -n)

function(arrayjit_add_mpi_test name ranks)
  add_test(NAME ${name} COMMAND ${arrayjit_mpirun} ${ranks} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 PROCESSORS 2)
endfunction()
