# The script builds the libraries anew, with ThreadSanitizer. This target puts the program among the compile
# commands, for the linters.
if(DLA_SANITIZE OR NOT TARGET dla_mpi)
  return()
endif()
add_library(threads_sources OBJECT EXCLUDE_FROM_ALL threads.c funneled.c)
target_link_libraries(threads_sources PRIVATE dla::mpi MPI::MPI_C)
dla_add_test(threads/sanitized/2 ${CMAKE_CURRENT_SOURCE_DIR}/sanitized ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
