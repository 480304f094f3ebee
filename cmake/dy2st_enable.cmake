# dy2st_enable(target) runs the frontend on a target's C++ sources and the headers they include.
# A launcher that the target already has, such as ccache, still runs, after the frontend.
function(dy2st_enable target)
  # Launchers cannot name a target's file in CMake 3.25.
  get_target_property(driver dy2st::driver DY2ST_PATH)
  get_target_property(launcher ${target} CXX_COMPILER_LAUNCHER)
  if(NOT launcher)
    set(launcher "")
  endif()
  if(driver IN_LIST launcher)
    return()
  endif()
  list(LENGTH launcher words)
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
               ${driver} --dy2st-launch=${words} ${launcher})
  add_dependencies(${target} dy2st::driver)
endfunction()
