# dy2st's headers, precompiled for the default flags of dy2st-c++ and of dy2st-check.
set(DY2ST_PRECOMPILED_FOLDER ${PROJECT_BINARY_DIR}/lib/dy2st/precompiled)
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
set(precompile ${CMAKE_COMMAND} -E env DY2ST_CXX=${CMAKE_CXX_COMPILER}
               $<TARGET_FILE:dy2st_driver> --dy2st-precompile)
add_custom_command(
  OUTPUT precompiled.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${DY2ST_PRECOMPILED_FOLDER}
  COMMAND ${precompile}
  COMMAND ${precompile} -DDY2ST_CHECKING
  COMMAND ${CMAKE_COMMAND} -E touch precompiled.stamp
  DEPENDS dy2st_driver dy2st_rewrite ${public_headers}
  COMMENT "Precompiling dy2st's headers"
  VERBATIM)
add_custom_target(dy2st_precompiled DEPENDS precompiled.stamp)
add_dependencies(dy2st_check dy2st_precompiled)
