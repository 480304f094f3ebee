# The comparison is in the one library, for <dy2st/testing.h>.
dy2st_add_layer(dy2st_parity parity)
target_link_libraries(dy2st_parity PRIVATE dy2st_abseil)
target_link_libraries(dy2st PRIVATE dy2st_parity)

# What dy2st-check links a user's file with.
dy2st_sources(runner_sources check/runner)
add_library(dy2st_check_runner SHARED ${runner_sources})
add_library(dy2st::check_runner ALIAS dy2st_check_runner)
set_target_properties(dy2st_check_runner PROPERTIES
  OUTPUT_NAME dy2st_check EXPORT_NAME check_runner INSTALL_RPATH $ORIGIN)
target_link_libraries(dy2st_check_runner PUBLIC dy2st::dy2st PRIVATE dy2st_abseil dy2st_llvm)
dy2st_precompile(dy2st_check_runner tools/check/runner/protocol.h)

add_subdirectory(check/build)

file(GLOB check_sources CONFIGURE_DEPENDS check/*.cc)
add_executable(dy2st_check ${check_sources})
add_executable(dy2st::check ALIAS dy2st_check)
set_target_properties(dy2st_check PROPERTIES
  OUTPUT_NAME dy2st-check EXPORT_NAME check INSTALL_RPATH $ORIGIN/../lib)
target_link_libraries(dy2st_check PRIVATE dy2st_check_runner dy2st_check_build dy2st_documents dy2st_selection
                      dy2st_driver_support dy2st_abseil dy2st_llvm CLI11::CLI11)
dy2st_precompile(dy2st_check absl/strings/str_cat.h tools/check/suite.h filesystem)
add_dependencies(dy2st_check dy2st_driver)

# Their time goes to compilers and to the library, so optimising would only lengthen the build.
target_compile_options(dy2st_check_runner PRIVATE -O0)
target_compile_options(dy2st_check PRIVATE -O0)

# The examples in documents, and what they should print.
dy2st_sources(document_sources check/doctest)
add_library(dy2st_documents STATIC ${document_sources})
target_link_libraries(dy2st_documents PRIVATE dy2st_abseil)
target_compile_options(dy2st_documents PRIVATE -O0)

# Which tests to run, and which are known to fail.
dy2st_sources(selection_sources selection)
add_library(dy2st_selection STATIC EXCLUDE_FROM_ALL ${selection_sources})
target_link_libraries(dy2st_selection PRIVATE dy2st_abseil)
target_compile_options(dy2st_selection PRIVATE -O0)
