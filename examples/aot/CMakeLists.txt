arrayjit_add_aot_library(model generate.cpp TARGET host)

add_executable(train_in_c train.c)
target_link_libraries(train_in_c PRIVATE model)

add_executable(train_by_jit train.cpp)
target_link_libraries(train_by_jit PRIVATE arrayjit::arrayjit)
