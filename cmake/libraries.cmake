# A source file's path says which library it goes into:
#   *_self.c                     libdla_serial only
#   *_mpi.c                      libdla_mpi only
#   core/cpu/*.c                 both, compiled once per precision
#   cuda/*.c                     libdla_cuda only
#   any other                    both
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
set(serial_pattern "_self\\.c$")
set(mpi_pattern "_mpi\\.c$")
set(typed_pattern "/core/cpu/[^/]*\\.c$")
set(cuda_pattern "/src/cuda/[^/]*\\.c$")
foreach(kind serial mpi typed cuda)
  set(${kind}_sources ${sources})
  list(FILTER ${kind}_sources INCLUDE REGEX "${${kind}_pattern}")
  list(FILTER sources EXCLUDE REGEX "${${kind}_pattern}")
endforeach()

function(dla_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE dla_lapack PkgConfig::DLA_ZLIB)
endfunction()

dla_add_objects(dla_objects_common ${sources})
target_compile_definitions(dla_objects_common PRIVATE DLA_VERSION_TEXT="${PROJECT_VERSION}")
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/core/callback.c PROPERTIES COMPILE_OPTIONS -fexceptions)
set(shared_objects $<TARGET_OBJECTS:dla_objects_common>)
foreach(precision s d c z)
  dla_add_objects(dla_objects_${precision} ${typed_sources})
  target_compile_definitions(dla_objects_${precision} PRIVATE PRECISION=${precision}
    "IS_SINGLE=$<IN_LIST:${precision},s$<SEMICOLON>c>" "IS_COMPLEX=$<IN_LIST:${precision},c$<SEMICOLON>z>")
  list(APPEND shared_objects $<TARGET_OBJECTS:dla_objects_${precision}>)
endforeach()

foreach(backend IN LISTS dla_backends)
  dla_add_objects(dla_objects_${backend} ${${backend}_sources})
  set(dla_${backend}_objects ${shared_objects} $<TARGET_OBJECTS:dla_objects_${backend}>)

  add_library(dla_${backend} ${dla_${backend}_objects})
  add_library(dla::${backend} ALIAS dla_${backend})
  set_target_properties(dla_${backend} PROPERTIES
    EXPORT_NAME ${backend} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_include_directories(dla_${backend} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(dla_${backend} PRIVATE ${dla_link_libraries})
  if(NOT DLA_SANITIZE)
    target_link_options(dla_${backend} PRIVATE LINKER:--no-undefined)
  endif()
endforeach()

if(TARGET dla_mpi)
  target_link_libraries(dla_objects_mpi PRIVATE MPI::MPI_C)
  target_link_libraries(dla_mpi PRIVATE MPI::MPI_C)
endif()
