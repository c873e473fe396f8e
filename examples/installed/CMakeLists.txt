# A project of its own that uses an installed arrayjit.
cmake_minimum_required(VERSION 3.22)
project(line_fit LANGUAGES CXX)

find_package(arrayjit REQUIRED)
add_executable(line_fit ../line_fit.cpp)
target_link_libraries(line_fit PRIVATE arrayjit::arrayjit)
