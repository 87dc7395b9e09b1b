# The .deb and the source archive.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The dla maintainers")
set(CPACK_PACKAGE_DESCRIPTION "A C library with Fortran bindings, for LAPACK on one process and for MPI on many.
This package holds the libraries, the headers, the commands and the manual.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
# Without libdla_cuda, which would make the package depend on one version of CUDA.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} dla Unspecified / ${PROJECT_BINARY_DIR} dla python /)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
if(TARGET dla_mpi)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mpi-default-bin)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS mpi-default-dev)
endif()

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME dla-${PROJECT_VERSION})
foreach(folder SOURCE BINARY)
  string(REGEX REPLACE "[][.*+?^$()|\\]" "\\\\\\0" ${folder}_pattern "${PROJECT_${folder}_DIR}")
endforeach()
set(CPACK_SOURCE_IGNORE_FILES "^${SOURCE_pattern}/(build[^/]*|\\.git)(/|$)" "^${BINARY_pattern}(/|$)")

include(CPack)
