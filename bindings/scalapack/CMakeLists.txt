if(NOT TARGET dla_scalapack_peer)
  message(STATUS "dla: no MPI or no ScaLAPACK for it, so libdla_scalapack is not built")
  return()
endif()

# Shared in any build, and neither links ScaLAPACK: they find the program's through the dynamic linker.
file(GLOB engine_sources CONFIGURE_DEPENDS *.c)
add_library(dla_scalapack_engine MODULE ${engine_sources})
set_target_properties(dla_scalapack_engine PROPERTIES OUTPUT_NAME dla_scalapack_engine-${PROJECT_VERSION}
  INSTALL_RPATH "$ORIGIN;${dla_given_rpath}")
target_link_libraries(dla_scalapack_engine PRIVATE dla::mpi MPI::MPI_C dla_lapack Threads::Threads m)
target_include_directories(dla_scalapack_engine PRIVATE ${PROJECT_SOURCE_DIR}/src)

add_library(dla_scalapack SHARED front/dispatch.c original.c)
add_library(dla::scalapack ALIAS dla_scalapack)
add_dependencies(dla_scalapack dla_scalapack_engine)
set_target_properties(dla_scalapack PROPERTIES EXPORT_NAME scalapack VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(dla_scalapack PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(dla_scalapack PRIVATE ENGINE_FILE="$<TARGET_FILE_NAME:dla_scalapack_engine>")
target_link_libraries(dla_scalapack PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

foreach(precision s d c z)
  add_library(dla_scalapack_${precision} OBJECT front/typed/entries.c)
  target_include_directories(dla_scalapack_${precision} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(dla_scalapack_${precision} PRIVATE PRECISION=${precision}
    "IS_SINGLE=$<IN_LIST:${precision},s$<SEMICOLON>c>" "IS_COMPLEX=$<IN_LIST:${precision},c$<SEMICOLON>z>")
  target_sources(dla_scalapack PRIVATE $<TARGET_OBJECTS:dla_scalapack_${precision}>)
endforeach()

configure_file(dla-scalapack.pc.in dla-scalapack.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/dla-scalapack.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(TARGETS dla_scalapack_engine LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS dla_scalapack EXPORT dla_scalapack)
install(EXPORT dla_scalapack NAMESPACE dla:: DESTINATION ${package_folder})
