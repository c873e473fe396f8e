find_package(benchmark REQUIRED)

add_library(bench_driver OBJECT driver.cpp)
target_include_directories(bench_driver PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_driver PUBLIC arrayjit::arrayjit benchmark::benchmark)

add_executable(workloads workloads.cpp array_workloads.cpp compile_workloads.cpp
  kernel_workloads.cpp loop_workloads.cpp matrix_workloads.cpp network_workloads.cpp sweep_workloads.cpp)
target_link_libraries(workloads PRIVATE bench_driver)

if(TARGET gpt2_model)
  add_executable(gpt2_workloads gpt2_workloads.cpp)
  target_link_libraries(gpt2_workloads PRIVATE bench_driver gpt2_model)
endif()

find_package(Eigen3 3.3 NO_MODULE)
if(Eigen3_FOUND)
  add_executable(rivals rivals.cpp)
  target_link_libraries(rivals PRIVATE bench_driver Eigen3::Eigen ${CMAKE_DL_LIBS})
  # GCC 12 warns about its own AVX-512 headers.
  target_compile_options(rivals PRIVATE
    -O3 -march=native $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
endif()

arrayjit_add_aot_library(bench_model ../examples/aot/generate.cpp LIBRARY model TARGET host)
add_executable(shipping shipping.cpp)
target_include_directories(shipping PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(shipping PRIVATE arrayjit::arrayjit bench_model)

if(TARGET arrayjit_distributed)
  add_executable(all_sum all_sum.cpp)
  target_link_libraries(all_sum PRIVATE arrayjit::distributed)
endif()
