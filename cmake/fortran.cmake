# Decides whether the Fortran binding is built.
if(DLA_WITH_FORTRAN AND NOT CMAKE_Fortran_COMPILER_LOADED)
  include(CheckLanguage)
  check_language(Fortran)
endif()

set(dla_has_fortran OFF)
if(DLA_WITH_FORTRAN AND NOT CMAKE_Fortran_COMPILER)
  message(STATUS "dla: no Fortran compiler, so the Fortran binding is not built")
elseif(DLA_WITH_FORTRAN AND CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "dla: the Fortran binding's generator needs CMAKE_CROSSCOMPILING_EMULATOR, so it is not built")
elseif(DLA_WITH_FORTRAN)
  enable_language(Fortran)
  set(dla_has_fortran ON)
endif()

# Fortran does not search /usr/include, and include/dla on its path would hide MPI's own mpi.h from C.
set(dla_fortran_folder dla/fortran)

# The binding reads gfortran's array descriptors, which earlier versions get wrong under BIND(C).
set(dla_has_descriptors 0)
if(dla_has_fortran AND CMAKE_Fortran_COMPILER_ID STREQUAL GNU AND CMAKE_Fortran_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  set(dla_has_descriptors 1)
endif()

if(dla_has_fortran AND CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  set(fortran_warnings -Wall)
  if(DLA_WERROR)
    list(APPEND fortran_warnings -Werror)
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:Fortran>:${fortran_warnings}>")
endif()
