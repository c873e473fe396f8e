file(GLOB sources CONFIGURE_DEPENDS *.cpp ir/*.cpp primitives/*.cpp transforms/*.cpp passes/*.cpp
  passes/gpu/*.cpp passes/linalg/*.cpp aot/*.cpp inspect/*.cpp)
arrayjit_layer(arrayjit_compiler SOURCES ${sources} USES arrayjit_runtime)
arrayjit_group_sources(arrayjit_compiler 14)
file(GLOB web_files CONFIGURE_DEPENDS inspect/web/*)
set_source_files_properties(inspect/page.cpp PROPERTIES OBJECT_DEPENDS "${web_files}"
  COMPILE_DEFINITIONS JIT_WEB_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/inspect/web")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS codegen/*.cpp)
arrayjit_layer(arrayjit_codegen SOURCES ${sources} USES arrayjit_compiler)
arrayjit_group_sources(arrayjit_codegen 4)
target_link_libraries(arrayjit_codegen PRIVATE arrayjit_llvm)
if(arrayjit_has_cuda)
  set_source_files_properties(codegen/cuda/libdevice.cpp PROPERTIES
    COMPILE_DEFINITIONS JIT_LIBDEVICE="${ARRAYJIT_LIBDEVICE}")
endif()
