file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
arrayjit_layer(arrayjit_frontend SOURCES ${sources} USES arrayjit_compiler)
target_include_directories(arrayjit_frontend PUBLIC include)
