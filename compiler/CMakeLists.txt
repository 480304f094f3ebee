dy2st_add_layer(dy2st_compiler .)
target_link_libraries(dy2st_compiler PUBLIC dy2st_runtime dy2st_llvm)
dy2st_precompile(dy2st_compiler algorithm absl/container/flat_hash_map.h
                 absl/container/flat_hash_set.h absl/strings/str_cat.h compiler/codegen/frame.h)
# The disk cache is keyed by it.
target_link_options(dy2st_compiler INTERFACE LINKER:--build-id)
