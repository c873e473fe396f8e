find_package(CLI11 2.1 REQUIRED)
find_package(CURL REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)

add_library(gpt2_model STATIC checkpoint.cpp generate.cpp model.cpp)
target_link_libraries(gpt2_model PUBLIC arrayjit::arrayjit PRIVATE nlohmann_json::nlohmann_json)

add_library(gpt2_text STATIC download.cpp tokenizer.cpp)
target_link_libraries(gpt2_text PRIVATE CURL::libcurl PkgConfig::pcre2 fmt::fmt nlohmann_json::nlohmann_json)

add_executable(gpt2 main.cpp)
target_link_libraries(gpt2 PRIVATE gpt2_model gpt2_text CLI11::CLI11)

if(ARRAYJIT_BUILD_TESTS)
  add_executable(gpt2_tests ${PROJECT_SOURCE_DIR}/tests/examples/gpt2_test.cpp)
  target_include_directories(gpt2_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(gpt2_tests PRIVATE -O0)
  target_link_libraries(gpt2_tests PRIVATE catch_main gpt2_model gpt2_text nlohmann_json::nlohmann_json)
  add_dependencies(test_programs gpt2_tests)
  add_test(NAME example.gpt2 COMMAND gpt2_tests)
endif()
