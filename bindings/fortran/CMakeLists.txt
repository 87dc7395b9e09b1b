# The Fortran binding goes into both libraries.
if(NOT dla_has_fortran)
  return()
endif()

include(FortranCInterface)
FortranCInterface_HEADER(mangling.h MACRO_NAMESPACE MANGLED_)

file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.c)
add_executable(dla_twins ${generator_sources})
set_target_properties(dla_twins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(generated ${CMAKE_CURRENT_BINARY_DIR})
file(MAKE_DIRECTORY ${generated}/include/gfortran.specs.f95)
configure_file(gfortran.specs include/gfortran.specs COPYONLY)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/dla/*.h)
add_custom_command(OUTPUT structs.h twins.c twins_mpi.c interfaces.inc procedures.inc fortran-calls.md
                          include/dla.inc include/gfortran.specs.f95/dla.inc
  COMMAND dla_twins ${dla_has_descriptors} ${here}/twins.txt ${headers} DEPENDS dla_twins twins.txt ${headers} VERBATIM)
add_custom_target(dla_generate_twins DEPENDS twins.c)

# Only Fortran calls the entry points, and its INTEGERs become C's enumerations and seeds.
set_source_files_properties(twins.c twins_mpi.c lapack/names.c PROPERTIES
  COMPILE_OPTIONS "-Wno-missing-prototypes;-Wno-sign-conversion")

function(add_binding_objects name backends)
  add_library(${name} OBJECT ${ARGN})
  add_dependencies(${name} dla_generate_twins)
  target_include_directories(${name} PRIVATE ${here} ${here}/include ${generated} ${PROJECT_SOURCE_DIR}/include)
  foreach(backend IN LISTS backends)
    target_sources(dla_${backend} PRIVATE $<TARGET_OBJECTS:${name}>)
  endforeach()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c lapack/*.c)
list(REMOVE_ITEM sources ${here}/lapack/names.c)
add_binding_objects(dla_fortran_common "${dla_backends}" ${sources} ${generated}/twins.c)
set_source_files_properties(mixed.c twin.c lapack/replicas.c lapack/systems.c PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)

set(precisions s d c z)
set(types DLA_F32 DLA_F64 DLA_C64 DLA_C128)
set(complexes 0 0 1 1)
foreach(precision type complex IN ZIP_LISTS precisions types complexes)
  string(TOUPPER dla_${precision} upper)
  foreach(described 0 1)
    set(objects dla_fortran_${precision}${described})
    add_binding_objects(${objects} "${dla_backends}" lapack/names.c)
    target_compile_definitions(${objects} PRIVATE
      TYPE=${type} IS_COMPLEX=${complex} LOWER=dla_${precision} UPPER=${upper} DESCRIBED=${described})
  endforeach()
endforeach()

if(TARGET dla_mpi)
  add_binding_objects(dla_fortran_mpi mpi ${generated}/twins_mpi.c)
  target_link_libraries(dla_fortran_mpi PRIVATE MPI::MPI_C)
endif()

# Each library compiles the module itself, so that CMake knows where the programs that link it find dla.mod.
foreach(backend IN LISTS dla_backends)
  target_sources(dla_${backend} PRIVATE ${here}/dla.f90)
  add_dependencies(dla_${backend} dla_generate_twins)
  set_target_properties(dla_${backend} PROPERTIES Fortran_MODULE_DIRECTORY ${generated}/${backend} LINKER_LANGUAGE C)
  target_link_options(dla_${backend} PRIVATE LINKER:--as-needed,--exclude-libs,ALL) # flang's run-time library is static
  file(MAKE_DIRECTORY ${generated}/${backend})
  target_include_directories(dla_${backend} PRIVATE ${here} ${generated} INTERFACE
    "$<BUILD_INTERFACE:${here}/include;${generated}/include;${generated}/${backend}>"
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/${dla_fortran_folder}>)
  if(dla_has_descriptors)
    set(specs "$<BUILD_INTERFACE:${generated}/include>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_INCLUDEDIR}/${dla_fortran_folder}>")
    target_compile_options(dla_${backend} INTERFACE "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-specs=${specs}/gfortran.specs>")
  endif()
endforeach()

install(FILES ${generated}/include/dla.inc ${generated}/serial/dla.mod
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${dla_fortran_folder})
if(dla_has_descriptors)
  install(FILES gfortran.specs DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${dla_fortran_folder})
  install(DIRECTORY ${generated}/include/gfortran.specs.f95 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${dla_fortran_folder})
endif()
install(DIRECTORY include/dla TYPE INCLUDE)
