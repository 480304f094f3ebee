# The programs that the scripts here time, built as a user's would be.
function(dy2st_add_benchmark name)
  set(target benchmarks_${name})
  add_executable(${target} EXCLUDE_FROM_ALL ${name}.cc ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE dy2st::dy2st)
  dy2st_enable_strictly(${target})
endfunction()

dy2st_sources(workloads workloads programs)
dy2st_add_benchmark(native ${workloads})
dy2st_sources(families ops)
dy2st_add_benchmark(ops ${families})
dy2st_add_benchmark(calls)
dy2st_add_benchmark(ragged)
dy2st_add_benchmark(summaries)
