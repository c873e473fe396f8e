add_test(NAME "the function reference follows the headers"
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/function_reference.py
          --compiler ${CMAKE_CXX_COMPILER})

add_executable(guide_generator aot/generate.cpp)
target_compile_options(guide_generator PRIVATE -O0)
target_link_libraries(guide_generator PRIVATE arrayjit::arrayjit)
arrayjit_add_aot_library(guide_model GENERATOR guide_generator LIBRARY model)
add_executable(guide_in_c aot/main.c)
target_compile_options(guide_in_c PRIVATE -std=c99 -fopenmp -Wno-unused-parameter)
target_link_libraries(guide_in_c PRIVATE guide_model -fopenmp)
add_dependencies(test_programs guide_in_c)
add_test(NAME "aot.md: the examples in C" COMMAND guide_in_c)
set_tests_properties("aot.md: the examples in C" PROPERTIES PASS_REGULAR_EXPRESSION
  "^0.10\nmodel_take: index: index 17 is out of bounds for axis 0 with size 3 .at [^\n]*generate.cpp:11.\n0.10\n2 3\n$")
