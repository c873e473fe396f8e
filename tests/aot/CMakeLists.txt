# One generator writes the same functions for every target, and records what the JIT gives for them.
# The C program in program/ is built against each library, and repeats those calls.
add_executable(aot_generator arrays.cpp functions.cpp generate.cpp)
target_include_directories(aot_generator PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(aot_generator PRIVATE arrayjit::arrayjit)
target_compile_options(aot_generator PRIVATE -O0)
target_precompile_headers(aot_generator PRIVATE functions.h)

set(recording ${CMAKE_CURRENT_BINARY_DIR}/recording)
add_custom_command(OUTPUT ${recording}
  COMMAND ${CMAKE_COMMAND} -E env JIT_CACHE_DIR= $<TARGET_FILE:aot_generator> ${recording} recording
  DEPENDS aot_generator arrayjit VERBATIM)
add_custom_target(aot_checks ALL DEPENDS ${recording})
add_dependencies(test_programs aot_checks)

set(sources calls.c interface.c lender.c main.c recording.c)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/program/)
set(c_options -std=c99 -pedantic -Wall -Wextra -Werror -D_DEFAULT_SOURCE -O0)
# Not even the compiler's own support library may be needed.
set(only_libc -nodefaultlibs -lm -lc)
set(count_allocations -Wl,--wrap=malloc,--wrap=free)

function(add_generated name library target)
  arrayjit_add_aot_library(${name} GENERATOR aot_generator LIBRARY ${library} TARGET ${target}
                           ARGS ${library})
endfunction()

function(add_check target device)
  add_generated(suite_${target} suite ${target})
  add_executable(check_${target} ${sources} program/${device}.c)
  target_compile_options(check_${target} PRIVATE ${c_options})
  target_link_options(check_${target} PRIVATE ${count_allocations})
  target_link_libraries(check_${target} PRIVATE suite_${target} other ${only_libc})
  add_dependencies(aot_checks check_${target})
endfunction()

function(add_solver_check target device)
  add_generated(solver_${target} solver ${target})
  add_executable(solve_on_${device} program/solver.c program/${device}.c)
  target_compile_options(solve_on_${device} PRIVATE ${c_options})
  # The devices' files include the suite's header.
  target_link_libraries(solve_on_${device} PRIVATE solver_${target} suite_${target})
  target_link_libraries(solver_${target} INTERFACE ${ARGN})
  add_dependencies(aot_checks solve_on_${device})
endfunction()

# add_run(NAME COMMAND... [PRINTS REGEX])
function(add_run name)
  cmake_parse_arguments(PARSE_ARGV 1 run "" PRINTS "")
  add_test(NAME "ahead of time: ${name}" COMMAND ${run_UNPARSED_ARGUMENTS})
  set_tests_properties("ahead of time: ${name}" PROPERTIES TIMEOUT 300)
  if(run_PRINTS)
    set_tests_properties("ahead of time: ${name}" PROPERTIES PASS_REGULAR_EXPRESSION "${run_PRINTS}")
  endif()
endfunction()

add_generated(other other portable)
add_check(host cpu)
add_run("the host gives the JIT's bits" $<TARGET_FILE:check_host> ${recording} exact)
add_solver_check(host cpu ${ARRAYJIT_LAPACK})
add_run("a library calls LAPACK" $<TARGET_FILE:solve_on_cpu>)
add_run("a header says to link with LAPACK" ${CMAKE_COMMAND} -E cat solver_host.aot/solver.h
  PRINTS "Link with -lsolver -llapack -lblas -lm")
add_run("a library can go into a shared one" ${CMAKE_C_COMPILER} -shared -o libshared.so
  -Wl,--no-undefined,--fatal-warnings,-z,text
  -Wl,--whole-archive suite_host.aot/libsuite.a other.aot/libother.a -Wl,--no-whole-archive ${only_libc})
