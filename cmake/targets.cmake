# How dy2st's own targets are compiled and laid out.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})

# The build folder is laid out as an installed copy is, so the tools find their files in one way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

# Eager kernels are useless unoptimised, so only an explicit Debug build of dy2st itself has them so.
add_compile_options($<$<NOT:$<AND:$<CONFIG:Debug>,$<BOOL:${PROJECT_IS_TOP_LEVEL}>>>:-O2>
                    -ffp-contract=off -Wall -Wextra $<$<BOOL:${PROJECT_IS_TOP_LEVEL}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

# CMake would make all that is precompiled a system header, which hides its warnings.
set(CMAKE_PCH_PROLOGUE "")

# Precompiles the headers that most of a target's sources include, spelled as they spell them.
function(dy2st_precompile target)
  list(TRANSFORM ARGN REPLACE ".+" "<\\0>")
  target_precompile_headers(${target} PRIVATE ${ARGN})
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    # With one, g++ 12 merges the accessors of different InlinedVectors and then warns of bounds.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-ipa-icf>)
  endif()
endfunction()

# Lists the .cc files under some folders.
function(dy2st_sources variable)
  list(TRANSFORM ARGN APPEND /*.cc)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

function(dy2st_sanitize target)
  if(DY2ST_SANITIZE)
    set(flags -fsanitize=${DY2ST_SANITIZE} -fno-sanitize-recover=all)
    # Instrumented code misleads GCC's warning about uninitialised values.
    target_compile_options(${target} PRIVATE ${flags} -O1 -g1 -fno-omit-frame-pointer
                           $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
    target_link_options(${target} PRIVATE ${flags})
  endif()
endfunction()

# One layer of the shared library, from the sources under some folders.
function(dy2st_add_layer target)
  dy2st_sources(sources ${ARGN})
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  dy2st_sanitize(${target})
endfunction()

# The frontend for the project's own programs: its failures are errors, and its changes rebuild them.
function(dy2st_enable_strictly target)
  dy2st_enable(${target})
  add_dependencies(${target} dy2st_precompiled)
  get_target_property(launcher ${target} CXX_COMPILER_LAUNCHER)
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
               env DY2ST_STRICT_FRONTEND=1 ${launcher})
  get_target_property(sources ${target} SOURCES)
  set_property(SOURCE ${sources} APPEND PROPERTY OBJECT_DEPENDS
               ${PROJECT_BINARY_DIR}/bin/dy2st-c++ ${PROJECT_BINARY_DIR}/libexec/dy2st-rewrite)
endfunction()
