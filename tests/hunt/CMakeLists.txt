find_package(CLI11 2.1 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(hunt ${sources})
arrayjit_group_sources(hunt 3)
target_link_libraries(hunt PRIVATE test_support CLI11::CLI11)
target_precompile_headers(hunt REUSE_FROM test_support)
set_source_files_properties(compiled_ways.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
  "C_COMPILER=\"${CMAKE_C_COMPILER}\";LAPACK_LIBRARY=\"${ARRAYJIT_LAPACK}\"")
add_dependencies(test_programs hunt)

# `run` starts it, with the stand-in as its GPU if there is one.
set(command "exec '$<TARGET_FILE:hunt>'")
if(arrayjit_has_cuda)
  add_dependencies(hunt stand_in_driver)
  set(command "LD_LIBRARY_PATH='$<TARGET_FILE_DIR:stand_in_driver>' ${command} --gpu")
endif()
set(hunt ${CMAKE_CURRENT_BINARY_DIR}/run)
file(GENERATE OUTPUT ${hunt} CONTENT "#!/bin/sh\n${command} \"$@\"\n"
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)

add_test(NAME "random programs are compiled correctly" COMMAND ${hunt} --count 600 --jobs 2 --cover)
set_tests_properties("random programs are compiled correctly" PROPERTIES TIMEOUT 900 PROCESSORS 2)

add_test(NAME "the faults to plant still fit the compiler"
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/plant.py)

file(GLOB found CONFIGURE_DEPENDS found/*.jit)
foreach(path IN LISTS found)
  cmake_path(GET path STEM name)
  add_test(NAME "a fault that was found stays fixed: ${name}" COMMAND ${hunt} --replay ${path})
endforeach()
