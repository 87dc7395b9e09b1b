if(TARGET dla)
  dla_add_test(programs/multiply ${CMAKE_CURRENT_SOURCE_DIR}/command ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endif()
