add_custom_target(tests)

# One executable of GoogleTest tests, from the sources under a folder.
function(dy2st_add_tests folder)
  dy2st_sources(sources ${folder})
  set(target ${folder}_tests)
  add_executable(${target} ${sources})
  add_dependencies(tests ${target})
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gmock_main)
  # Tests take longer to compile than to run.
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  dy2st_sanitize(${target})
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${folder} TIMEOUT 300 ENVIRONMENT DY2ST_CACHE_DIR=)
endfunction()

dy2st_add_tests(runtime dy2st_runtime)
dy2st_add_tests(compiler dy2st_runtime dy2st_compiler)
dy2st_add_tests(frontend dy2st::dy2st dy2st_abseil)
dy2st_precompile(runtime_tests tests/runtime/arrays.h)
dy2st_precompile(compiler_tests gmock/gmock.h compiler/ir/graph.h)
dy2st_precompile(frontend_tests gmock/gmock.h dy2st/dy2st.h)
# The frontend would read a precompiled header as text.
dy2st_add_tests(parity dy2st::testing)
dy2st_enable_strictly(parity_tests)

# The rest build programs of their own, which a sanitized library would not run in.
if(DY2ST_SANITIZE)
  return()
endif()

add_library(dy2st_test_support STATIC support/workspace.cc)
target_link_libraries(dy2st_test_support PUBLIC dy2st_driver_support dy2st_llvm GTest::gmock)
target_compile_options(dy2st_test_support PRIVATE -O0)
target_compile_definitions(dy2st_test_support PRIVATE
  DY2ST_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" DY2ST_BUILD_FOLDER="${PROJECT_BINARY_DIR}")
add_dependencies(dy2st_test_support dy2st_check)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME RandomPrograms COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/programs/compare.py
                                     --build ${PROJECT_BINARY_DIR} --count 100 --jobs 1)
# The longest test, so its cost has it start first.
set_tests_properties(RandomPrograms PROPERTIES COST 100 LABELS programs TIMEOUT 600
                     ENVIRONMENT DY2ST_CACHE_DIR=)

add_subdirectory(conformance)

dy2st_add_tests(driver dy2st_test_support)
dy2st_add_tests(tools dy2st_test_support dy2st::dy2st dy2st_selection dy2st_documents dy2st_check_build)
dy2st_add_tests(packaging dy2st_test_support)
if(DY2ST_TEST_FETCH_CONTENT)
  add_test(NAME FetchContent COMMAND packaging_tests --gtest_also_run_disabled_tests
                                     --gtest_filter=*.DISABLED_Fetches*)
endif()

dy2st_add_check(Manual DOCTEST ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs
                OPTIONS -- -lgmock -lgtest)
# An example writes files.
set_tests_properties(Manual PROPERTIES COST 50 LABELS docs TIMEOUT 600 ENVIRONMENT DY2ST_CACHE_DIR=
                     WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
