# dy2st::testing is <dy2st/testing.h> with the GoogleTest that the user's project finds or fetches.
if(NOT TARGET dy2st::testing)
  add_library(dy2st::testing INTERFACE IMPORTED GLOBAL)
  target_link_libraries(dy2st::testing INTERFACE dy2st::dy2st GTest::gmock)
endif()
