# One executable of GoogleTest tests, from the sources under a folder.
function(dy2st_add_tests folder)
  dy2st_sources(sources ${folder})
  if(NOT sources)
    return()
  endif()
  set(target ${folder}_tests)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gmock_main)
  # Tests take longer to compile than to run.
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  dy2st_sanitize(${target})
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${folder} TIMEOUT 300)
endfunction()

dy2st_add_tests(runtime dy2st_runtime)
dy2st_add_tests(compiler dy2st_runtime dy2st_compiler)
dy2st_add_tests(frontend dy2st::dy2st dy2st_abseil)
