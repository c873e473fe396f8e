find_package(Catch2 REQUIRED)
include(Catch)

add_executable(arrayjit_tests
  support/arrays.cpp
  support/data.cpp
  support/elementwise_cases.cpp
  support/graphs.cpp
  support/interpreter.cpp
  support/reference_math.cpp
  support/structural_cases.cpp
  runtime/memory_test.cpp
  runtime/threads_test.cpp
  compiler/accuracy_test.cpp
  compiler/batching_test.cpp
  compiler/derivatives_test.cpp
  compiler/ir_test.cpp
  compiler/matmul_test.cpp
  compiler/passes_test.cpp
  compiler/primitives_test.cpp
  compiler/random_graphs_test.cpp
  compiler/row_chains_test.cpp
  frontend/array_test.cpp
  frontend/edge_cases_test.cpp
  frontend/elementwise_test.cpp
  frontend/errors_test.cpp
  frontend/function_test.cpp
  frontend/lowering_test.cpp
  frontend/numpy_test.cpp
  frontend/random_test.cpp
  frontend/transforms_test.cpp)
target_include_directories(arrayjit_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(arrayjit_tests PRIVATE arrayjit::arrayjit Threads::Threads)

if(Catch2_VERSION VERSION_LESS 3)
  target_sources(arrayjit_tests PRIVATE support/main.cpp)
  target_link_libraries(arrayjit_tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(arrayjit_tests PRIVATE Catch2::Catch2WithMain)
endif()

# Tests build in a third of the time unoptimized; only the reference's loops repay optimizing. Its
# arithmetic must round as it is written.
target_compile_options(arrayjit_tests PRIVATE -O0 -ffp-contract=off)
set_source_files_properties(support/data.cpp support/interpreter.cpp support/reference_math.cpp
  PROPERTIES COMPILE_OPTIONS -O2)

catch_discover_tests(arrayjit_tests PROPERTIES TIMEOUT 300)

# A process reads JIT_NUM_THREADS once, so these run hidden tests under settings of their own.
add_test(NAME "results have the same bits at any thread count"
  COMMAND ${CMAKE_COMMAND} -DTESTS=$<TARGET_FILE:arrayjit_tests>
          -P ${CMAKE_CURRENT_SOURCE_DIR}/runtime/same_bits.cmake)
add_test(NAME "a bad thread count is reported"
  COMMAND ${CMAKE_COMMAND} -E env JIT_NUM_THREADS=many $<TARGET_FILE:arrayjit_tests>
          "[bad thread count]")
add_test(NAME "the pool works with more threads than cores"
  COMMAND ${CMAKE_COMMAND} -E env JIT_NUM_THREADS=9 $<TARGET_FILE:arrayjit_tests> "[threads]~[.]")
