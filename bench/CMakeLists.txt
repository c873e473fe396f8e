find_package(benchmark REQUIRED)

add_executable(workloads workloads.cpp)
target_link_libraries(workloads PRIVATE arrayjit::arrayjit benchmark::benchmark)
