if(TARGET dla)
  dla_add_test(eigen/commands ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endif()
