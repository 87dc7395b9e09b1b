# Finds the ScaLAPACK that was built with the chosen MPI, for the layer, the benchmarks and their tests. Sets
# dla_scalapack_module, and makes the target dla_scalapack_peer, which links both.

# Sets `result` to the MPI libraries that a program loads if it links the chosen MPI and the other arguments.
function(dla_list_loaded_mpis result)
  set(folder ${PROJECT_BINARY_DIR}/CMakeFiles/scalapack)
  file(WRITE ${folder}/probe.c "int main(void) { return 0; }\n")
  try_compile(linked ${folder} ${folder}/probe.c LINK_OPTIONS LINKER:--no-as-needed
    LINK_LIBRARIES ${ARGN} MPI::MPI_C COPY_FILE ${folder}/probe)
  if(linked)
    execute_process(COMMAND ldd ${folder}/probe OUTPUT_VARIABLE loaded ERROR_QUIET)
  endif()
  string(REGEX MATCHALL "\tlibmpi(ch)?\\.so[.0-9]*" names "${loaded}")
  list(TRANSFORM names STRIP)
  set(${result} ${names} PARENT_SCOPE)
endfunction()

foreach(module scalapack-openmpi scalapack-mpich scalapack)
  pkg_check_modules(DLA_${module} QUIET ${module})
  if(NOT DLA_${module}_FOUND)
    continue()
  endif()
  # A module may require the system's default MPI, whichever that is.
  set(libraries ${DLA_${module}_LINK_LIBRARIES})
  list(FILTER libraries EXCLUDE REGEX "(^|/lib)mpi[^/]*$")
  dla_list_loaded_mpis(mpis ${libraries})
  list(LENGTH mpis mpi_count)
  if(mpi_count GREATER 1)
    list(JOIN mpis " and " mpis)
    message(STATUS "dla: ${module} is not used, because a program would load ${mpis}")
    continue()
  endif()
  set(dla_scalapack_module ${module})
  add_library(dla_scalapack_peer INTERFACE)
  target_link_libraries(dla_scalapack_peer INTERFACE ${libraries} MPI::MPI_C)
  break()
endforeach()
