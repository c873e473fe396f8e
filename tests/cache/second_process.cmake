# Runs PROGRAM several times on one new disk cache, in the folder WORK.
file(REMOVE_RECURSE ${WORK})
set(ENV{JIT_CACHE_DIR} ${WORK})

# Every run must print the same results.
function(expect counts)
  execute_process(COMMAND ${PROGRAM} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "compiled [0-9]+, loaded [0-9]+" "" these "${output}")
  if(NOT output MATCHES "step 1 has.*out of.*${counts}\n$" OR (results AND NOT these STREQUAL results))
    message(FATAL_ERROR "Expected\n${results}${counts}\nbut it printed\n${output}")
  endif()
  set(results "${these}" PARENT_SCOPE)
endfunction()

expect("compiled [1-9][0-9]*, loaded [0-9]")
expect("compiled 0, loaded [1-9][0-9]*")

file(GLOB_RECURSE entries ${WORK}/*.code)
list(GET entries 0 entry)
file(APPEND ${entry} "damage")
expect("compiled 1, loaded [1-9][0-9]*")
expect("compiled 0, loaded [1-9][0-9]*")

file(REMOVE_RECURSE ${WORK})
