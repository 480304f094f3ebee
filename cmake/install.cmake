include(CMakePackageConfigHelpers)

# The tools find the other folders from bin/, so these names are fixed.
install(TARGETS dy2st dy2st_driver dy2st_check dy2st_check_runner EXPORT dy2st-targets
        LIBRARY DESTINATION lib RUNTIME DESTINATION bin)
install(TARGETS dy2st_rewrite RUNTIME DESTINATION libexec)
install(DIRECTORY ${DY2ST_PRECOMPILED_FOLDER} DESTINATION lib/dy2st)
install(DIRECTORY include/dy2st DESTINATION include)
install(FILES LICENSE DESTINATION share/doc/dy2st)

set(package_folder lib/cmake/dy2st)
install(EXPORT dy2st-targets NAMESPACE dy2st:: DESTINATION ${package_folder})
write_basic_package_version_file(dy2st-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/dy2st-config.cmake cmake/dy2st_enable.cmake cmake/dy2st_testing.cmake
              cmake/dy2st_add_check.cmake ${PROJECT_BINARY_DIR}/dy2st-config-version.cmake
        DESTINATION ${package_folder})
