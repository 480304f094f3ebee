dy2st_add_layer(dy2st_frontend tensor nn ragged trace lowering)
target_link_libraries(dy2st_frontend PUBLIC dy2st_runtime)

# The one library that users link.
add_library(dy2st SHARED)
add_library(dy2st::dy2st ALIAS dy2st)
target_link_libraries(dy2st PRIVATE dy2st_runtime dy2st_compiler dy2st_frontend)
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
target_precompile_headers(dy2st_rewriter PRIVATE rewriter/pch.h)

add_subdirectory(driver)
