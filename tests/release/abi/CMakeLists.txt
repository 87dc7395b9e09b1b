# The record is of a whole build with gfortran and 64-bit pointers.
if(DLA_SANITIZE OR NOT (TARGET dla_mpi AND dla_has_descriptors AND BUILD_SHARED_LIBS AND CMAKE_SIZEOF_VOID_P EQUAL 8))
  return()
endif()
dla_add_test(abi/kept ${PROJECT_SOURCE_DIR}/scripts/abi check ${PROJECT_BINARY_DIR})
dla_add_test(abi/planted ${CMAKE_CURRENT_SOURCE_DIR}/planted ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
