if(NOT TARGET dla_cuda)
  return()
endif()
add_subdirectory(stand_in)
add_library(dla_cuda_stand_in SHARED $<TARGET_OBJECTS:dla_objects_cuda>)
target_link_libraries(dla_cuda_stand_in PRIVATE cuda_stand_in)

# The test below builds it as a user would. This has it compiled strictly too.
add_library(device_consumer OBJECT consumer/where.c)
target_link_libraries(device_consumer PRIVATE dla::serial)

# These preload into programs, which the sanitizers' own library would have to precede.
if(DLA_SANITIZE OR NOT TARGET dla_mpi OR NOT BUILD_SHARED_LIBS)
  return()
endif()
dla_add_test(stand_in/programs/3 ${CMAKE_CURRENT_SOURCE_DIR}/programs ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
             $<TARGET_FILE:cuda_stand_in>)
if(TARGET dla-bench-gpu)
  # Only its residuals mean anything here.
  set(bench env LD_PRELOAD=$<TARGET_FILE:cuda_stand_in> $<TARGET_FILE:dla-bench-gpu> --size 300 --rounds 1)
  dla_add_test(stand_in/bench/1 ${launch} 1 ${bench})
  dla_add_test(stand_in/bench/4 ${launch} 4 ${bench} --alone)
endif()
