# dla as another project meets it. These build programs of their own, which the sanitizers would not cover.
if(DLA_SANITIZE OR NOT TARGET dla OR NOT BUILD_SHARED_LIBS)
  return()
endif()
foreach(check configured installed embedded symbols deb)
  dla_add_test(package/${check} ${CMAKE_CURRENT_SOURCE_DIR}/${check} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
               $<$<BOOL:${dla_has_fortran}>:${CMAKE_Fortran_COMPILER}>)
endforeach()
if(dla_has_fortran)
  dla_add_test(package/fortran ${CMAKE_CURRENT_SOURCE_DIR}/fortran ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
               ${CMAKE_Fortran_COMPILER})
endif()
