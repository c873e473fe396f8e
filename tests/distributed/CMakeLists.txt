find_package(ZLIB REQUIRED)
add_executable(distributed_tests transforms_test.cpp uneven_test.cpp values_test.cpp ../../examples/idx_file.cpp)
target_link_libraries(distributed_tests PRIVATE catch_main ZLIB::ZLIB)
add_examples_of(${PROJECT_SOURCE_DIR}/docs/distributed.md distributed_tests)
add_executable(distributed_faults faults.cpp)
foreach(program distributed_tests distributed_faults)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${program} PRIVATE -O0)
  target_link_libraries(${program} PRIVATE arrayjit::distributed)
  add_dependencies(test_programs ${program})
endforeach()

add_test(NAME "collectives with no launcher" COMMAND distributed_tests ~[several]~[.])
arrayjit_add_mpi_test("collectives on 1 rank" 1 $<TARGET_FILE:distributed_tests> ~[several]~[.])
arrayjit_add_mpi_test("collectives on 2 ranks" 2 $<TARGET_FILE:distributed_tests>)
arrayjit_add_mpi_test("collectives on 3 ranks over TCP" 3 --mca btl self,tcp $<TARGET_FILE:distributed_tests>)
arrayjit_add_mpi_test("a message may pass 2 GiB" 2 $<TARGET_FILE:distributed_tests> [large])

if(arrayjit_has_cuda)
  # The stand-in has two GPUs, so three ranks must share.
  set(on_stand_in -x LD_LIBRARY_PATH=$<TARGET_FILE_DIR:stand_in_driver> $<TARGET_FILE:distributed_tests> ~[cpu]~[.])
  arrayjit_add_mpi_test("collectives by NCCL on the stand-in" 2 ${on_stand_in})
  set_tests_properties("collectives by NCCL on the stand-in" PROPERTIES
    PASS_REGULAR_EXPRESSION "NCCL: connected.*All tests passed.*All tests passed")
  arrayjit_add_mpi_test("collectives of ranks that share a GPU" 3 ${on_stand_in})
endif()

function(add_fault_test way says)
  add_test(NAME "a rank that ${way} ends the job"
    COMMAND ${CMAKE_COMMAND} "-DJOB=${arrayjit_mpirun};3;$<TARGET_FILE:distributed_faults>;${way}"
            "-DSAYS=${says}" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_fault.cmake)
  set_tests_properties("a rank that ${way} ends the job" PROPERTIES TIMEOUT 60)
endfunction()

add_fault_test(disagrees "rank 2 is at a sum of float64.4., but rank 0 is at a sum of float64.3.")
add_fault_test(throws "rank 2 threw: no data")
add_fault_test(dies "rank 2 .* exited on signal 9")
add_fault_test(fails "rank 2 exited with status 3")
add_fault_test(returns "rank 2 has ended")
add_fault_test(finalizes "rank 2 has ended")
add_fault_test(skips "rank 2 is at .*after 1 of its calls threw")
