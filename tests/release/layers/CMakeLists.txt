if(NOT DLA_SANITIZE)
  dla_add_test(layers/planted ${CMAKE_CURRENT_SOURCE_DIR}/planted ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endif()
