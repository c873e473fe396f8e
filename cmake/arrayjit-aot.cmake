# arrayjit_add_aot_library(NAME [SOURCE...] [GENERATOR executable] [LIBRARY name] [TARGET processor]
#                          [ARGS argument...] [DEPENDS file...])
#
# Makes the target NAME, for a library that a generator writes at build time. The generator is built
# from the sources, as NAME_generator, or is the given executable target. It gets a folder and then
# ARGS, and must write its `jit::aot_library` there. That library is called LIBRARY, or else NAME.
# TARGET sets its default processor. A change to one of DEPENDS makes the library anew.
function(arrayjit_add_aot_library name)
  cmake_parse_arguments(PARSE_ARGV 1 aot "" "GENERATOR;LIBRARY;TARGET" "SOURCES;ARGS;DEPENDS")
  list(APPEND aot_SOURCES ${aot_UNPARSED_ARGUMENTS})
  if(aot_KEYWORDS_MISSING_VALUES MATCHES "GENERATOR|LIBRARY|TARGET")
    message(FATAL_ERROR "arrayjit_add_aot_library: ${CMAKE_MATCH_0} needs a value")
  endif()
  if((aot_SOURCES AND aot_GENERATOR) OR NOT (aot_SOURCES OR aot_GENERATOR))
    message(FATAL_ERROR "arrayjit_add_aot_library: give ${name} either sources or a GENERATOR")
  endif()
  if(NOT aot_LIBRARY)
    set(aot_LIBRARY ${name})
  endif()
  if(aot_SOURCES)
    set(aot_GENERATOR ${name}_generator)
    add_executable(${aot_GENERATOR} ${aot_SOURCES})
    target_link_libraries(${aot_GENERATOR} PRIVATE arrayjit::arrayjit)
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.aot)
  set(header ${folder}/${aot_LIBRARY}.h)
  set(archive ${folder}/lib${aot_LIBRARY}.a)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${header} ${archive}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${header} ${archive}
    COMMAND ${CMAKE_COMMAND} -E env JIT_AOT_TARGET=${aot_TARGET}
            $<TARGET_FILE:${aot_GENERATOR}> ${folder} ${aot_ARGS}
    COMMAND ${CMAKE_COMMAND} -DHEADER=${header} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${aot_GENERATOR} $<TARGET_FILE:arrayjit::arrayjit> ${aot_DEPENDS}
    COMMENT "Compiling ${name} ahead of time" VERBATIM)
  add_custom_target(${name}_files DEPENDS ${header} ${archive})

  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}_files)
  target_include_directories(${name} INTERFACE ${folder})
  target_link_libraries(${name} INTERFACE ${archive} m)
endfunction()

# As a script, this follows a generator.
if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE AND NOT EXISTS "${HEADER}")
  message(FATAL_ERROR "The generator did not write ${HEADER}. It must call write(argv[1]), on a "
                      "jit::aot_library that has the target's name, or else the name after LIBRARY.")
endif()
