# The manual and the reference, in which the sanitizers would find nothing new.
if(DLA_SANITIZE)
  return()
endif()
dla_add_test(manual/reference ${CMAKE_CURRENT_SOURCE_DIR}/reference ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
