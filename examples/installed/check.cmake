# Installs the library, and builds and runs a program against it with CMake and with pkg-config.
set(work ${BUILD}/installed-check)
file(REMOVE_RECURSE ${work})

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_fit program)
  run(${program})
  if(NOT output MATCHES "^\\[3\\. +2\\. *\\]")
    message(FATAL_ERROR "${program} printed ${output}")
  endif()
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix)

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${work}/cmake -G ${GENERATOR}
    -DCMAKE_CXX_COMPILER=${CXX} -DCMAKE_PREFIX_PATH=${work}/prefix)
run(${CMAKE_COMMAND} --build ${work}/cmake)
expect_fit(${work}/cmake/line_fit)

set(ENV{PKG_CONFIG_PATH} "${work}/prefix/${LIBDIR}/pkgconfig:$ENV{PKG_CONFIG_PATH}")
run(pkg-config --cflags --libs arrayjit)
separate_arguments(flags UNIX_COMMAND "${output}")
run(${CXX} -std=c++20 ${CMAKE_CURRENT_LIST_DIR}/../line_fit.cpp ${flags} -o ${work}/line_fit)
expect_fit(${work}/line_fit)

file(REMOVE_RECURSE ${work})
