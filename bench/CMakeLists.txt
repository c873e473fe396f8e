find_package(benchmark REQUIRED)

add_executable(workloads
  workloads.cpp array_workloads.cpp kernel_workloads.cpp loop_workloads.cpp network_workloads.cpp)
target_link_libraries(workloads PRIVATE arrayjit::arrayjit benchmark::benchmark)
