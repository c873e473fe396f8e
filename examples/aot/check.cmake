# Checks the programs in FOLDER: the one in C is small, needs only the C library, learns, and prints
# the same digits as the JIT.
foreach(program train_in_c train_by_jit)
  execute_process(COMMAND ${FOLDER}/${program} OUTPUT_VARIABLE ${program} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(NOT train_in_c STREQUAL train_by_jit OR NOT train_in_c MATCHES "epoch 200: loss 0\\.0[0-4]")
  message(FATAL_ERROR "C printed\n${train_in_c}and the JIT printed\n${train_by_jit}")
endif()

file(SIZE ${FOLDER}/train_in_c bytes)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${FOLDER}/train_in_c RESOLVED_DEPENDENCIES_VAR libraries)
list(FILTER libraries EXCLUDE REGEX "/(ld-linux[^/]*|libc|libm|libmvec)\\.so")
if(bytes GREATER_EQUAL 200000 OR libraries)
  message(FATAL_ERROR "train_in_c has ${bytes} bytes, and needs: ${libraries}")
endif()
message(STATUS "train_in_c has ${bytes} bytes, and agrees with the JIT")
