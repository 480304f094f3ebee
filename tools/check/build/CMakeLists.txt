# How dy2st-check turns a file into a program.
dy2st_sources(sources .)
add_library(dy2st_check_build STATIC ${sources})
target_link_libraries(dy2st_check_build PUBLIC dy2st_driver_support dy2st_llvm PRIVATE dy2st_driver_steps)
target_compile_options(dy2st_check_build PRIVATE -O0)
