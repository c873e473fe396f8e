cmake_minimum_required(VERSION 3.22)
# LLVM's CMake package needs C.
project(arrayjit VERSION 0.1.0 DESCRIPTION "A tracing JIT compiler for array programs" LANGUAGES C CXX)

option(ARRAYJIT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ARRAYJIT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(ARRAYJIT_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(ARRAYJIT_BUILD_PYTHON "Build the Python module" OFF)
option(ARRAYJIT_DISTRIBUTED "Build arrayjit-distributed, if MPI is there" ON)
option(ARRAYJIT_UNITY "Compile several files at once, which nearly halves a cold build" OFF)
option(ARRAYJIT_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess> -Wall -Wextra $<$<BOOL:${ARRAYJIT_WARNINGS_AS_ERRORS}>:-Werror>)

find_package(fmt 9 REQUIRED)
find_package(Threads REQUIRED)
include(third_party/llvm.cmake)
include(third_party/cuda.cmake)
include(third_party/lapack.cmake)
include(GNUInstallDirs)

# Parsing these is a third of the time that a source file takes.
set(common_headers <algorithm> <array> <atomic> <complex> <deque> <functional> <map> <memory>
  <optional> <ranges> <span> <string> <variant> <vector> <fmt/format.h>)

# With ARRAYJIT_UNITY, a target's files are compiled in so many groups.
# A file's group follows from its name, so a new file brings no two old ones together.
function(arrayjit_group_sources target count)
  set_target_properties(${target} PROPERTIES UNITY_BUILD "${ARRAYJIT_UNITY}" UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME name)
    string(MD5 hash ${name})
    string(SUBSTRING ${hash} 0 4 hash)
    math(EXPR group "0x${hash} % ${count}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# One layer of the library: the sources in a folder, which see the layers named after it.
function(arrayjit_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  add_library(${name} OBJECT ${layer_SOURCES})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${layer_USES})
  target_compile_options(${name} PRIVATE -fno-semantic-interposition -fno-plt -fvisibility-inlines-hidden)
  # GCC can split an empty cold part off a function. lld then lets its unwind entry hide that of the
  # code at the same address, and an exception that passes there aborts the process.
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-reorder-blocks-and-partition>)
  target_precompile_headers(${name} PRIVATE ${common_headers})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

add_subdirectory(runtime)
add_subdirectory(compiler)
add_subdirectory(frontend)
include(cmake/glue.cmake)

add_library(arrayjit SHARED)
add_library(arrayjit::arrayjit ALIAS arrayjit)
target_link_libraries(arrayjit
  PUBLIC fmt::fmt
  PRIVATE arrayjit_frontend arrayjit_compiler arrayjit_codegen arrayjit_runtime)
target_include_directories(arrayjit INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/frontend/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(arrayjit PUBLIC cxx_std_20)
target_link_options(arrayjit PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
  LINKER:--gc-sections LINKER:--as-needed LINKER:--no-undefined LINKER:-Bsymbolic-functions
  LINKER:--build-id=sha1  # which the disk cache's keys cover
  LINKER:--wrap=__cxa_atexit,--wrap=__cxa_thread_atexit  # see runtime/no_exit_destructors.cpp
  LINKER:-z,nodelete)  # worker threads run its code until the process ends
set_target_properties(arrayjit PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
if(NOT SKBUILD)  # a wheel has no links, and would hold three copies
  set_target_properties(arrayjit PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endif()

# LLVM's own linker takes two seconds over its archives, where the system's takes half a minute.
if(EXISTS ${LLVM_TOOLS_BINARY_DIR}/ld.lld)
  target_link_options(arrayjit PRIVATE -B${LLVM_TOOLS_BINARY_DIR} -fuse-ld=lld)
endif()

add_subdirectory(tools)
if(ARRAYJIT_DISTRIBUTED)
  include(third_party/mpi.cmake)
  if(MPI_FOUND)
    add_subdirectory(frontend/distributed)
  endif()
endif()
if(ARRAYJIT_BUILD_PYTHON)
  include(third_party/nanobind.cmake)
  add_subdirectory(frontend/python)
endif()

include(cmake/arrayjit-aot.cmake)
include(cmake/install.cmake)

if(ARRAYJIT_BUILD_TESTS)
  enable_testing()
  include(cmake/mpi_tests.cmake)
  add_subdirectory(tests)
endif()
if(ARRAYJIT_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(ARRAYJIT_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
