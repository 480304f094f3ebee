set(generated ${CMAKE_CURRENT_BINARY_DIR}/events.pb)
add_custom_command(OUTPUT ${generated}.cc ${generated}.h DEPENDS events.proto VERBATIM
  COMMAND protobuf::protoc --proto_path=${CMAKE_CURRENT_SOURCE_DIR}
          --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/events.proto)
# What clang-tidy needs before anything is built.
add_custom_target(dy2st_generated DEPENDS ${generated}.h)

dy2st_add_layer(dy2st_summary .)
add_dependencies(dy2st_summary dy2st_generated)
target_sources(dy2st_summary PRIVATE ${generated}.cc)
set_source_files_properties(${generated}.cc PROPERTIES COMPILE_OPTIONS -w SKIP_PRECOMPILE_HEADERS ON)
target_include_directories(dy2st_summary SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(dy2st_summary PUBLIC dy2st_runtime dy2st_llvm dy2st_protobuf dy2st_boost_crc)
dy2st_precompile(dy2st_summary algorithm absl/strings/str_cat.h dy2st/summary.h
                 frontend/tensor/operands.h)
