dy2st_add_layer(dy2st_frontend tensor nn ragged strings)
target_link_libraries(dy2st_frontend PUBLIC dy2st_runtime)
dy2st_precompile(dy2st_frontend algorithm absl/strings/str_cat.h dy2st/ops.h
                 frontend/tensor/operands.h)

dy2st_add_layer(dy2st_tracer trace lowering)
target_link_libraries(dy2st_tracer PUBLIC dy2st_runtime)
dy2st_precompile(dy2st_tracer algorithm absl/strings/str_cat.h frontend/trace/tracer.h)

add_subdirectory(summary)

# The one library that users link.
add_library(dy2st SHARED)
add_library(dy2st::dy2st ALIAS dy2st)
target_link_libraries(dy2st PRIVATE dy2st_runtime dy2st_compiler dy2st_frontend dy2st_tracer
                      dy2st_summary)
target_include_directories(dy2st INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(dy2st INTERFACE cxx_std_20)
# Calls inside the library are direct.
target_link_options(dy2st PRIVATE LINKER:-Bsymbolic-functions)
if(NOT DY2ST_SANITIZE)
  target_link_options(dy2st PRIVATE LINKER:--no-undefined)
endif()
dy2st_sanitize(dy2st)
include(../cmake/dy2st_testing.cmake)

# Clang's headers make this the slowest code to compile.
dy2st_sources(rewriter_sources rewriter)
add_library(dy2st_rewriter OBJECT ${rewriter_sources})
target_link_libraries(dy2st_rewriter PUBLIC dy2st_clang dy2st_abseil)
target_compile_options(dy2st_rewriter PRIVATE -O1)
dy2st_precompile(dy2st_rewriter frontend/rewriter/pch.h frontend/rewriter/printer.h)

add_subdirectory(driver)
