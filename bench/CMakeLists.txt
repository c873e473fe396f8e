find_package(benchmark REQUIRED)

add_executable(workloads
  workloads.cpp array_workloads.cpp kernel_workloads.cpp loop_workloads.cpp network_workloads.cpp)
target_include_directories(workloads PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(workloads PRIVATE arrayjit::arrayjit benchmark::benchmark)

arrayjit_add_aot_library(bench_model ../examples/aot/generate.cpp LIBRARY model TARGET host)
add_executable(shipping shipping.cpp)
target_include_directories(shipping PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(shipping PRIVATE arrayjit::arrayjit bench_model)
