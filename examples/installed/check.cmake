# Installs the library, and builds and runs programs against it with CMake and with pkg-config.
set(work ${BUILD}/installed-check)
file(REMOVE_RECURSE ${work})

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix)

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${work}/cmake -G ${GENERATOR}
    -DCMAKE_CXX_COMPILER=${CXX} -DCMAKE_PREFIX_PATH=${work}/prefix)
run(${CMAKE_COMMAND} --build ${work}/cmake)
run(${CMAKE_COMMAND} -DFOLDER=${work}/cmake/aot -P ${CMAKE_CURRENT_LIST_DIR}/../aot/check.cmake)
run(${work}/prefix/bin/jitc --version)

set(ENV{PKG_CONFIG_PATH} "${work}/prefix/${LIBDIR}/pkgconfig:$ENV{PKG_CONFIG_PATH}")
run(pkg-config --cflags --libs arrayjit)
separate_arguments(flags UNIX_COMMAND "${output}")
run(${CXX} -std=c++20 ${CMAKE_CURRENT_LIST_DIR}/../line_fit.cpp ${flags} -o ${work}/line_fit)
run(${work}/line_fit)
if(NOT output MATCHES "^\\[3\\. +2\\. *\\]")
  message(FATAL_ERROR "line_fit printed ${output}")
endif()

if(EXISTS ${work}/prefix/${LIBDIR}/pkgconfig/arrayjit-distributed.pc)
  run(${work}/cmake/heat_by_rows)
  run(pkg-config --cflags --libs arrayjit-distributed)
  separate_arguments(flags UNIX_COMMAND "${output}")
  run(${CXX} -std=c++20 ${CMAKE_CURRENT_LIST_DIR}/../heat_by_rows.cpp ${flags} -o ${work}/heat_by_rows)
  run(${work}/heat_by_rows)
endif()
run(ldd ${work}/prefix/${LIBDIR}/libarrayjit.so)
if(output MATCHES "libmpi")
  message(FATAL_ERROR "the core library links to MPI")
endif()

file(REMOVE_RECURSE ${work})
