# The job must fail, say SAYS, and print no sum. CTest's time limit catches a hang.
execute_process(COMMAND ${JOB} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(status EQUAL 0 OR NOT output MATCHES "${SAYS}" OR output MATCHES "the sum is")
  message(FATAL_ERROR "The job ended with ${status}, and printed:\n${output}")
endif()
