# A project of its own, for Clang. It compiles the parsers again with libFuzzer's coverage and the
# sanitizers, and takes all else from the library in ARRAYJIT_LIBRARY.
cmake_minimum_required(VERSION 3.22)
project(arrayjit_fuzz CXX)
set(CMAKE_CXX_STANDARD 20)
find_package(fmt 9 REQUIRED)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
foreach(name dim dim_analysis literals parser region scanner soundness text type_parser verifier)
  list(APPEND parsers ${root}/compiler/ir/${name}.cpp)
endforeach()
foreach(name files/elements files/npy files/safetensors_header files/subject numpy/subscripts)
  list(APPEND parsers ${root}/frontend/${name}.cpp)
endforeach()

add_executable(fuzz parsers.cpp ${parsers})
target_include_directories(fuzz PRIVATE ${root} ${root}/frontend/include ${root}/runtime/include)
target_compile_options(fuzz PRIVATE -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
target_link_libraries(fuzz PRIVATE ${ARRAYJIT_LIBRARY} fmt::fmt)
