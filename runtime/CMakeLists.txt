file(GLOB sources CONFIGURE_DEPENDS *.cpp)
arrayjit_layer(arrayjit_runtime SOURCES ${sources} USES fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
arrayjit_group_sources(arrayjit_runtime 4)
target_include_directories(arrayjit_runtime PUBLIC include)
set_source_files_properties(lapack.cpp PROPERTIES COMPILE_DEFINITIONS "JIT_DEFAULT_LAPACK=\"${ARRAYJIT_LAPACK}\"")

if(arrayjit_has_cuda)
  target_sources(arrayjit_runtime PRIVATE cuda/blas.cpp cuda/cuda_gpu.cpp cuda/driver.cpp cuda/module.cpp
                                          cuda/solver.cpp cuda/solver_call.cpp)
  target_link_libraries(arrayjit_runtime PRIVATE arrayjit_cuda_headers)
  # Never built, but it gives the linter the file's flags.
  add_library(arrayjit_without_cuda OBJECT EXCLUDE_FROM_ALL cuda/absent.cpp)
  target_link_libraries(arrayjit_without_cuda PRIVATE arrayjit_runtime)
else()
  target_sources(arrayjit_runtime PRIVATE cuda/absent.cpp)
endif()
