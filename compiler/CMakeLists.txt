dy2st_add_layer(dy2st_compiler .)
target_link_libraries(dy2st_compiler PUBLIC dy2st_runtime dy2st_llvm)
