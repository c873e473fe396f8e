find_package(nlohmann_json 3.9 REQUIRED)
# libzip's own CMake package fails unless its command-line tools are installed too.
find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET GLOBAL libzip>=1.7)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(distributed|python)/[^/]*$")
arrayjit_layer(arrayjit_frontend SOURCES ${sources} USES arrayjit_compiler)
arrayjit_group_sources(arrayjit_frontend 14)
# Included, it would be a header to GCC, which then objects to its members of private types.
set_source_files_properties(function.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(arrayjit_frontend PUBLIC include)
target_link_libraries(arrayjit_frontend PRIVATE nlohmann_json::nlohmann_json PkgConfig::libzip)
