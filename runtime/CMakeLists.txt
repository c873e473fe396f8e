file(GLOB sources CONFIGURE_DEPENDS *.cpp)
arrayjit_layer(arrayjit_runtime SOURCES ${sources} USES fmt::fmt Threads::Threads)
target_include_directories(arrayjit_runtime PUBLIC include)

if(arrayjit_has_cuda)
  target_sources(arrayjit_runtime PRIVATE cuda/blas.cpp cuda/cuda_gpu.cpp cuda/driver.cpp cuda/module.cpp)
  target_link_libraries(arrayjit_runtime PRIVATE arrayjit_cuda_headers ${CMAKE_DL_LIBS})
  # Never built, but it gives the linter the file's flags.
  add_library(arrayjit_without_cuda OBJECT EXCLUDE_FROM_ALL cuda/absent.cpp)
  target_link_libraries(arrayjit_without_cuda PRIVATE arrayjit_runtime)
else()
  target_sources(arrayjit_runtime PRIVATE cuda/absent.cpp)
endif()
