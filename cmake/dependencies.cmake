# Finds what the libraries link against, and lists it for pkg-config as well.
set(DLA_LAPACK_MODULES "lapacke;openblas" CACHE STRING "The pkg-config modules that provide LAPACKE and CBLAS")

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(DLA_LAPACK REQUIRED IMPORTED_TARGET ${DLA_LAPACK_MODULES})
pkg_check_modules(DLA_ZLIB REQUIRED IMPORTED_TARGET zlib)

# Plain paths and flags, so that an installed static library needs no imported targets but MPI's.
set(dla_link_libraries ${DLA_LAPACK_LINK_LIBRARIES} ${DLA_ZLIB_LINK_LIBRARIES} ${CMAKE_THREAD_LIBS_INIT} dl m)

set(dla_backends serial)
if(DLA_WITH_MPI)
  find_package(MPI 3.0 COMPONENTS C)
  if(MPI_C_FOUND)
    list(APPEND dla_backends mpi)
    include(${CMAKE_CURRENT_LIST_DIR}/scalapack.cmake)
  else()
    message(STATUS "dla: no MPI, so only the serial library is built")
  endif()
endif()
