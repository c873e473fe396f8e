# The library, its headers, a CMake package and a pkg-config file. The tree can be moved afterwards.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/arrayjit)

install(TARGETS arrayjit EXPORT arrayjit-targets)
install(DIRECTORY frontend/include/jit runtime/include/jit TYPE INCLUDE)
install(EXPORT arrayjit-targets NAMESPACE arrayjit:: DESTINATION ${package_dir})

write_basic_package_version_file(arrayjit-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/arrayjit-config.cmake ${PROJECT_BINARY_DIR}/arrayjit-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH includedir_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/arrayjit.pc.in arrayjit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/arrayjit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
