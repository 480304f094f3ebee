# dy2st::testing is <dy2st/testing.h> with the GoogleTest that the user's project finds or fetches.
if(NOT TARGET dy2st::testing)
  add_library(dy2st::testing INTERFACE IMPORTED GLOBAL)
  # Decided late, since a project may bring in GoogleTest after dy2st. Without, it is the system's.
  set_property(TARGET dy2st::testing PROPERTY INTERFACE_LINK_LIBRARIES dy2st::dy2st
               $<IF:$<TARGET_EXISTS:GTest::gmock>,GTest::gmock,gmock$<SEMICOLON>gtest>)
endif()
