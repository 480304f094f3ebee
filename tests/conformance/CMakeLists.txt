include(${PROJECT_SOURCE_DIR}/third_party/onnx.cmake)

# The suite's time goes to the library, not to these files.
add_compile_options(-O0)
add_compile_definitions(DY2ST_ONNX_CASES="${DY2ST_ONNX_CASES}")

# Only what may run under a tensor condition goes through the frontend.
dy2st_sources(staged_sources staged)
add_library(dy2st_conformance_staged OBJECT ${staged_sources})
target_link_libraries(dy2st_conformance_staged PRIVATE dy2st::dy2st)
dy2st_enable_strictly(dy2st_conformance_staged)

dy2st_sources(operator_sources operators)
add_library(dy2st_conformance STATIC backends.cc load.cc ${operator_sources})
target_link_libraries(dy2st_conformance PUBLIC dy2st::dy2st
                      PRIVATE dy2st_conformance_staged dy2st_onnx)

add_executable(conformance main.cc)
set_target_properties(conformance PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(conformance PRIVATE DY2ST_SKIPS="${CMAKE_CURRENT_SOURCE_DIR}/skips.txt")
target_link_libraries(conformance PRIVATE dy2st_conformance dy2st_selection CLI11::CLI11)

add_test(NAME Conformance COMMAND conformance)
set_tests_properties(Conformance PROPERTIES LABELS conformance TIMEOUT 600 ENVIRONMENT DY2ST_CACHE_DIR=)
if(NOT IS_DIRECTORY ${DY2ST_ONNX_CASES})
  message(WARNING "The Conformance test is disabled, since ${DY2ST_ONNX_CASES} is missing; "
                  "see docs/conformance.md")
  set_tests_properties(Conformance PROPERTIES DISABLED ON)
endif()

dy2st_add_tests(runner dy2st_conformance dy2st_test_support)
add_dependencies(runner_tests conformance)
