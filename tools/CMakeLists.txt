find_package(CLI11 2.1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(jitc ${sources})
add_executable(arrayjit::jitc ALIAS jitc)
target_include_directories(jitc PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(jitc PRIVATE arrayjit::arrayjit CLI11::CLI11)
target_precompile_headers(jitc PRIVATE ${common_headers})
# The library does the work. Unoptimized, these files compile in half the time.
target_compile_options(jitc PRIVATE -O0)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS JIT_VERSION="${PROJECT_VERSION}"
                                                SKIP_PRECOMPILE_HEADERS ON)

file(RELATIVE_PATH libdir_from_bindir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(jitc PROPERTIES INSTALL_RPATH "$ORIGIN/${libdir_from_bindir}")
install(TARGETS jitc)
