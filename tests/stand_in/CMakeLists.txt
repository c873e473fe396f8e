# A CUDA driver, cuBLASLt and cuSOLVER that run on the CPU. Start reading at driver.cpp.
add_library(stand_in_driver SHARED
  accesses.cpp arithmetic.cpp assembler.cpp blas.cpp conversions.cpp driver.cpp events.cpp
  modules.cpp operands.cpp operations.cpp pools.cpp scheduler.cpp solver.cpp syntax.cpp
  ../../runtime/lapack.cpp ../../runtime/lapack_call.cpp)
target_include_directories(stand_in_driver PRIVATE ${PROJECT_SOURCE_DIR} ../../runtime/include)
target_compile_definitions(stand_in_driver PRIVATE "JIT_DEFAULT_LAPACK=\"${ARRAYJIT_LAPACK}\"")
target_link_libraries(stand_in_driver PUBLIC arrayjit_cuda_headers PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
# Other tests wait on this library, so it is optimized in every build. It must round as written.
target_compile_options(stand_in_driver PRIVATE
  -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno)
target_link_options(stand_in_driver PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(stand_in_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# A link, not a copy: the loader must see one library, with one device memory.
foreach(name libcublasLt.so.13 libcusolver.so.12)
  add_custom_command(TARGET stand_in_driver POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 $<TARGET_FILE_DIR:stand_in_driver>/${name})
endforeach()

add_library(stand_in_nccl SHARED nccl.cpp)
target_link_libraries(stand_in_nccl PRIVATE stand_in_driver fmt::fmt)
set_target_properties(stand_in_nccl PROPERTIES
  OUTPUT_NAME nccl SUFFIX .so.2 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)

add_executable(stand_in_tests blas_test.cpp faults_test.cpp kernel_run.cpp)
target_include_directories(stand_in_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(stand_in_tests PRIVATE -O0)
target_link_libraries(stand_in_tests PRIVATE stand_in_driver catch_main)
catch_discover_tests(stand_in_tests PROPERTIES TIMEOUT 60)
