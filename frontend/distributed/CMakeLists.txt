# The only part that links to MPI.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/runtime/distributed/*.cpp)
add_library(arrayjit_distributed SHARED ${sources})
add_library(arrayjit::distributed ALIAS arrayjit_distributed)
target_include_directories(arrayjit_distributed
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(arrayjit_distributed PUBLIC arrayjit MPI::MPI_CXX)
target_compile_options(arrayjit_distributed PRIVATE -O3 -fno-semantic-interposition)
target_link_options(arrayjit_distributed PRIVATE LINKER:--no-undefined LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
set_target_properties(arrayjit_distributed PROPERTIES
  OUTPUT_NAME arrayjit-distributed EXPORT_NAME distributed INSTALL_RPATH $ORIGIN
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME distributed)
install(TARGETS arrayjit_distributed EXPORT arrayjit-distributed-targets)
install(DIRECTORY include/jit TYPE INCLUDE)
install(EXPORT arrayjit-distributed-targets NAMESPACE arrayjit:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/arrayjit)
list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
list(JOIN mpi_includes " " mpi_includes)
list(JOIN MPI_CXX_LIBRARIES " " mpi_libraries)
configure_file(${PROJECT_SOURCE_DIR}/cmake/arrayjit-distributed.pc.in arrayjit-distributed.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/arrayjit-distributed.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
