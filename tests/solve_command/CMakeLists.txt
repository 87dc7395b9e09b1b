if(TARGET dla)
  dla_add_test(solve_command/reports ${CMAKE_CURRENT_SOURCE_DIR}/reports ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endif()
