if(TARGET dla)
  dla_add_test(band/command ${CMAKE_CURRENT_SOURCE_DIR}/solve ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endif()
