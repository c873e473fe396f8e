find_package(Catch2 REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
include(Catch)

# Every test, and every example, inherits one disk cache from CTest. Each is a process, and would
# otherwise compile the same eager ops again, or fill the user's own cache.
set(use_cache ${CMAKE_CURRENT_BINARY_DIR}/use_cache.cmake)
file(CONFIGURE OUTPUT ${use_cache} @ONLY
  CONTENT [[set(ENV{JIT_CACHE_DIR} "@CMAKE_CURRENT_BINARY_DIR@/disk_cache")]])
foreach(folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(DIRECTORY ${folder} APPEND PROPERTY TEST_INCLUDE_FILES ${use_cache})
endforeach()

add_library(catch_main OBJECT support/main.cpp)
target_include_directories(catch_main PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(catch_main PRIVATE -O0)
if(Catch2_VERSION VERSION_LESS 3)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
else()
  target_link_libraries(catch_main PUBLIC Catch2::Catch2WithMain)
endif()

# Tests build sooner unoptimized; only the reference's loops repay optimizing. Its
# arithmetic must round as it is written.
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER sources EXCLUDE REGEX "/support/main.cpp$")
add_library(test_support OBJECT ${sources})
arrayjit_group_sources(test_support 2)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC arrayjit::arrayjit Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(test_support PUBLIC -O0 -ffp-contract=off)
target_precompile_headers(test_support PRIVATE ${common_headers} <jit/jit.h>)
list(FILTER sources INCLUDE REGEX "/(data|reference_[a-z]+).cpp$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

file(GLOB sources CONFIGURE_DEPENDS runtime/*.cpp compiler/*.cpp frontend/*.cpp cuda/*.cpp
  reliability/*.cpp)

add_executable(arrayjit_tests ${sources})
arrayjit_group_sources(arrayjit_tests 12)

# Adds the examples of a page to a program's tests.
function(add_examples_of page target)
  set(extract ${PROJECT_SOURCE_DIR}/tests/docs/extract_examples.py)
  cmake_path(GET page STEM name)
  file(GLOB given ${PROJECT_SOURCE_DIR}/tests/docs/given/${name}.inc)
  string(REPLACE - _ test ${name}_guide_test.cpp)
  add_custom_command(OUTPUT ${test} COMMAND Python3::Interpreter ${extract} ${page} ${test}
                     DEPENDS ${extract} ${page} ${given})
  set_source_files_properties(${test} PROPERTIES COMPILE_OPTIONS "-Wno-unused;-Wno-unused-result")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${test})
endfunction()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  file(STRINGS ${page} examples REGEX "^```cpp$")
  if(examples AND NOT page MATCHES "/distributed.md$")
    add_examples_of(${page} arrayjit_tests)
  endif()
endforeach()

target_link_libraries(arrayjit_tests PRIVATE test_support catch_main)
target_precompile_headers(arrayjit_tests PRIVATE ${common_headers} <jit/jit.h> support/catch.h)

set(ARRAYJIT_TEST_SPEC "" CACHE STRING "Which of Catch2's test cases CTest runs; by default all")
catch_discover_tests(arrayjit_tests TEST_SPEC ${ARRAYJIT_TEST_SPEC} PROPERTIES TIMEOUT 300 LABELS catch)

# A process reads its settings once, so these tests need processes of their own.
function(add_test_with_setting name setting filter)
  add_test(NAME ${name} COMMAND arrayjit_tests ${filter})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${setting}" TIMEOUT 300)
endfunction()

add_test_with_setting("a bad thread count is reported" JIT_NUM_THREADS=many "[bad thread count]")
add_test_with_setting("the pool works with nine threads" JIT_NUM_THREADS=9 "[threads]")
add_test_with_setting("with JIT_DISABLE a function runs eagerly" JIT_DISABLE=1 "[disabled]")
add_test_with_setting("JIT_CHECK_NANS turns the checks on" JIT_CHECK_NANS=1 "[nans from the start]")
add_test_with_setting("JIT_LOG says why" "JIT_LOG=compiles;JIT_CACHE_DIR=" "[compile log]")
add_test_with_setting("a missing LAPACK is reported" JIT_LAPACK=libnone.so "[no lapack]")
add_test_with_setting("with no GPU there is only the CPU" CUDA_VISIBLE_DEVICES=-1 "[no driver]")
add_test(NAME "results have the same bits at any thread count"
  COMMAND ${CMAKE_COMMAND} -DTESTS=$<TARGET_FILE:arrayjit_tests>
          -P ${CMAKE_CURRENT_SOURCE_DIR}/runtime/same_bits.cmake)

add_test(NAME "includes point one way"
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

# See `arrayjit_layer` for why an empty function is a fault.
foreach(layer runtime compiler codegen frontend)
  list(APPEND objects "$<FILTER:$<TARGET_OBJECTS:arrayjit_${layer}>,INCLUDE,[.]o$>")
endforeach()
add_test(NAME "no function of the library is empty"
  COMMAND ${CMAKE_READELF} --symbols --wide ${objects} COMMAND_EXPAND_LISTS)
set_tests_properties("no function of the library is empty" PROPERTIES
  FAIL_REGULAR_EXPRESSION " 0 FUNC +[A-Z]+ +[A-Z]+ +[0-9]")

set(syntax_check ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Werror=unused-result
  "-I$<JOIN:$<TARGET_PROPERTY:arrayjit_tests,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
  ${CMAKE_CURRENT_SOURCE_DIR}/frontend/must_not_compile.cpp)

function(add_compile_error_test name macro message)
  add_test(NAME ${name} COMMAND ${syntax_check} -D${macro} COMMAND_EXPAND_LISTS)
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*${message}")
endfunction()

add_compile_error_test("JIT_TREE refuses a struct with a field left out" FIELD_LEFT_OUT
  "only 1 name")
add_compile_error_test("a function refuses an unregistered struct" UNREGISTERED_STRUCT
  "register it with JIT_TREE")
add_compile_error_test("a function refuses a mutable reference" MUTABLE_REFERENCE
  "would be lost")
add_compile_error_test("grad refuses an unregistered struct" UNREGISTERED_GRADIENT "JIT_TREE")
add_compile_error_test("a container that is no tree is refused" OTHER_CONTAINER "is not a tree")
add_compile_error_test("a plain number is not sent" PLAIN_NUMBER_SENT "Only arrays are sent")
add_compile_error_test("a plain float has no derivative" PLAIN_FLOAT "Only arrays have derivatives")

function(add_refused_statement statement message)
  add_compile_error_test("${statement} does not compile" "STATEMENT=${statement}" "${message}")
endfunction()

foreach(lost IN ITEMS "x.T() = 5" "x.T()(0, 1) = 5" "x[0][1] = 5" "x(0)(1) += 5" "y(0) = 5"
                      "v.value()(1) = 9")
  add_refused_statement("${lost}" "(qualifiers|overloaded '.?=')")
endforeach()
foreach(trap IN ITEMS "x && y" "x(0) || y" "x.T().span<float>()" "max(x, y)" "max(x(0), x(1))"
                      "x.at(0) = y.at(1)" "(void)x({1})" "(void)jit::slice(0.5, 2)" "v = x")
  add_refused_statement("${trap}" "deleted")
endforeach()
add_refused_statement("x.at(0).set(1)" "it returns a new array")

add_test(NAME "in C++23 brackets take several indices"
  COMMAND ${syntax_check} -std=c++2b -Werror COMMAND_EXPAND_LISTS)

add_executable(no_malloc_test no_malloc_test.cpp)
target_include_directories(no_malloc_test PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(no_malloc_test PRIVATE -O0)
target_link_libraries(no_malloc_test PRIVATE arrayjit::arrayjit catch_main)
add_test(NAME "a steady state calls no malloc" COMMAND no_malloc_test)

add_executable(exit_test reliability/exit/main.cpp)
target_compile_options(exit_test PRIVATE -O0)
target_link_libraries(exit_test PRIVATE arrayjit::arrayjit Threads::Threads)
foreach(way from-main from-a-thread)
  add_test(NAME "globals work until an exit ${way}" COMMAND exit_test ${way})
  set_tests_properties("globals work until an exit ${way}" PROPERTIES ENVIRONMENT JIT_CACHE_DIR= TIMEOUT 60)
endforeach()

add_subdirectory(numpy)
add_custom_target(test_programs)
add_dependencies(test_programs arrayjit_tests exit_test no_malloc_test numpy_driver)
if(arrayjit_has_cuda)
  add_subdirectory(stand_in)
  add_subdirectory(cuda)
  add_dependencies(test_programs stand_in_nccl stand_in_tests)
endif()
add_subdirectory(aot)
add_subdirectory(cache)
add_subdirectory(docs)
add_subdirectory(hunt)
add_subdirectory(tools)
if(TARGET arrayjit_distributed)
  add_subdirectory(distributed)
endif()
if(ARRAYJIT_BUILD_PYTHON)
  add_subdirectory(python)
endif()
