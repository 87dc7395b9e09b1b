pkg_search_module(SCALAPACK IMPORTED_TARGET GLOBAL scalapack-openmpi scalapack-mpich scalapack)
if(NOT TARGET dla_mpi OR NOT SCALAPACK_FOUND)
  message(STATUS "dla: no MPI or no ScaLAPACK, so libdla_scalapack is not built")
  return()
endif()

# Shared in any build: it finds ScaLAPACK's routines of the same names through the dynamic linker.
file(GLOB layer_sources CONFIGURE_DEPENDS *.c)
add_library(dla_scalapack SHARED ${layer_sources})
add_library(dla::scalapack ALIAS dla_scalapack)
set_target_properties(dla_scalapack PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  INSTALL_RPATH "$ORIGIN")
target_link_libraries(dla_scalapack PRIVATE dla::mpi PkgConfig::SCALAPACK MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS} m)

foreach(precision s d c z)
  add_library(dla_scalapack_${precision} OBJECT typed/entries.c)
  target_link_libraries(dla_scalapack_${precision} PRIVATE dla::mpi)
  target_compile_definitions(dla_scalapack_${precision} PRIVATE PRECISION=${precision}
    "IS_SINGLE=$<IN_LIST:${precision},s$<SEMICOLON>c>" "IS_COMPLEX=$<IN_LIST:${precision},c$<SEMICOLON>z>")
  target_sources(dla_scalapack PRIVATE $<TARGET_OBJECTS:dla_scalapack_${precision}>)
endforeach()

configure_file(dla-scalapack.pc.in dla-scalapack.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/dla-scalapack.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(TARGETS dla_scalapack)
