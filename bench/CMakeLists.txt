add_library(bench_objects OBJECT main.c trial.c checks.c)
target_include_directories(bench_objects PUBLIC . ../include)
target_link_libraries(bench_objects PUBLIC dla_lapack m)

if(TARGET dla_cuda)
  add_executable(dla-bench-gpu gpu/rows.c)
  target_link_libraries(dla-bench-gpu PRIVATE bench_objects dla::mpi dla::cuda CUDA::cusolver CUDA::cublas CUDA::cudart)
endif()

if(NOT TARGET dla_scalapack_peer)
  message(STATUS "dla: no ScaLAPACK for this MPI, so dla-bench is not built")
  return()
endif()

file(GLOB rows CONFIGURE_DEPENDS rows/*.c)
add_executable(dla-bench scalapack.c ${rows})
target_link_libraries(dla-bench PRIVATE bench_objects dla::mpi dla_scalapack_peer)

file(GLOB serial_rows CONFIGURE_DEPENDS serial/*.c)
add_executable(dla-bench-serial ${serial_rows})
target_link_libraries(dla-bench-serial PRIVATE bench_objects dla::serial)

# Rows whose peers are optional add themselves.
file(GLOB extras CONFIGURE_DEPENDS rows/*.cmake)
foreach(extra IN LISTS extras)
  include(${extra})
endforeach()
