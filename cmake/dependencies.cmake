# Finds what the libraries link against, and lists it for pkg-config as well.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/lapack.cmake)
pkg_check_modules(DLA_ZLIB REQUIRED IMPORTED_TARGET zlib>=1.2.9)

# Plain paths and flags, so that an installed static library needs no imported targets but MPI's.
set(dla_link_libraries ${dla_lapack_libraries} ${DLA_ZLIB_LINK_LIBRARIES} ${CMAKE_THREAD_LIBS_INIT} dl m)

set(dla_backends serial)
if(DLA_WITH_MPI)
  find_package(MPI COMPONENTS C)
  if(MPI_C_FOUND AND MPI_C_VERSION VERSION_LESS 3)
    message(FATAL_ERROR "dla: ${MPI_C_LIBRARIES} is MPI ${MPI_C_VERSION}, and dla needs MPI 3, or DLA_WITH_MPI=OFF")
  elseif(MPI_C_FOUND)
    list(APPEND dla_backends mpi)
    include(${CMAKE_CURRENT_LIST_DIR}/scalapack.cmake)
  else()
    message(STATUS "dla: no MPI, so only the serial library is built")
  endif()
endif()
