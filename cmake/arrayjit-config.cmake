include(CMakeFindDependencyMacro)
find_dependency(fmt 9)
include(${CMAKE_CURRENT_LIST_DIR}/arrayjit-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/arrayjit-aot.cmake)
