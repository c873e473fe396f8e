file(GLOB sources CONFIGURE_DEPENDS *.cpp)
arrayjit_layer(arrayjit_runtime SOURCES ${sources} USES fmt::fmt Threads::Threads)
target_include_directories(arrayjit_runtime PUBLIC include)
