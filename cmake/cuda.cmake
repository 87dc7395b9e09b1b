# libdla_cuda is always shared: the base libraries look its one symbol up at run time.
if(DLA_WITH_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
if(DLA_WITH_CUDA AND CUDAToolkit_FOUND AND CUDAToolkit_VERSION VERSION_LESS 12)
  message(STATUS "dla: CUDA ${CUDAToolkit_VERSION} is older than 12, so libdla_cuda is not built")
  return()
endif()
if(NOT DLA_WITH_CUDA OR NOT TARGET CUDA::cudart OR NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cusolver)
  message(STATUS "dla: no CUDA toolkit, so libdla_cuda is not built")
  return()
endif()

dla_add_objects(dla_objects_cuda ${cuda_sources})
target_include_directories(dla_objects_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(dla_objects_cuda PRIVATE DLA_VERSION_TEXT="${PROJECT_VERSION}")

add_library(dla_cuda SHARED $<TARGET_OBJECTS:dla_objects_cuda>)
add_library(dla::cuda ALIAS dla_cuda)
set_target_properties(dla_cuda PROPERTIES EXPORT_NAME cuda VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH "${CMAKE_INSTALL_RPATH}")
set_property(TARGET dla_cuda APPEND PROPERTY INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
target_link_libraries(dla_cuda PRIVATE CUDA::cusolver CUDA::cublas CUDA::cudart)
# The program refers to nothing in it, so the linker would otherwise drop it.
target_link_options(dla_cuda INTERFACE LINKER:--no-as-needed)
