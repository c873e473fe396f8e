add_executable(second_process second_process.cpp)
target_include_directories(second_process PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(second_process PRIVATE arrayjit::arrayjit)
target_compile_options(second_process PRIVATE -O0)
add_dependencies(test_programs second_process)

function(add_second_process_test device)
  set(name "a second process compiles nothing for ${device}")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E env ARRAYJIT_TEST_DEVICE=${device} ${ARGN}
    ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:second_process> -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${device}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/second_process.cmake)
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endfunction()

add_second_process_test(cpu)
if(arrayjit_has_cuda)
  add_second_process_test(cuda LD_LIBRARY_PATH=$<TARGET_FILE_DIR:stand_in_driver>)
endif()
