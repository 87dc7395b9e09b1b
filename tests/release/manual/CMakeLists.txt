# The manual and the reference, in which the sanitizers would find nothing new.
if(DLA_SANITIZE OR NOT TARGET dla OR NOT BUILD_SHARED_LIBS)
  return()
endif()
foreach(check code command names reference tutorial)
  dla_add_test(manual/${check} ${CMAKE_CURRENT_SOURCE_DIR}/${check} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
               $<$<BOOL:${dla_has_fortran}>:${CMAKE_Fortran_COMPILER}>)
endforeach()
if(TARGET dla_python AND TARGET dla_mpi)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  dla_add_test(manual/python/3 ${CMAKE_CURRENT_SOURCE_DIR}/python ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${Python_EXECUTABLE})
endif()