add_run("a header is also C++" ${CMAKE_CXX_COMPILER} -std=c++20 -pedantic -Wall -Wextra -Werror
  -fsyntax-only -include other.aot/other.h -x c++ suite_host.aot/suite.h)

if(arrayjit_has_cuda)
  add_check(sm_80 gpu)
  target_link_libraries(check_sm_80 PRIVATE arrayjit_cuda_headers)
  set(check $<TARGET_FILE:check_sm_80>)
  set(on_stand_in ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=$<TARGET_FILE_DIR:stand_in_driver>)
  add_run("sm_80 agrees on the stand-in" ${on_stand_in} ${check} ${recording} near)
  add_solver_check(sm_80 gpu arrayjit_cuda_headers)
  add_run("a library calls cuSOLVER" ${on_stand_in} $<TARGET_FILE:solve_on_gpu>)
  add_run("a GPU needs a context" ${on_stand_in} ${check}
    PRINTS "GPU cannot be used.suite_root: cannot find this thread's CUDA context")
  add_run("a GPU needs a driver" ${check}
    PRINTS "GPU cannot be used.suite_root: cannot (load libcuda.so.1|find this thread's)")
endif()

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

find_program(ARRAYJIT_QEMU_X86 qemu-x86_64 REQUIRED)
foreach(level 2 3 4)
  add_check(x86-64-v${level} cpu)
  set(v${level} $<TARGET_FILE:check_x86-64-v${level}>)
endforeach()
add_run("x86-64-v2 agrees on a Nehalem" ${ARRAYJIT_QEMU_X86} -cpu Nehalem ${v2} ${recording} near)
# QEMU has no AVX-512, and its masked loads of AVX touch the lanes that are masked off.
file(STRINGS /proc/cpuinfo flags REGEX "^flags" LIMIT_COUNT 1)
if(flags MATCHES " avx2 ")
  add_run("x86-64-v3 agrees" ${v3} ${recording} near)
endif()
if(flags MATCHES " avx512vl ")
  add_run("x86-64-v4 agrees" ${v4} ${recording} near)
endif()

function(add_refusal program processor lacked)
  add_run("${program} refuses ${processor}" ${ARRAYJIT_QEMU_X86} -cpu ${processor} ${${program}}
    PRINTS "lacks instructions[^\n]*.suite_root: this processor lacks ${lacked};")
endfunction()
add_refusal(v2 core2duo sse4.2)
add_refusal(v3 Nehalem avx2)
add_refusal(v3 Haswell,-fma fma)
add_refusal(v3 Haswell,-xsave avx)
add_refusal(v4 Haswell avx512f)

find_program(ARRAYJIT_QEMU_ARM qemu-aarch64 REQUIRED)
add_generated(suite_aarch64 suite aarch64)
add_generated(other_aarch64 other aarch64)
set(for_arm ${sources} ${CMAKE_CURRENT_SOURCE_DIR}/program/cpu.c
  ${CMAKE_CURRENT_BINARY_DIR}/suite_aarch64.aot/libsuite.a
  ${CMAKE_CURRENT_BINARY_DIR}/other_aarch64.aot/libother.a)
file(GLOB headers program/*.h)
add_custom_command(OUTPUT check_aarch64
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang --target=aarch64-linux-gnu -fuse-ld=lld ${c_options}
          -Isuite_aarch64.aot -Iother_aarch64.aot ${for_arm} ${count_allocations} ${only_libc}
          -o check_aarch64
  DEPENDS suite_aarch64_files other_aarch64_files ${for_arm} ${headers} VERBATIM)
add_custom_target(check_on_arm DEPENDS check_aarch64)
add_dependencies(aot_checks check_on_arm)
add_run("aarch64 agrees on a Cortex-A53" ${ARRAYJIT_QEMU_ARM} -cpu cortex-a53
  -L /usr/aarch64-linux-gnu ./check_aarch64 ${recording} near)
