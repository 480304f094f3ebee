# What find_package(dy2st) reads.
cmake_policy(VERSION 3.16...3.25)
include(${CMAKE_CURRENT_LIST_DIR}/dy2st-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/dy2st_enable.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/dy2st_add_check.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/dy2st_testing.cmake)

get_target_property(_dy2st_driver dy2st::driver LOCATION)
set_property(TARGET dy2st::driver PROPERTY DY2ST_PATH ${_dy2st_driver})
unset(_dy2st_driver)
