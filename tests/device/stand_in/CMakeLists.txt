# A strict stand-in for the CUDA runtime, cuBLAS and cuSOLVER. It takes only their headers from the toolkit.
add_library(cuda_stand_in SHARED control.c copies.c entries.c factors.c memory.c moves.c objects.c operands.c
                                 products.c runtime.c solvers.c streams.c)
target_include_directories(cuda_stand_in PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(cuda_stand_in SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda_stand_in PRIVATE dla_lapack Threads::Threads m)
# Its counts and armed faults must outlive a dlclose of whatever loaded it.
target_link_options(cuda_stand_in PRIVATE LINKER:-z,nodelete)
