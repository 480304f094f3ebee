# These programs spend their time waiting for compilers.
add_compile_options(-O1)

dy2st_sources(support_sources support)
add_library(dy2st_driver_support STATIC ${support_sources}
            ${PROJECT_SOURCE_DIR}/compiler/jit/disk_cache.cc)
set_target_properties(dy2st_driver_support PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(dy2st_driver_support PUBLIC dy2st_llvm_headers PRIVATE absl::cleanup)

# dy2st-check reads command lines with it too. Each program brings its own form of LLVM.
file(GLOB driver_sources CONFIGURE_DEPENDS *.cc)
list(FILTER driver_sources EXCLUDE REGEX /main.cc$)
add_library(dy2st_driver_steps STATIC ${driver_sources})
target_compile_definitions(dy2st_driver_steps PRIVATE
  DY2ST_CLANG_RESOURCE_DIR="${DY2ST_CLANG_RESOURCE_DIR}")
target_link_libraries(dy2st_driver_steps PUBLIC dy2st_driver_support ${DY2ST_CLANG_OPTIONS_LIBRARY})
dy2st_precompile(dy2st_driver_steps llvm/ADT/StringExtras.h frontend/driver/arguments.h)

add_executable(dy2st_driver main.cc)
add_executable(dy2st::driver ALIAS dy2st_driver)
set_target_properties(dy2st_driver PROPERTIES
  OUTPUT_NAME dy2st-c++ EXPORT_NAME driver DY2ST_PATH ${PROJECT_BINARY_DIR}/bin/dy2st-c++)
target_link_libraries(dy2st_driver PRIVATE dy2st_driver_steps dy2st_clang_options)

add_executable(dy2st_rewrite rewrite/main.cc)
set_target_properties(dy2st_rewrite PROPERTIES
  OUTPUT_NAME dy2st-rewrite RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_link_libraries(dy2st_rewrite PRIVATE dy2st_driver_support dy2st_rewriter)
add_dependencies(dy2st_driver dy2st_rewrite)
