find_package(Eigen3 3.3 REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)

add_library(idx_file OBJECT idx_file.cpp)
target_link_libraries(idx_file PUBLIC arrayjit::arrayjit ZLIB::ZLIB)
foreach(name conv_net fashion_mnist)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE idx_file)
endforeach()

foreach(name basket_option dense_model eigen_interop kalman_filter line_fit ode_fit)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE arrayjit::arrayjit)
endforeach()
target_link_libraries(eigen_interop PRIVATE Eigen3::Eigen)

add_subdirectory(aot)
add_subdirectory(gpt2)

add_custom_target(examples
  DEPENDS basket_option conv_net dense_model eigen_interop fashion_mnist gpt2 kalman_filter line_fit
          ode_fit train_by_jit train_in_c)

if(TARGET arrayjit_distributed)
  target_link_libraries(fashion_mnist PRIVATE arrayjit::distributed)
  target_compile_definitions(fashion_mnist PRIVATE WITH_MPI)
  add_executable(heat_by_rows heat_by_rows.cpp)
  target_link_libraries(heat_by_rows PRIVATE arrayjit::distributed)
  add_dependencies(examples heat_by_rows)
endif()
if(ARRAYJIT_BUILD_PYTHON)
  add_subdirectory(python_extension)
  set_target_properties(spring PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
  add_dependencies(examples spring)
endif()

if(ARRAYJIT_BUILD_TESTS)
  add_test(NAME example.line_fit COMMAND line_fit)
  set_tests_properties(example.line_fit PROPERTIES PASS_REGULAR_EXPRESSION "^\\[3\\. +2\\. *\\]")

  foreach(name basket_option dense_model eigen_interop kalman_filter ode_fit)
    add_test(NAME example.${name} COMMAND ${name})
  endforeach()
  add_test(NAME example.conv_net COMMAND conv_net 300)
  set_tests_properties(example.conv_net PROPERTIES
    PASS_REGULAR_EXPRESSION "test accuracy (8[3-9]|9[0-9])\\.[0-9]+%")
  add_test(NAME example.aot COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/aot
                                    -P ${CMAKE_CURRENT_SOURCE_DIR}/aot/check.cmake)

  add_test(NAME example.fashion_mnist COMMAND fashion_mnist)
  set_tests_properties(example.fashion_mnist PROPERTIES
    PASS_REGULAR_EXPRESSION "test accuracy (8[6-9]|9[0-9])\\.[0-9]+%")

  if(TARGET arrayjit_distributed)
    arrayjit_add_mpi_test(example.heat_by_rows 3 $<TARGET_FILE:heat_by_rows>)
    arrayjit_add_mpi_test(example.fashion_mnist_on_2_ranks 2 $<TARGET_FILE:fashion_mnist>)
    set_tests_properties(example.fashion_mnist_on_2_ranks PROPERTIES
      PASS_REGULAR_EXPRESSION "test accuracy (8[6-9]|9[0-9])\\.[0-9]+%")
  endif()

  add_test(NAME example.installed
    COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCXX=${CMAKE_CXX_COMPILER}
            -DLIBDIR=${CMAKE_INSTALL_LIBDIR} -DGENERATOR=${CMAKE_GENERATOR}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/installed/check.cmake)
endif()
