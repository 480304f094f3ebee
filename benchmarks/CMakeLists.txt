# The program that run.py times, built as a user's would be.
dy2st_sources(sources .)
add_executable(benchmarks_native EXCLUDE_FROM_ALL ${sources})
set_target_properties(benchmarks_native PROPERTIES
  OUTPUT_NAME native RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(benchmarks_native PRIVATE .)
target_link_libraries(benchmarks_native PRIVATE dy2st::dy2st)
dy2st_enable_strictly(benchmarks_native)
