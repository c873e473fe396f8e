# A project of its own that uses arrayjit, just in time and ahead of time. It finds an installed one,
# or with -DARRAYJIT_REPOSITORY=URL and -DARRAYJIT_TAG=COMMIT fetches the source and builds that.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES C CXX)

if(ARRAYJIT_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(arrayjit GIT_REPOSITORY ${ARRAYJIT_REPOSITORY} GIT_TAG ${ARRAYJIT_TAG})
  FetchContent_MakeAvailable(arrayjit)
else()
  find_package(arrayjit REQUIRED)
endif()

add_subdirectory(../aot aot)

if(TARGET arrayjit::distributed)
  add_executable(heat_by_rows ../heat_by_rows.cpp)
  target_link_libraries(heat_by_rows PRIVATE arrayjit::distributed)
endif()
