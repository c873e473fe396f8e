find_package(nlohmann_json 3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
add_executable(numpy_driver ${sources})
arrayjit_group_sources(numpy_driver 2)
target_link_libraries(numpy_driver PRIVATE arrayjit::arrayjit nlohmann_json::nlohmann_json)
target_include_directories(numpy_driver PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(numpy_driver PRIVATE -O0)
target_precompile_headers(numpy_driver PRIVATE ${common_headers} <nlohmann/json.hpp>)

set(ARRAYJIT_TEST_PYTHON ${CMAKE_BINARY_DIR}/python-test/bin/python CACHE FILEPATH
  "A Python with third_party/requirements-test.txt installed; ./run test makes the default one")

foreach(shard 0 1)
  set(name "random calls agree with NumPy, shard ${shard}")
  add_test(NAME ${name}
    COMMAND ${ARRAYJIT_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/compare_with_numpy.py
            --driver $<TARGET_FILE:numpy_driver> --cases 3000 --shard ${shard} 2)
  # The cost starts these, the longest tests, first.
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 COST 100)
endforeach()
