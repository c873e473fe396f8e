# The library, its headers, a CMake package and a pkg-config file. The tree can be moved afterwards.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/arrayjit)

add_custom_target(arrayjit_shipped DEPENDS arrayjit jitc)
if(TARGET arrayjit_distributed)
  add_dependencies(arrayjit_shipped arrayjit_distributed)
endif()

install(TARGETS arrayjit EXPORT arrayjit-targets)
install(DIRECTORY frontend/include/jit runtime/include/jit TYPE INCLUDE)
install(EXPORT arrayjit-targets NAMESPACE arrayjit:: DESTINATION ${package_dir})

write_basic_package_version_file(arrayjit-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/arrayjit-config.cmake cmake/arrayjit-aot.cmake
              ${PROJECT_BINARY_DIR}/arrayjit-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH includedir_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/arrayjit.pc.in arrayjit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/arrayjit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The arrayjit developers")
  set(CPACK_PACKAGE_DESCRIPTION "The library, its headers, its CMake and pkg-config files, and jitc.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # dpkg-shlibdeps adds the shared libraries. LLVM is not among them, since it is linked in.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libfmt-dev (>= 9), libopenblas0-pthread")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ (>= 4:12) | clang (>= 1:16), graphviz")
  # The part that needs MPI is a package of its own.
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_NAME arrayjit)
  set(CPACK_DEBIAN_DISTRIBUTED_PACKAGE_DEPENDS "arrayjit (= ${PROJECT_VERSION}), libopenmpi-dev")
  set(CPACK_DEBIAN_DISTRIBUTED_PACKAGE_SHLIBDEPS OFF)
  include(CPack)
endif()
