# Tests on the stand-in driver. It saves every module that they load, and ptxas then assembles those.
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
add_test(NAME "old modules are removed" COMMAND ${CMAKE_COMMAND} -E rm -rf ${modules})
set_tests_properties("old modules are removed" PROPERTIES FIXTURES_SETUP no_modules)

function(add_stand_in_test name settings)
  add_test(NAME "on the stand-in: ${name}" COMMAND ${CMAKE_COMMAND} -E env ${settings}
    LD_LIBRARY_PATH=$<TARGET_FILE_DIR:stand_in_driver> STAND_IN_PTX_DIR=${modules} ${ARGN})
  set_tests_properties("on the stand-in: ${name}" PROPERTIES
    TIMEOUT 900 FIXTURES_REQUIRED no_modules FIXTURES_SETUP modules LABELS cuda)
endfunction()

set(tests $<TARGET_FILE:arrayjit_tests> --filenames-as-tags)
foreach(file driver_calls failures kernels nccl placement)
  add_stand_in_test(${file} STAND_IN_ARCHITECTURE=sm_90
    ${tests} "[#${file}_test][cuda],[#${file}_test][stand-in]")
endforeach()

add_stand_in_test("the guides' examples" STAND_IN_ARCHITECTURE=sm_90 ${tests} "[docs][cuda]")

# The tests that every device shares.
set(as_sm_80 ARRAYJIT_TEST_DEVICE=cuda STAND_IN_ARCHITECTURE=sm_80)
file(GLOB shared CONFIGURE_DEPENDS ../compiler/*_test.cpp ../frontend/*_test.cpp)
add_stand_in_test(long_programs_test "${as_sm_80}" ${tests} "a long program may sort*,a long program keeps*")
foreach(path IN LISTS shared ITEMS arrays_guide_test convolution_guide_test dynamic_shapes_guide_test
                                   linalg_guide_test transforms_guide_test)
  cmake_path(GET path STEM file)
  add_stand_in_test(${file} "${as_sm_80}" ${tests} "[#${file}]~[cpu]~[large]~[.]")
endforeach()
add_stand_in_test("random calls agree with NumPy" "${as_sm_80}"
  ${ARRAYJIT_TEST_PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/numpy/compare_with_numpy.py
  --driver $<TARGET_FILE:numpy_driver> --cases 600)

add_test(NAME "ptxas assembles the tests' kernels" COMMAND Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/assemble.py ${ARRAYJIT_PTXAS} ${modules})
set_tests_properties("ptxas assembles the tests' kernels" PROPERTIES
  TIMEOUT 900 FIXTURES_REQUIRED modules PROCESSORS 2)

if(ARRAYJIT_BUILD_BENCHMARKS)
  add_dependencies(test_programs workloads)
  add_test(NAME "no benchmark's kernel spills registers"
    COMMAND ${ARRAYJIT_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_spills.py
            ${ARRAYJIT_PTXAS} $<TARGET_FILE:workloads>)
  set_tests_properties("no benchmark's kernel spills registers" PROPERTIES
    TIMEOUT 600 ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench)
endif()
