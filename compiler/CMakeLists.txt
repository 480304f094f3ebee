dy2st_add_layer(dy2st_compiler .)
target_link_libraries(dy2st_compiler PUBLIC dy2st_runtime dy2st_llvm)
# The disk cache is keyed by it.
target_link_options(dy2st_compiler INTERFACE LINKER:--build-id)
