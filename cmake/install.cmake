include(CMakePackageConfigHelpers)

# Installed programs and pkg-config files find the rest by relative paths, so that the prefix can move.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/dla)
if(dla_has_fortran)
  set(fortran_flags " -I\${includedir}/${dla_fortran_folder}")
endif()

foreach(backend IN LISTS dla_backends)
  set(needed ${dla_link_libraries})
  if(backend STREQUAL mpi)
    list(APPEND needed ${MPI_C_LIBRARIES})
  endif()
  list(TRANSFORM needed REPLACE "^m$" -lm)
  list(JOIN needed " " static_libraries)
  if(BUILD_SHARED_LIBS)
    set(static_libraries "")
  endif()
  configure_file(cmake/dla.pc.in dla-${backend}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/dla-${backend}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  install(TARGETS dla_${backend} EXPORT dla_${backend})
  install(EXPORT dla_${backend} NAMESPACE dla:: DESTINATION ${package_folder})
endforeach()

install(DIRECTORY include/dla TYPE INCLUDE)

configure_package_config_file(cmake/dlaConfig.cmake.in dlaConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(dlaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/dlaConfig.cmake ${PROJECT_BINARY_DIR}/dlaConfigVersion.cmake
        DESTINATION ${package_folder})
