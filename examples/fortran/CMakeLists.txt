# A project of its own, as a Fortran user would write it. Each example checks its result.
cmake_minimum_required(VERSION 3.21)
project(dla_fortran_examples LANGUAGES Fortran)

if(DLA_FOLDER)
  add_subdirectory(${DLA_FOLDER} dla)
else()
  find_package(dla 0.1 REQUIRED)
endif()

foreach(source solve.f prefix.f oscillator.f90 scf.f90)
  cmake_path(GET source STEM name)
  foreach(backend serial mpi)
    if(TARGET dla::${backend})
      add_executable(${name}-${backend} ${source})
      target_link_libraries(${name}-${backend} PRIVATE dla::${backend})
    endif()
  endforeach()
endforeach()
