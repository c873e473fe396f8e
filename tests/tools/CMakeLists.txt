add_dependencies(test_programs jitc)

function(add_jitc_test name)
  add_test(NAME "jitc: ${name}"
    COMMAND ${CMAKE_COMMAND} -E env JITC=$<TARGET_FILE:jitc> CC=${CMAKE_C_COMPILER} ${ARGN}
            ${ARRAYJIT_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/jitc_test.py ${name})
  set_tests_properties("jitc: ${name}" PROPERTIES TIMEOUT 300)
endfunction()

foreach(name CommandLine Show Opt Run Bench Compile)
  add_jitc_test(${name})
endforeach()
if(arrayjit_has_cuda)
  add_jitc_test(Gpu LD_LIBRARY_PATH=$<TARGET_FILE_DIR:stand_in_driver>)
endif()
