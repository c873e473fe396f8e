find_package(Eigen3 3.3 REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)

add_executable(fashion_mnist fashion_mnist.cpp idx_file.cpp)
target_link_libraries(fashion_mnist PRIVATE arrayjit::arrayjit ZLIB::ZLIB)

add_executable(line_fit line_fit.cpp)
target_link_libraries(line_fit PRIVATE arrayjit::arrayjit)

add_executable(eigen_interop eigen_interop.cpp)
target_link_libraries(eigen_interop PRIVATE arrayjit::arrayjit Eigen3::Eigen)

add_executable(dense_model dense_model.cpp)
target_link_libraries(dense_model PRIVATE arrayjit::arrayjit)

add_executable(ode_fit ode_fit.cpp)
target_link_libraries(ode_fit PRIVATE arrayjit::arrayjit)

add_subdirectory(aot)
add_subdirectory(gpt2)

add_custom_target(examples
  DEPENDS dense_model eigen_interop fashion_mnist gpt2 line_fit ode_fit train_by_jit train_in_c)

if(ARRAYJIT_BUILD_TESTS)
  add_test(NAME example.line_fit COMMAND line_fit)
  set_tests_properties(example.line_fit PROPERTIES PASS_REGULAR_EXPRESSION "^\\[3\\. +2\\. *\\]")

  add_test(NAME example.eigen_interop COMMAND eigen_interop)
  add_test(NAME example.dense_model COMMAND dense_model)
  add_test(NAME example.ode_fit COMMAND ode_fit)
  add_test(NAME example.aot COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/aot
                                    -P ${CMAKE_CURRENT_SOURCE_DIR}/aot/check.cmake)

  add_test(NAME example.fashion_mnist COMMAND fashion_mnist)
  set_tests_properties(example.fashion_mnist PROPERTIES
    PASS_REGULAR_EXPRESSION "test accuracy (8[6-9]|9[0-9])\\.[0-9]+%")

  add_test(NAME example.installed
    COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCXX=${CMAKE_CXX_COMPILER}
            -DLIBDIR=${CMAKE_INSTALL_LIBDIR} -DGENERATOR=${CMAKE_GENERATOR}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/installed/check.cmake)
endif()
