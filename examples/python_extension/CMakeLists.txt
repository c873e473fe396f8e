# A project of its own. Configure it with the Python that has arrayjit and nanobind:
#   cmake -S . -B build -DPython_EXECUTABLE=$(which python) && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(spring LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import arrayjit; print(arrayjit.cmake_dir())"
                  OUTPUT_VARIABLE arrayjit_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_package(nanobind CONFIG REQUIRED)
  find_package(arrayjit REQUIRED)
endif()

nanobind_add_module(spring NB_SUPPRESS_WARNINGS spring.cpp)
target_link_libraries(spring PRIVATE arrayjit::arrayjit)
