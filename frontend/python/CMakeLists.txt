file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(arrayjit_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
arrayjit_group_sources(arrayjit_python 2)
target_include_directories(arrayjit_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(arrayjit_python PRIVATE arrayjit::arrayjit)
target_precompile_headers(arrayjit_python PRIVATE <nanobind/nanobind.h> <jit/jit.h>)
set_source_files_properties(module.cpp PROPERTIES COMPILE_DEFINITIONS JIT_VERSION="${PROJECT_VERSION}"
                                                  SKIP_PRECOMPILE_HEADERS ON)

# With the build's `python` folder on PYTHONPATH, the package imports as it is.
set(package ${PROJECT_BINARY_DIR}/python/arrayjit)
set_target_properties(arrayjit_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                 INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS arrayjit/*.py arrayjit/*.pyi arrayjit/py.typed)
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

# A wheel's package folder is the install prefix, and so holds the C++ library whole.
if(SKBUILD)
  install(TARGETS arrayjit_python DESTINATION .)
endif()
