# Runs the program TESTS at several thread counts, and fails unless it prints the same digests.
foreach(threads 1 2 5)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env JIT_NUM_THREADS=${threads} ${TESTS} [digests]
    OUTPUT_VARIABLE output
    RESULT_VARIABLE status)
  string(REGEX MATCHALL "digest [0-9]+" digests_${threads} "${output}")
  if(NOT status EQUAL 0 OR NOT digests_${threads})
    message(FATAL_ERROR "The run on ${threads} threads failed:\n${output}")
  endif()
  if(NOT digests_${threads} STREQUAL digests_1)
    message(FATAL_ERROR "1 thread gives\n${digests_1}\nbut ${threads} give\n${digests_${threads}}")
  endif()
endforeach()
