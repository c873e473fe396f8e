# Compiles runtime/aot/ to one file of bitcode, which the library embeds. Only LLVM's own Clang is
# sure to write bitcode that this LLVM reads.
find_program(ARRAYJIT_CLANG clang++ PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(ARRAYJIT_LLVM_LINK llvm-link PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

function(arrayjit_embed_glue)
  set(folder ${PROJECT_BINARY_DIR}/glue)
  file(MAKE_DIRECTORY ${folder})
  set(parts call print x86 lapack)
  set(shared lapack_call.cpp)  # with the runtime
  if(arrayjit_has_cuda)
    list(APPEND parts gpu_call blas solver)
    list(APPEND shared cuda/solver_call.cpp)
  endif()
  list(TRANSFORM parts REPLACE ".+" "${PROJECT_SOURCE_DIR}/runtime/aot/\\0.cpp" OUTPUT_VARIABLE sources)

  # Never built, but it gives the linter the files' flags, and Clang their include path.
  add_library(arrayjit_glue_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(arrayjit_glue_sources PRIVATE arrayjit_runtime
                                                      $<TARGET_NAME_IF_EXISTS:arrayjit_cuda_headers>)
  set(includes "$<FILTER:$<TARGET_PROPERTY:arrayjit_glue_sources,INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>")

  foreach(source IN LISTS shared)
    cmake_path(GET source STEM part)
    list(APPEND parts ${part})
    list(APPEND sources ${PROJECT_SOURCE_DIR}/runtime/${source})
  endforeach()
  set(flags_of_x86 --target=x86_64-linux-gnu -ffreestanding)
  foreach(part source IN ZIP_LISTS parts sources)
    add_custom_command(OUTPUT ${folder}/${part}.bc
      COMMAND ${ARRAYJIT_CLANG} -std=c++20 -Os -fPIC -fno-exceptions -fno-rtti -fno-stack-protector
              -U_FORTIFY_SOURCE -Wall -Wextra -Wno-format-security ${flags_of_${part}}
              "-I$<JOIN:${includes},;-I>" -MD -MF ${folder}/${part}.d
              -emit-llvm -c ${source} -o ${folder}/${part}.bc
      DEPENDS ${source} DEPFILE ${folder}/${part}.d COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND bitcode ${folder}/${part}.bc)
  endforeach()
  add_custom_command(OUTPUT ${folder}/glue.bc
    COMMAND ${ARRAYJIT_LLVM_LINK} --suppress-warnings ${bitcode} -o ${folder}/glue.bc
    DEPENDS ${bitcode} VERBATIM)
  add_custom_target(arrayjit_glue DEPENDS ${folder}/glue.bc)

  set(interface ${PROJECT_SOURCE_DIR}/runtime/aot/interface.h)
  add_dependencies(arrayjit_codegen arrayjit_glue)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/compiler/codegen/aot/embedded.cpp
    TARGET_DIRECTORY arrayjit_codegen PROPERTIES OBJECT_DEPENDS "${folder}/glue.bc;${interface}"
    COMPILE_DEFINITIONS "JIT_GLUE_BITCODE=\"${folder}/glue.bc\";JIT_GLUE_INTERFACE=\"${interface}\"")
endfunction()

arrayjit_embed_glue()
