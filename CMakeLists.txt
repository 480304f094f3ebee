cmake_minimum_required(VERSION 3.25)
# LLVM's CMake package needs C.
project(dy2st VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Eager tensor code as JIT-compiled graphs")

option(DY2ST_BUILD_TESTS "Build dy2st's tests" ${PROJECT_IS_TOP_LEVEL})
option(DY2ST_TEST_FETCH_CONTENT "Add the slow test that fetches and builds the last commit")
set(DY2ST_SANITIZE "" CACHE STRING "Sanitizers for the library and the tests, as in -fsanitize=")

include(cmake/targets.cmake)
include(cmake/dy2st_enable.cmake)
include(cmake/dy2st_add_check.cmake)
foreach(dependency abseil boost_crc cli11 highway llvm clang onednn openmp protobuf sleef)
  include(third_party/${dependency}.cmake)
endforeach()

add_subdirectory(runtime)
add_subdirectory(compiler)
add_subdirectory(frontend)
add_subdirectory(tools)
include(cmake/precompiled.cmake)
include(cmake/install.cmake)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(benchmarks)
endif()
if(DY2ST_BUILD_TESTS)
  include(third_party/googletest.cmake)
  enable_testing()
  add_subdirectory(tests)
endif()
